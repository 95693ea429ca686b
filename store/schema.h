/* Brings a database up to the format of this version. */
#pragma once

#include "store/store.h"

/* schema.sql. */
extern const char schema_script[];

/* Runs the steps of `script` that the database lacks, all or none, and then switches foreign keys
 * on. Refuses a newer database. */
gboolean schema_migrate(Store *store, const char *script, GError **error);
