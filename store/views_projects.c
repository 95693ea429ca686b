/* Projects, their branches, and the commits along those. */
#include "store/views_rows.h"

#define BRANCH_COLUMNS                                                                             \
    "id, project, name, is_default AS \"default?\", deleted AS \"deleted?\","                      \
    " nullif(tip, '') AS tip, problem"

json_object *view_projects(Store *store, const Selection *selection, GError **error)
{
    /* Until the daemon has named it, a project goes by what follows the last slash. */
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT id, coalesce(name, substr(location, 1 +"
                  " length(rtrim(location, replace(location, '/', ''))))) AS name,"
                  " web_url, watched AS \"watched?\", problem"
                  " FROM project WHERE id > ? ORDER BY id LIMIT ? + 1",
                  "ii", view_above(selection), selection->limit);
    return view_page(query, "projects", "id", selection->limit, error);
}

char *view_location(Store *store, gint64 project, GError **error)
{
    g_autoptr(Query) query =
        query_new(store, "SELECT location FROM project WHERE id = ?", "i", project);
    if (query_next(query))
        return g_strdup(query_text(query, 0));
    view_missing(query, "project", project, error);
    return NULL;
}

json_object *view_branches(Store *store, const Selection *selection, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT " BRANCH_COLUMNS " FROM branch"
                  " WHERE id > ? AND ? IN (0, project) ORDER BY id LIMIT ? + 1",
                  "iii", view_above(selection), selection->project, selection->limit);
    return view_page(query, "branches", "id", selection->limit, error);
}

json_object *view_branch(Store *store, gint64 id, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT " BRANCH_COLUMNS ","
                  " (SELECT json_group_array(key) FROM json_each(config, '$.benchmarks'))"
                  " AS \"benchmarks{}\","
                  " (SELECT json_group_array(DISTINCT machine) FROM series"
                  " WHERE branch = ?1 AND machine NOT NULL) AS \"machines{}\""
                  " FROM branch WHERE id = ?1",
                  "i", id);
    return view_row(query, "branch", id, error);
}

#define COMMITS(table)                                                                             \
    "SELECT position, revision AS id, subject, author, time, failure FROM " table                  \
    " branch = ? AND position BETWEEN ? AND min(?, ? - 1) ORDER BY position DESC LIMIT ? + 1"

json_object *view_commits(Store *store, const Selection *selection, GError **error)
{
    g_autoptr(Query) query = query_new(
        store,
        selection->unbuildable ? COMMITS("line INDEXED BY line_failures WHERE failure NOT NULL AND")
                               : COMMITS("line WHERE"),
        "iiiii", selection->owner, selection->from, selection->to, view_below(selection),
        selection->limit);
    return view_page(query, "commits", "position", selection->limit, error);
}
