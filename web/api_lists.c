/* The routes that hand on what the database holds. */
#include "web/api.h"

#include "model/job.h"

/* Pages are sized so that the largest is made in a few milliseconds. */
#define USUAL_ROWS 100
#define MOST_ROWS 500
#define USUAL_JOBS 50
#define MOST_JOBS 200
#define USUAL_POINTS 500
#define MOST_POINTS 1000

static gboolean read_flag(const Request *request, const char *name, gboolean *flag, GError **error)
{
    const char *text = request_text(request, name);
    *flag = text && (g_ascii_strcasecmp(text, "true") == 0 || g_str_equal(text, "1"));
    return !text || *flag || g_ascii_strcasecmp(text, "false") == 0 || g_str_equal(text, "0") ||
           refuse(error, HTTP_BAD_REQUEST, "%s must be true or false.", name);
}

/* Checks that a parameter is a list of `known` names, and puts it in lower case, unspaced. */
static gboolean check_names(Request *request, const char *parameter, const char *const *known,
                            GError **error)
{
    const char *text = request_text(request, parameter);
    if (!text)
        return TRUE;
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) names = g_strsplit(lower, ",", -1);
    for (char **name = names; *name; name++) {
        if (g_strv_contains(known, g_strstrip(*name)))
            continue;
        g_autofree char *all = g_strjoinv(", ", (char **)known);
        return refuse(error, HTTP_BAD_REQUEST, "%s cannot be \"%s\". Choose from: %s.", parameter,
                      *name, all);
    }
    g_hash_table_insert(request->query, g_strdup(parameter), g_strjoinv(",", names));
    return TRUE;
}

gboolean api_selection(const Request *request, gint64 usual, gint64 most, Selection *selection,
                       GError **error)
{
    *selection = (Selection){
        .paged = request_text(request, "cursor") != NULL,
        .limit = usual,
        .from = G_MININT32,
        .to = G_MAXINT32,
        .states = request_text(request, "state"),
        .kinds = request_text(request, "kind"),
        .machine = request_text(request, "machine"),
        .benchmark = request_text(request, "benchmark"),
        .search = request_text(request, "search"),
    };
    return request_number(request, "cursor", G_MININT32, G_MAXINT32, &selection->cursor, error) &&
           request_number(request, "limit", 1, most, &selection->limit, error) &&
           request_number(request, "project", 1, G_MAXINT32, &selection->project, error) &&
           request_number(request, "branch", 1, G_MAXINT32, &selection->branch, error) &&
           request_number(request, "series", 1, G_MAXINT32, &selection->series, error) &&
           request_number(request, "from", G_MININT32, G_MAXINT32, &selection->from, error) &&
           request_number(request, "to", G_MININT32, G_MAXINT32, &selection->to, error) &&
           read_flag(request, "followed", &selection->followed, error) &&
           read_flag(request, "unbuildable", &selection->unbuildable, error);
}

static json_object *list(Request *request, View *view, gint64 usual, gint64 most, GError **error)
{
    Selection selection;
    if (!api_selection(request, usual, most, &selection, error))
        return NULL;
    selection.owner = request->id;
    return view(request_store(request), &selection, error);
}

/* Whether there was such a thing, so that a wrong id does not pass for an empty list. */
static gboolean exists(json_object *thing)
{
    gboolean found = thing != NULL;
    json_object_put(thing);
    return found;
}

json_object *api_projects(Request *request, GError **error)
{
    return list(request, view_projects, USUAL_ROWS, MOST_ROWS, error);
}

json_object *api_branches(Request *request, GError **error)
{
    return list(request, view_branches, USUAL_ROWS, MOST_ROWS, error);
}

json_object *api_branch(Request *request, GError **error)
{
    return view_branch(request_store(request), request->id, error);
}

json_object *api_commits(Request *request, GError **error)
{
    return exists(api_branch(request, error))
               ? list(request, view_commits, USUAL_ROWS, MOST_ROWS, error)
               : NULL;
}

json_object *api_series_list(Request *request, GError **error)
{
    return list(request, view_series_list, USUAL_ROWS, MOST_ROWS, error);
}

json_object *api_series(Request *request, GError **error)
{
    return view_series(request_store(request), request->id, error);
}

json_object *api_points(Request *request, GError **error)
{
    return exists(api_series(request, error))
               ? list(request, view_points, USUAL_POINTS, MOST_POINTS, error)
               : NULL;
}

json_object *api_changes(Request *request, GError **error)
{
    static const char *const kinds[] = {"slower", "faster", "layout", "suspected", NULL};
    return check_names(request, "kind", kinds, error)
               ? list(request, view_changes, USUAL_ROWS, MOST_ROWS, error)
               : NULL;
}

json_object *api_jobs(Request *request, GError **error)
{
    return check_names(request, "state", job_state_names, error) &&
                   check_names(request, "kind", api_job_kinds, error)
               ? list(request, view_jobs, USUAL_JOBS, MOST_JOBS, error)
               : NULL;
}

json_object *api_job(Request *request, GError **error)
{
    return view_job(request_store(request), request->id, TRUE, error);
}

json_object *api_builds(Request *request, GError **error)
{
    return exists(view_job(request_store(request), request->id, FALSE, error))
               ? list(request, view_builds, USUAL_ROWS, MOST_ROWS, error)
               : NULL;
}

json_object *api_regressions(Request *request, GError **error)
{
    static const char *const states[] = {"open", "acknowledged", "ignored", "fixed", NULL};
    return check_names(request, "state", states, error)
               ? list(request, view_regressions, USUAL_JOBS, MOST_JOBS, error)
               : NULL;
}

json_object *api_regression(Request *request, GError **error)
{
    return view_regression(request_store(request), request->id, error);
}
