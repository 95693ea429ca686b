/* The database as a whole. */
#include "store/upkeep.h"

#include "model/error.h"
#include "store/query.h"

#include <math.h>

/* Few enough that a running job never waits long for the write lock. */
#define JOBS_A_TRANSACTION 50
#define READERS_MILLISECONDS 500
/* The longest sleep of SQLite's busy handler. */
#define RETRY_MILLISECONDS 100
/* For so long, a series of transactions keeps the write lock to itself. */
#define TURN_MILLISECONDS 500

/* Writers do not queue for the lock, they poll it. So one that takes it again and again must leave
 * a gap, or the others time out. */
static void give_way(gint64 *since)
{
    if (g_get_monotonic_time() - *since < TURN_MILLISECONDS * G_TIME_SPAN_MILLISECOND)
        return;
    g_usleep(RETRY_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
    *since = g_get_monotonic_time();
}

gboolean store_backup(Store *store, const char *path, GError **error)
{
    if (store_run(store, NULL, "VACUUM INTO ?", "s", path))
        return TRUE;
    /* Either file may be at fault. */
    g_autofree char *cause = g_strdup(sqlite3_errmsg(store->db));
    return store_verify(store, error) &&
           fail(error, PB_ERROR_FAILED, "Cannot write the copy: %s. Check the free space there.",
                cause);
}

gboolean store_verify(Store *store, GError **error)
{
    g_autoptr(Query) query = query_new(store, "PRAGMA quick_check(1)", "");
    if (!query_next(query))
        return query_check(query, error);
    return g_str_equal(query_text(query, 0), "ok") ||
           fail(error, PB_ERROR_FAILED, "Cannot use the database %s. " STORE_DAMAGED, store->path);
}

const char *const store_exports[] = {"points", "regressions", "jobs", "samples", NULL};

static const char *const export_queries[] = {
    "SELECT location AS repository, branch.name AS branch, series.benchmark, metric, unit,"
    " higher_is_better, imported, revision AS \"commit\", point.position, time, point.value, low,"
    " high, segment, context.machine FROM series JOIN branch ON branch.id = series.branch"
    " JOIN project ON project.id = branch.project CROSS JOIN point ON point.series = series.id"
    " JOIN line ON line.branch = branch.id AND line.position = point.position"
    " JOIN segment ON segment.id = point.segment JOIN context ON context.id = segment.context"
    " ORDER BY series.id, point.position",

    "SELECT regression.id, location AS repository, branch.name AS branch, state, benchmark, ratio,"
    " older, newer, culprit, subject, author, fixed_by, note, job, created FROM regression"
    " JOIN branch ON branch.id = regression.branch JOIN project ON project.id = branch.project"
    " ORDER BY regression.id",

    "SELECT job.id, location AS repository, kind, state, older, newer,"
    " verdict, error, seconds, created"
    " FROM job JOIN project ON project.id = job.project ORDER BY job.id",

    "SELECT job, pair, side, benchmark, purpose, revision AS \"commit\", offset, status, machine,"
    " toolchain, definition, taken, value ->> 'name' AS figure, value ->> 'metric' AS metric,"
    " value ->> 'unit' AS unit, value ->> 'value' AS value FROM sample"
    " JOIN context ON context.id = sample.context LEFT JOIN json_each(figures)"
    " ORDER BY job, pair, side",
};

gboolean store_export(Store *store, int table, ExportSink *sink, void *data, GError **error)
{
    g_autoptr(Query) query = query_new(store, export_queries[table], "");
    int count = query_columns(query);
    g_autofree Cell *cells = g_new(Cell, count);
    while (query_next(query)) {
        for (int i = 0; i < count; i++) {
            gboolean number = query_is_number(query, i);
            cells[i] = (Cell){query_name(query, i),
                              number && isinf(query_double(query, i)) ? NULL : query_text(query, i),
                              number};
        }
        sink(cells, count, data);
    }
    return query_check(query, error);
}

gboolean store_remove_old(Store *store, double seconds, gint64 *jobs, GError **error)
{
    if (!store_run(store, error,
                   "DELETE FROM branch WHERE deleted AND id NOT IN (SELECT branch FROM regression)"
                   " AND NOT EXISTS (SELECT 1 FROM job WHERE job.project = branch.project"
                   "  AND options ->> 'branch' = branch.name AND updated > unixepoch() - ?)",
                   "d", seconds) ||
        !store_run(store, error, "DELETE FROM dropped_point WHERE dropped <= unixepoch() - ?", "d",
                   seconds))
        return FALSE;
    *jobs = 0;
    gint64 since = g_get_monotonic_time();
    for (gint64 removed = 1; removed; *jobs += removed) {
        if (!store_run(
                store, error,
                "DELETE FROM job WHERE id IN (SELECT id FROM job AS old"
                " WHERE state IN ('done', 'failed', 'cancelled')"
                " AND (settled OR NOT for_daemon) AND updated <= unixepoch() - ?"
                " AND NOT EXISTS (SELECT 1 FROM regression WHERE job = old.id)"
                " AND NOT EXISTS (SELECT 1 FROM change WHERE job = old.id)"
                " AND NOT EXISTS (SELECT 1 FROM project WHERE current_job = old.id) LIMIT ?)",
                "dn", seconds, JOBS_A_TRANSACTION))
            return FALSE;
        removed = sqlite3_changes(store->db);
        give_way(&since);
    }
    return store_run(store, error,
                     "DELETE FROM news WHERE kind = 'job' AND subject NOT IN (SELECT id FROM job)",
                     "");
}

GHashTable *store_needed_snapshots(Store *store, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT snapshot FROM job WHERE state NOT IN ('done', 'failed', 'cancelled')"
                  " OR id IN (SELECT current_job FROM project)",
                  "");
    while (query_next(query))
        g_hash_table_add(names, g_strdup(query_text(query, 0)));
    return query_check(query, error) ? g_steal_pointer(&names) : NULL;
}

/* This keeps writers out while it waits for readers, so it gives up long before they would. */
static gboolean empty_log(Store *store, GError **error)
{
    sqlite3_busy_timeout(store->db, READERS_MILLISECONDS);
    gboolean ok = store_run(store, error, "PRAGMA wal_checkpoint(TRUNCATE)", "");
    sqlite3_busy_timeout(store->db, STORE_BUSY_MILLISECONDS);
    return ok;
}

gboolean store_compact(Store *store, GError **error)
{
    /* A little at a time, since a full VACUUM would lock a running daemon out. */
    gint64 since = g_get_monotonic_time();
    for (gint64 before = G_MAXINT64, free;; before = free) {
        if (!store_get(store, &free, error, "PRAGMA freelist_count", ""))
            return FALSE;
        if (free == 0 || free >= before)
            return empty_log(store, error);
        if (!store_run(store, error, "PRAGMA incremental_vacuum(4096)", ""))
            return FALSE;
        give_way(&since);
    }
}
