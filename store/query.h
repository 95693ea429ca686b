/* Prepared statements, for the files of store/ alone.
 *
 *     g_autoptr(Query) query = query_new(store, "SELECT kind FROM job WHERE id = ?", "i", id);
 *     while (query_next(query))
 *         use(query_text(query, 0));
 *     return query_check(query, error);
 *
 * `types` has a letter for each argument: i gint64, n int, d double, s text (or NULL). A failure
 * ends the rows, and query_check() reports it. */
#pragma once

#include "model/json.h"
#include "store/store.h"

#include <sqlite3.h>

/* A log that is left behind would be replayed into the restored file. */
#define STORE_DAMAGED                                                                              \
    "It is damaged: restore a backup, or start afresh. For either, stop the daemon and move the "  \
    "file away, with its -wal and -shm files."

/* How long a writer waits for another. */
#define STORE_BUSY_MILLISECONDS 30000

struct Store {
    sqlite3 *db;
    char *path;
    GHashTable *statements; /* idle ones, by their SQL */
    gboolean has_news;      /* written, and not yet announced */
};

typedef struct Query Query;

Query *query_new(Store *store, const char *sql, const char *types, ...);
void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)

gboolean query_next(Query *query);
gboolean query_check(const Query *query, GError **error);
int query_columns(Query *query);
const char *query_name(Query *query, int column);
gboolean query_is_number(Query *query, int column);
gboolean query_is_null(Query *query, int column);
gint64 query_int(Query *query, int column);
double query_double(Query *query, int column);
/* Valid until the next row; NULL for NULL. */
const char *query_text(Query *query, int column);
/* The caller's; NULL for NULL. */
json_object *query_json(Query *query, int column);
/* The index of the column's text in NULL-terminated `names`; 0 where it is not there. */
int query_enum(Query *query, int column, const char *const *names);
/* The remaining rows as objects, keyed by column name and without their NULLs. */
json_object *query_rows(Query *query, GError **error);

/* Runs a statement to its end. */
gboolean store_run(Store *store, GError **error, const char *sql, const char *types, ...);
/* Likewise, and gives the first column of its last row, or 0 where there is none. */
gboolean store_get(Store *store, gint64 *value, GError **error, const char *sql, const char *types,
                   ...);
/* Runs several statements, which take no arguments. */
gboolean store_script(Store *store, const char *sql, GError **error);
/* Sets `error` from the connection's last failure, with what to do about it. Returns FALSE. */
gboolean store_fail(Store *store, GError **error);
/* Has the connection tell store_listen()'s listeners of its commits. */
void store_announce_commits(Store *store);
