/* What people ask of the daemon, and the routes about the server itself. */
#include "web/api.h"

#include "model/error.h"
#include "store/requests.h"
#include "web/access.h"

const char *const api_job_kinds[] = {"bisect", "compare", "explain", "track", NULL};

static gboolean is_text(json_object *value)
{
    return json_object_is_type(value, json_type_string) &&
           strlen(json_object_get_string(value)) == (size_t)json_object_get_string_len(value);
}

/* Reads a key that may be absent. */
static gboolean read_text(json_object *body, const char *key, const char **text, GError **error)
{
    *text = json_text(body, key);
    return !*text || is_text(json_get(body, key)) ||
           refuse(error, HTTP_BAD_REQUEST, "\"%s\" must be a string, without NUL.", key);
}

static gboolean read_revision(json_object *body, const char *key, Repo *repo, CommitId *commit,
                              GError **error)
{
    const char *text;
    if (!read_text(body, key, &text, error))
        return FALSE;
    g_autofree char *revision = g_strstrip(g_strdup(text ? text : ""));
    if (!*revision)
        return refuse(error, HTTP_BAD_REQUEST, "\"%s\" must name a revision.", key);
    return repo_resolve(repo, revision, commit, error);
}

/* Leaves `names` NULL, for all benchmarks, where the key is absent. */
static gboolean read_benchmarks(json_object *body, GStrv *names, GError **error)
{
    json_object *list = json_get(body, "benchmarks");
    if (!list)
        return TRUE;
    size_t count = json_length(list);
    *names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count && is_text(json_at(list, i)); i++)
        (*names)[i] = g_strdup(json_object_get_string(json_at(list, i)));
    return (count > 0 && g_strv_length(*names) == count) ||
           refuse(error, HTTP_BAD_REQUEST,
                  "\"benchmarks\" must be a list of names. Leave it out for all of them.");
}

static gboolean read_job(Request *request, json_object *body, JobRequest *job, GError **error)
{
    if (!json_object_is_type(json_get(body, "project"), json_type_int))
        return refuse(error, HTTP_BAD_REQUEST, "\"project\" must be the id of a project.");
    if (!json_get(body, "kind") || !g_strv_contains(api_job_kinds, json_text(body, "kind")))
        return refuse(error, HTTP_BAD_REQUEST,
                      "\"kind\" must be bisect, compare, explain or track.");
    job->project = json_int(body, "project");
    Repo *repo = api_repo(request, job->project, error);
    return repo && read_text(body, "kind", &job->kind, error) &&
           read_text(body, "branch", &job->branch, error) &&
           read_text(body, "metric", &job->metric, error) &&
           read_revision(body, "older", repo, &job->older, error) &&
           read_revision(body, "newer", repo, &job->newer, error);
}

json_object *api_start_job(Request *request, GError **error)
{
    static const char *const keys[] = {"project", "kind",       "branch", "older",
                                       "newer",   "benchmarks", "metric", NULL};
    g_autoptr(json_object) body = request_json(request, keys, error);
    g_auto(GStrv) benchmarks = NULL;
    JobRequest job = {.priority = PRIORITY_PERSON};
    if (!body || !read_benchmarks(body, &benchmarks, error) ||
        !read_job(request, body, &job, error))
        return NULL;
    job.benchmarks = (const char *const *)benchmarks;

    g_autoptr(GError) failure = NULL;
    gint64 id = store_request_job(request_store(request), &job, &failure);
    if (g_error_matches(failure, PB_ERROR, PB_ERROR_LIMIT))
        g_set_error_literal(error, HTTP_ERROR, HTTP_TOO_MANY, failure->message);
    else if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    if (!id)
        return NULL;
    g_autofree char *location = g_strdup_printf("%s/%" G_GINT64_FORMAT, request->path, id);
    reply_header(&request->reply, "Location", location);
    request->reply.status = HTTP_ACCEPTED;
    return view_job(request_store(request), id, FALSE, error);
}

json_object *api_cancel_job(Request *request, GError **error)
{
    return store_cancel_job(request_store(request), request->id, error)
               ? view_job(request_store(request), request->id, FALSE, error)
               : NULL;
}

json_object *api_triage(Request *request, GError **error)
{
    static const char *const keys[] = {"state", "note", NULL};
    g_autoptr(json_object) body = request_json(request, keys, error);
    const char *state, *note;
    return body && read_text(body, "state", &state, error) &&
                   read_text(body, "note", &note, error) &&
                   store_triage(request_store(request), request->id, state, note, error)
               ? api_regression(request, error)
               : NULL;
}

json_object *api_health(Request *request, GError **error)
{
    (void)request, (void)error;
    json_object *json = json_object_new_object();
    json_set_text(json, "status", "ok");
    return json;
}

json_object *api_session(Request *request, GError **error)
{
    (void)error;
    json_object *json = json_object_new_object();
    json_set_flag(json, "signed_in", request->signed_in);
    json_set_text(json, "version", PERFBISECT_VERSION);
    return json;
}

json_object *api_sign_out(Request *request, GError **error)
{
    access_set_cookie(request, FALSE);
    request->signed_in = FALSE;
    return api_session(request, error);
}

gboolean api_cluster(Request *request, GError **error)
{
    (void)error;
    request->reply.type = "application/json";
    request->reply.body = cluster_view_get(request->site->cluster);
    return TRUE;
}
