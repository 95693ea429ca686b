/* The connection, and transactions. */
#include "store/store.h"

#include "model/error.h"
#include "model/paths.h"
#include "store/query.h"
#include "store/schema.h"

#include <sys/file.h>
#include <unistd.h>

#define BUSY_MILLISECONDS 30000

struct Transaction {
    Store *store;
    gboolean nested, committed;
};

static void finalize(gpointer statement)
{
    sqlite3_finalize(statement);
}

static gboolean connect_to(Store *store, gboolean fresh, GError **error)
{
    /* In WAL mode with synchronous = NORMAL, a commit outlives any crash of the process, and waits
     * for no disk between the two runs of a pair. A power cut can cost the last commits, but never
     * damages the file. */
    const char *settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                           " PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216";
    /* This lets gc shrink the file. It can be set only before the first write. */
    const char *first = fresh ? "PRAGMA auto_vacuum = INCREMENTAL" : "";
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    return (sqlite3_open_v2(store->path, &store->db, flags, NULL) == SQLITE_OK &&
            sqlite3_busy_timeout(store->db, BUSY_MILLISECONDS) == SQLITE_OK &&
            sqlite3_exec(store->db, first, NULL, NULL, NULL) == SQLITE_OK &&
            sqlite3_exec(store->db, settings, NULL, NULL, NULL) == SQLITE_OK) ||
           store_fail(store, error);
}

Store *store_open(GError **error)
{
    g_autofree char *folder = paths_state("");
    g_autofree char *lock_path = paths_state("open.lock");
    if (!paths_make_folder(folder, error))
        return NULL;
    /* The change to WAL mode ignores the busy timeout, so openers take turns. */
    int lock = paths_lock(lock_path, LOCK_EX, error);
    if (lock < 0)
        return NULL;

    g_autoptr(Store) store = g_new0(Store, 1);
    store->path = paths_state("perfbisect.db");
    store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize);
    /* It holds users' settings, and SQLite would make it readable to all. */
    gboolean fresh = !g_file_test(store->path, G_FILE_TEST_EXISTS);
    if (fresh)
        g_file_set_contents_full(store->path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    gboolean ok = connect_to(store, fresh, error);
    close(lock);
    if (!ok || !schema_migrate(store, schema_script, error))
        return NULL;
    store_announce_commits(store);
    return g_steal_pointer(&store);
}

void store_close(Store *store)
{
    if (!store)
        return;
    g_hash_table_unref(store->statements);
    sqlite3_close(store->db);
    g_free(store->path);
    g_free(store);
}

Transaction *store_begin(Store *store, GError **error)
{
    /* IMMEDIATE, since a reader that turns into a writer fails at once, whatever the timeout. */
    gboolean nested = !sqlite3_get_autocommit(store->db);
    if (!store_run(store, error, nested ? "SAVEPOINT part" : "BEGIN IMMEDIATE", ""))
        return NULL;
    return g_memdup2(&(Transaction){store, nested, FALSE}, sizeof(Transaction));
}

gboolean transaction_commit(Transaction *transaction, GError **error)
{
    transaction->committed =
        store_run(transaction->store, error, transaction->nested ? "RELEASE part" : "COMMIT", "");
    return transaction->committed;
}

void transaction_end(Transaction *transaction)
{
    if (!transaction->committed)
        sqlite3_exec(transaction->store->db,
                     transaction->nested ? "ROLLBACK TO part; RELEASE part" : "ROLLBACK", NULL,
                     NULL, NULL);
    g_free(transaction);
}
