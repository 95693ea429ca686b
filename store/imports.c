/* Other tools' results. */
#include "store/imports.h"

#include "model/error.h"
#include "store/query.h"
#include "store/requests.h"
#include "store/samples.h"
#include "store/series.h"

#include <math.h>

#define IMPORTED_ROWS                                                                              \
    "SELECT branch.id, position, benchmark, metric, machine, source, unit, higher_is_better,"      \
    " followed, value FROM branch CROSS JOIN line ON line.branch = branch.id"                      \
    " CROSS JOIN import ON import.project = branch.project AND import.revision = line.revision"

/* Makes a point of the query's row, and returns its series; 0 on failure. */
static gint64 place_row(Store *store, Query *row, GError **error)
{
    const char *benchmark = query_text(row, 2);
    Figure figure = {.metric = (char *)query_text(row, 3),
                     .unit = (char *)query_text(row, 6),
                     .higher_is_better = query_int(row, 7) != 0};
    SeriesKey key = {query_int(row, 0), benchmark, query_text(row, 5),
                     &figure,           TRUE,      query_int(row, 8) != 0};
    /* Values in different units cannot be compared, so the unit stands for the definition. */
    Context context = {benchmark, figure.unit, query_text(row, 4), ""};
    Segment segment = {0};
    if (!(segment.series = store_series(store, &key, error)) ||
        !(segment.context = store_context(store, &context, error)) ||
        !store_find_segment(store, &segment, error) ||
        (!segment.id && !store_save_segment(store, &segment, error)))
        return 0;
    Point point = {query_int(row, 1), segment.id, query_double(row, 9), NAN, NAN, NAN, 0};
    return store_add_point(store, segment.series, &point, error) ? segment.series : 0;
}

/* Adds the series that get a point to the set `touched`. */
static gboolean place_rows(Store *store, Query *rows, GHashTable *touched, GError **error)
{
    while (query_next(rows)) {
        gint64 series = place_row(store, rows, error);
        if (!series)
            return FALSE;
        g_hash_table_add(touched, GSIZE_TO_POINTER(series));
    }
    return query_check(rows, error);
}

static gboolean refresh(Store *store, GHashTable *touched, GError **error)
{
    g_autoptr(GList) list = g_hash_table_get_keys(touched);
    for (GList *each = list; each; each = each->next)
        if (!store_refresh_series(store, GPOINTER_TO_SIZE(each->data), error))
            return FALSE;
    return TRUE;
}

gboolean store_place_imports(Store *store, gint64 branch, gint64 position, GError **error)
{
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    g_autoptr(Query) rows = query_new(store, IMPORTED_ROWS " WHERE branch.id = ? AND position > ?",
                                      "ii", branch, position);
    return place_rows(store, rows, touched, error) && refresh(store, touched, error);
}

static gboolean add_figure(Store *store, const Import *import, const Figure *figure,
                           gboolean followed, GHashTable *touched, GError **error)
{
    if (!import->benchmark && !*figure->name)
        return fail(error, PB_ERROR_INVALID,
                    "These results do not name their benchmark. Say which one it is.");
    g_autofree char *name = import->benchmark && *figure->name
                                ? g_strconcat(import->benchmark, "/", figure->name, NULL)
                                : g_strdup(import->benchmark ? import->benchmark : figure->name);
    if (!store_run(store, error,
                   "REPLACE INTO import (project, revision, benchmark, metric, machine, source,"
                   " unit, higher_is_better, followed, value)"
                   " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   "issssssnnd", import->project, import->commit.hex, name, figure->metric,
                   import->machine ? import->machine : "imported",
                   import->benchmark ? import->benchmark : name, figure->unit,
                   figure->higher_is_better != FALSE, followed, figure->value))
        return FALSE;
    g_autoptr(Query) rows =
        query_new(store,
                  IMPORTED_ROWS " WHERE branch.project = ? AND line.revision = ?"
                                " AND benchmark = ? AND metric = ?",
                  "isss", import->project, import->commit.hex, name, figure->metric);
    return place_rows(store, rows, touched, error);
}

gboolean store_import(Store *store, const Import *import, int *branches, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    if (!transaction || !store_request_check(store, import->project, error))
        return FALSE;
    g_autoptr(GHashTable) touched = g_hash_table_new(NULL, NULL);
    /* A name's first metric is its main one. */
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < import->figures->len; i++) {
        const Figure *figure = &g_array_index(import->figures, Figure, i);
        if (!add_figure(store, import, figure, g_hash_table_add(names, figure->name), touched,
                        error))
            return FALSE;
    }
    gint64 count = 0;
    gboolean ok = refresh(store, touched, error) &&
                  store_get(store, &count, error,
                            "SELECT count(*) FROM branch JOIN line ON line.branch = branch.id"
                            " WHERE project = ? AND revision = ? AND NOT deleted",
                            "is", import->project, import->commit.hex);
    *branches = (int)count;
    return ok && transaction_commit(transaction, error);
}
