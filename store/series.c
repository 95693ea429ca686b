/* Series, their segments and their points. */
#include "store/series.h"

#include "store/query.h"

#include <math.h>

/* How many values a sparkline has. */
#define SPARK_POINTS 40

#define OF_BRANCH "series IN (SELECT id FROM series WHERE branch = ?1)"
#define POINT_COLUMNS "segment, value, low, high, placed, job"
#define REFER_TO_NEWEST                                                                            \
    "UPDATE segment SET (reference, level) = (SELECT position, value FROM point"                   \
    " WHERE point.series = segment.series AND point.segment = segment.id"                          \
    " ORDER BY position DESC LIMIT 1)"

gint64 store_series(Store *store, const SeriesKey *key, GError **error)
{
    gint64 id = 0;
    store_get(store, &id, error,
              "INSERT INTO series (branch, benchmark, metric, imported, source, unit,"
              " higher_is_better, followed) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
              " ON CONFLICT DO UPDATE SET (source, unit, higher_is_better, followed)"
              " = (?5, ?6, ?7, ?8) RETURNING id",
              "issnssnn", key->branch, key->benchmark, key->figure->metric, key->imported,
              key->source, key->figure->unit, key->figure->higher_is_better != FALSE,
              key->followed);
    return id;
}

gboolean store_refresh_series(Store *store, gint64 series, GError **error)
{
    return store_run(
        store, error,
        "UPDATE series SET version = version + 1,"
        " (position, value, machine) = (SELECT position, value, (SELECT machine FROM segment"
        "  JOIN context ON context.id = segment.context WHERE segment.id = point.segment)"
        "  FROM point WHERE series = ?1 ORDER BY position DESC LIMIT 1),"
        /* Only a window gives group_concat() an order. */
        " spark = '[' || coalesce((SELECT group_concat(printf('%.5g', value))"
        "  OVER (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"
        "  FROM (SELECT position, value FROM point WHERE series = ?1"
        "  ORDER BY position DESC LIMIT ?2)), '') || ']'"
        " WHERE id = ?1",
        "in", series, SPARK_POINTS);
}

/* Refreshes the series whose ids `query` gives. */
static gboolean refresh_all(Store *store, Query *query, GError **error)
{
    g_autoptr(json_object) rows = query_rows(query, error);
    for (size_t i = 0; i < json_length(rows); i++)
        if (!store_refresh_series(store, json_int(json_at(rows, i), "id"), error))
            return FALSE;
    return rows != NULL;
}

