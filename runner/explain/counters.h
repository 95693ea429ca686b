/* The counter table: all that is read in a run, for both sides, with intervals. */
#pragma once

#include "runner/explain/evidence.h"

/* Adds "counters", from the request's pairs and as many more as the table needs. */
gboolean counters_report(Evidence *evidence, GError **error);
/* The table's row for `name`; NULL where that was not read. */
json_object *counters_find(const Evidence *evidence, const char *name);
