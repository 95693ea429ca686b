/* Announces changes by opening a file for writing, which listeners watch with inotify. */
#include "store/news.h"

#include "model/error.h"
#include "model/paths.h"
#include "store/query.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

/* SQLite's own default, which setting a log hook switches off. */
#define CHECKPOINT_PAGES 1000

static char *ring(void)
{
    char *path = paths_state("news");
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    return path;
}

static void on_write(void *data, int operation G_GNUC_UNUSED, const char *database G_GNUC_UNUSED,
                     const char *table, sqlite3_int64 row G_GNUC_UNUSED)
{
    ((Store *)data)->has_news |= g_str_equal(table, "news");
}

/* Unlike the commit hook, this one runs after other connections can see the commit. */
static int on_commit(void *data, sqlite3 *db, const char *database, int pages)
{
    Store *store = data;
    if (store->has_news)
        g_free(ring());
    store->has_news = FALSE;
    if (pages >= CHECKPOINT_PAGES)
        sqlite3_wal_checkpoint(db, database);
    return SQLITE_OK;
}

void store_announce_commits(Store *store)
{
    sqlite3_update_hook(store->db, on_write, store);
    sqlite3_wal_hook(store->db, on_commit, store);
}

int store_listen(GError **error)
{
    g_autofree char *path = ring();
    int listener = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (listener >= 0 && inotify_add_watch(listener, path, IN_CLOSE_WRITE) >= 0)
        return listener;
    fail_errno(error, "watch", path);
    if (listener >= 0)
        close(listener);
    return -1;
}

void store_drain(int listener)
{
    char events[4096];
    while (read(listener, events, sizeof events) > 0)
        continue;
}

json_object *store_news(Store *store, gint64 after, int limit, GError **error)
{
    g_autoptr(Query) query =
        query_new(store, "SELECT id, kind, subject FROM news WHERE id > ? ORDER BY id LIMIT ?",
                  "in", after, limit);
    return query_rows(query, error);
}

gboolean store_latest_news(Store *store, gint64 *id, GError **error)
{
    return store_get(store, id, error, "SELECT max(id) FROM news", "");
}
