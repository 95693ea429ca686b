/* Series, with their points and changes. */
#include "store/views_rows.h"

#define SERIES_COLUMNS                                                                             \
    "id, branch, benchmark, metric, unit, iif(higher_is_better, 'higher', 'lower') AS better,"     \
    " followed AS \"followed?\", imported AS \"imported?\", machine, position, value,"             \
    " spark AS \"recent{}\""

#define SERIES_LIST(among)                                                                         \
    "SELECT " SERIES_COLUMNS " FROM series WHERE " among " AND followed >= ?3"                     \
    " AND (?4 ISNULL OR machine = ?4) ORDER BY id LIMIT ?7 + 1"
/* Branch and name are both in one index, which is far smaller than the rows. */
#define SERIES_NAMED(branch)                                                                       \
    SERIES_LIST("id IN (SELECT id FROM series WHERE " branch " +id > ?1"                           \
                " AND (?5 ISNULL OR benchmark = ?5)"                                               \
                " AND (?6 ISNULL OR instr(lower(benchmark), lower(?6))))")

json_object *view_series_list(Store *store, const Selection *selection, GError **error)
{
    const char *sql = selection->branch                           ? SERIES_NAMED("branch = ?2 AND")
                      : selection->benchmark || selection->search ? SERIES_NAMED("")
                                                                  : SERIES_LIST("id > ?1");
    g_autoptr(Query) query = query_new(store, sql, "iinsssi", view_above(selection),
                                       selection->branch, selection->followed, selection->machine,
                                       selection->benchmark, selection->search, selection->limit);
    return view_page(query, "series", "id", selection->limit, error);
}

json_object *view_series(Store *store, gint64 id, GError **error)
{
    g_autoptr(Query) query = query_new(
        store,
        "SELECT " SERIES_COLUMNS ", (SELECT min(position) FROM point WHERE series = ?1) AS first,"
        " (SELECT json_group_array(json_object('id', segment.id, 'machine', context.machine,"
        " 'toolchain', toolchain, 'definition', definition))"
        " FROM segment JOIN context ON context.id = context WHERE series = ?1) AS \"segments{}\""
        " FROM series WHERE id = ?1",
        "i", id);
    return view_row(query, "series", id, error);
}

json_object *view_points(Store *store, const Selection *selection, GError **error)
{
    /* SQLite writes the columns itself, several times faster than a JSON object for each number
     * could be made. JSON has no infinity, which SQLite spells 9e999. */
    g_autoptr(Query) query = query_new(
        store,
        "WITH page AS (SELECT coalesce((SELECT position FROM point WHERE series = ?1"
        " AND position BETWEEN ?2 AND min(?3, ?4 - 1) ORDER BY position DESC LIMIT 1 OFFSET ?5) + "
        "1,"
        " ?2) AS start)"
        " SELECT json_group_array(position) AS \"position{}\","
        " json_group_array(revision) AS \"commit{}\", json_group_array(value) AS \"value{}\","
        " json_group_array(low) AS \"low{}\", json_group_array(nullif(high, 9e999)) AS \"high{}\","
        " json_group_array(placed) AS \"placed{}\", json_group_array(segment) AS \"segment{}\","
        " nullif((SELECT start FROM page), ?2) AS next"
        " FROM point CROSS JOIN line USING (position)"
        " WHERE series = ?1 AND branch = (SELECT branch FROM series WHERE id = ?1)"
        " AND point.position BETWEEN (SELECT start FROM page) AND min(?3, ?4 - 1)",
        "iiiii", selection->owner, selection->from, selection->to, view_below(selection),
        selection->limit);
    json_object *points = view_row(query, "series", selection->owner, error);
    if (!points)
        return NULL;
    json_object *page = json_object_new_object();
    json_object_object_add(page, "points", points);
    json_object_object_add(page, "next", json_object_get(json_get(points, "next")));
    json_object_object_del(points, "next");
    return page;
}

#define CHANGES(condition)                                                                         \
    "SELECT change.id, series, benchmark, metric, kind, ratio, older, newer,"                      \
    " revision AS \"commit\", subject, job, regression, fixed AS \"fixed?\""                       \
    " FROM change CROSS JOIN series ON series.id = series"                                         \
    " CROSS JOIN line ON line.branch = series.branch AND line.position = newer"                    \
    " WHERE change.id < ?1 AND ?2 IN (0, series.branch) AND kind != 'dismissed'"                   \
    " AND (?3 ISNULL OR instr(?3, kind)) AND " condition " ORDER BY change.id DESC LIMIT ?5 + 1"

json_object *view_changes(Store *store, const Selection *selection, GError **error)
{
    const char *sql = selection->series ? CHANGES("series = ?4")
                      : selection->branch
                          ? CHANGES("followed AND change.id IN (SELECT change.id FROM series"
                                    " CROSS JOIN change ON series = series.id WHERE branch = ?2)")
                          : CHANGES("followed");
    g_autoptr(Query) query =
        query_new(store, sql, "iisii", view_below(selection), selection->branch, selection->kinds,
                  selection->series, selection->limit);
    return view_page(query, "changes", "id", selection->limit, error);
}
