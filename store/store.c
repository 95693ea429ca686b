/* The connection, and transactions. */
#include "store/store.h"

#include "model/error.h"
#include "model/paths.h"
#include "store/query.h"
#include "store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

struct Transaction {
    Store *store;
    gboolean nested, committed;
};

static void finalize(gpointer statement)
{
    sqlite3_finalize(statement);
}

/* The file holds users' settings, and SQLite would make it readable to all. Its -wal and -shm files
 * take its mode. An existing file is not opened: closing it would drop this process's locks. */
static gboolean create_file(const char *path, GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno == EEXIST || fail_errno(error, "create", path);
    close(fd);
    return TRUE;
}

static gboolean connect_to(Store *store, GError **error)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(store->path, &store->db, flags, NULL) != SQLITE_OK)
        return store_fail(store, error);
    sqlite3_busy_timeout(store->db, STORE_BUSY_MILLISECONDS);
    /* Incremental vacuuming lets gc shrink the file, and can be chosen only before the first write.
     *
     * In WAL mode with synchronous = NORMAL, a commit outlives any crash of the process, and waits
     * for no disk between the two runs of a pair. A power cut can cost the last commits, but never
     * damages the file. */
    gint64 pages;
    return store_get(store, &pages, error, "PRAGMA page_count", "") &&
           (pages || store_script(store, "PRAGMA auto_vacuum = INCREMENTAL", error)) &&
           schema_migrate(store, schema_script, error) &&
           store_script(store,
                        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                        " PRAGMA journal_size_limit = 16777216",
                        error);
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
    store->path = paths_state(STORE_FILE);
    store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize);
    gboolean ok = create_file(store->path, error) && connect_to(store, error);
    close(lock);
    if (!ok)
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

static Transaction *begin(Store *store, const char *sql, GError **error)
{
    gboolean nested = !sqlite3_get_autocommit(store->db);
    if (!store_run(store, error, nested ? "SAVEPOINT part" : sql, ""))
        return NULL;
    return g_memdup2(&(Transaction){store, nested, FALSE}, sizeof(Transaction));
}

Transaction *store_begin(Store *store, GError **error)
{
    /* A reader that turns into a writer fails at once, whatever the timeout. */
    return begin(store, "BEGIN IMMEDIATE", error);
}

Transaction *store_begin_reading(Store *store, GError **error)
{
    return begin(store, "BEGIN", error);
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