gboolean store_cut_series(Store *store, gint64 branch, gint64 position, GError **error)
{
    static const char *const steps[] = {
        "REPLACE INTO dropped_point (revision, series, " POINT_COLUMNS ")"
        " SELECT revision, series, " POINT_COLUMNS " FROM point JOIN line USING (position)"
        " WHERE " OF_BRANCH " AND branch = ?1 AND position > ?2"
        " AND NOT (SELECT imported FROM series WHERE id = point.series)",
        "DELETE FROM point WHERE " OF_BRANCH " AND position > ?2",
        "DELETE FROM change WHERE " OF_BRANCH " AND newer > ?2",
        /* A reference that is gone gives way to the segment's newest point. */
        REFER_TO_NEWEST " WHERE " OF_BRANCH " AND reference > ?2",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (!store_run(store, error, steps[i], "ii", branch, position))
            return FALSE;
    g_autoptr(Query) query = query_new(
        store, "SELECT id FROM series WHERE branch = ? AND position > ?", "ii", branch, position);
    return refresh_all(store, query, error);
}

#define RETURNED                                                                                   \
    " FROM line CROSS JOIN dropped_point USING (revision)"                                         \
    " WHERE branch = ?1 AND position > ?2 AND +" OF_BRANCH

gboolean store_restore_points(Store *store, gint64 branch, gint64 position, GError **error)
{
    if (!store_run(store, error,
                   "REPLACE INTO point (series, position, " POINT_COLUMNS ")"
                   " SELECT series, position, " POINT_COLUMNS RETURNED,
                   "ii", branch, position) ||
        !store_run(store, error, REFER_TO_NEWEST " WHERE id IN (SELECT segment" RETURNED ")", "ii",
                   branch, position))
        return FALSE;
    g_autoptr(Query) query =
        query_new(store, "SELECT DISTINCT series AS id" RETURNED, "ii", branch, position);
    return refresh_all(store, query, error) &&
           store_run(store, error,
                     "DELETE FROM dropped_point WHERE (revision, series) IN"
                     " (SELECT revision, series" RETURNED ")",
                     "ii", branch, position);
}

gboolean store_find_segment(Store *store, Segment *segment, GError **error)
{
    g_autoptr(Query) query = query_new(store,
                                       "SELECT id, reference, level FROM segment"
                                       " WHERE series = ? AND context = ? ORDER BY id DESC LIMIT 1",
                                       "ii", segment->series, segment->context);
    if (query_next(query)) {
        segment->id = query_int(query, 0);
        segment->reference = query_int(query, 1);
        segment->level = query_double(query, 2);
    }
    return query_check(query, error);
}

gboolean store_save_segment(Store *store, Segment *segment, GError **error)
{
    return store_get(store, &segment->id, error,
                     "INSERT INTO segment (id, series, context, reference, level)"
                     " VALUES (nullif(?, 0), ?, ?, nullif(?, 0), ?) ON CONFLICT DO UPDATE"
                     " SET reference = excluded.reference, level = excluded.level RETURNING id",
                     "iiiid", segment->id, segment->series, segment->context, segment->reference,
                     segment->reference ? segment->level : NAN);
}

gboolean store_advance_references(Store *store, gint64 series, gint64 position, GError **error)
{
    return store_run(store, error,
                     REFER_TO_NEWEST
                     " WHERE reference < ?2 AND series IN (SELECT id FROM series"
                     "  WHERE (branch, source) = (SELECT branch, source FROM series WHERE id = ?1))"
                     " AND EXISTS (SELECT 1 FROM point WHERE point.series = segment.series"
                     "  AND point.segment = segment.id AND position >= ?2)",
                     "ii", series, position);
}

gboolean store_add_point(Store *store, gint64 series, const Point *point, GError **error)
{
    return store_run(store, error,
                     "REPLACE INTO point (series, position, segment, value, low, high, placed, job)"
                     " VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 0))",
                     "iiiddddi", series, point->position, point->segment, point->value, point->low,
                     point->high, point->placed, point->job);
}

gboolean store_repeat_points(Store *store, gint64 branch, const char *source, gint64 from,
                             gint64 to, GError **error)
{
    g_autoptr(Query) query = query_new(
        store,
        "REPLACE INTO point (series, position, segment, value, low, high, placed, job)"
        " SELECT series, ?4, segment, value, low, high, placed, job FROM point WHERE position = ?3"
        " AND series IN (SELECT id FROM series WHERE branch = ?1 AND source = ?2 AND NOT imported)"
        " RETURNING series AS id",
        "isii", branch, source, from, to);
    return refresh_all(store, query, error);
}

static double number_or_nan(Query *query, int column)
{
    return query_is_null(query, column) ? NAN : query_double(query, column);
}

GArray *store_points(Store *store, gint64 series, gint64 before, int limit, GError **error)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    g_autoptr(Query) query = query_new(
        store,
        "SELECT * FROM (SELECT position, segment, value, low, high, placed, job FROM point"
        " WHERE series = ? AND position < ? ORDER BY position DESC LIMIT ?) ORDER BY position",
        "iin", series, before, limit);
    while (query_next(query)) {
        Point point = {query_int(query, 0),     query_int(query, 1),     query_double(query, 2),
                       number_or_nan(query, 3), number_or_nan(query, 4), number_or_nan(query, 5),
                       query_int(query, 6)};
        g_array_append_val(points, point);
    }
    return query_check(query, error) ? g_steal_pointer(&points) : NULL;
}

gboolean store_standing(Store *store, gint64 branch, const char *source, gint64 context,
                        gint64 position, Standing *standing, GError **error)
{
    g_autoptr(Query) query = query_new(
        store,
        "SELECT position, (SELECT context = ?3 FROM point JOIN segment ON segment.id = "
        "point.segment"
        "  WHERE point.series = series.id AND point.position = series.position),"
        " (SELECT reference FROM segment WHERE segment.series = series.id AND context = ?3"
        "  ORDER BY segment.id DESC LIMIT 1),"
        " EXISTS (SELECT 1 FROM point WHERE point.series = series.id AND point.position = ?4)"
        " FROM series WHERE branch = ?1 AND source = ?2 AND followed AND NOT imported"
        " ORDER BY position DESC LIMIT 1",
        "isii", branch, source, context, position);
    *standing = (Standing){0};
    if (query_next(query))
        *standing = (Standing){query_int(query, 0), query_int(query, 1) != 0, query_int(query, 2),
                               query_int(query, 3) != 0};
    return query_check(query, error);
}

#define UNSCANNED " FROM series WHERE followed AND scanned != version"

json_object *store_unscanned_branches(Store *store, GError **error)
{
    g_autoptr(Query) query = query_new(
        store,
        "SELECT project, branch.name FROM branch JOIN project ON project.id = branch.project"
        " WHERE watched AND NOT deleted AND branch.id IN (SELECT branch" UNSCANNED ")",
        "");
    return query_rows(query, error);
}

json_object *store_unscanned_series(Store *store, gint64 branch, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT id, version, benchmark, source, higher_is_better" UNSCANNED
                  " AND branch = ? ORDER BY id",
                  "i", branch);
    return query_rows(query, error);
}

gboolean store_set_scanned(Store *store, gint64 series, GError **error)
{
    return store_run(store, error, "UPDATE series SET scanned = version WHERE id = ?", "i", series);
}
