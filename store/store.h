/* The database. A Store is one connection, for one thread at a time. */
#pragma once

#include <glib.h>

/* In the state folder. */
#define STORE_FILE "perfbisect.db"

typedef struct Store Store;

/* Opens the database in the state folder, creating or migrating it as needed. */
Store *store_open(GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* A write transaction. Unless it is committed, it is rolled back as it leaves its scope. Inside
 * another, it is a savepoint. */
typedef struct Transaction Transaction;
Transaction *store_begin(Store *store, GError **error);
/* One that only reads: all its queries see the same moment, and it keeps nobody waiting. */
Transaction *store_begin_reading(Store *store, GError **error);
gboolean transaction_commit(Transaction *transaction, GError **error);
void transaction_end(Transaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transaction, transaction_end)
