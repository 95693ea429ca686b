/* The routes that look into a project's repository. */
#include "web/api.h"

#include "model/formats/formats.h"
#include "store/imports.h"

Repo *api_repo(Request *request, gint64 project, GError **error)
{
    g_autofree char *location = view_location(request_store(request), project, error);
    return location ? site_repo(request->site, location, error) : NULL;
}

static Repo *resolve(Request *request, CommitId *commit, GError **error)
{
    const char *revision = request_needed(request, "revision", error);
    Repo *repo = revision ? api_repo(request, request->id, error) : NULL;
    return repo && repo_resolve(repo, revision, commit, error) ? repo : NULL;
}

json_object *api_revision(Request *request, GError **error)
{
    CommitId id;
    Repo *repo = resolve(request, &id, error);
    g_autoptr(CommitInfo) commit = repo ? repo_commit(repo, &id, error) : NULL;
    if (!commit)
        return NULL;
    json_object *json = json_object_new_object();
    json_set_text(json, "id", commit->id.hex);
    json_set_text(json, "subject", commit->subject);
    json_set_text(json, "author", commit->author);
    json_set_int(json, "time", commit->time);
    return json;
}

static gboolean check_reader(const Benchmark *reader, GError **error)
{
    if (reader->better && g_ascii_strcasecmp(reader->better, "higher") != 0 &&
        g_ascii_strcasecmp(reader->better, "lower") != 0)
        return refuse(error, HTTP_BAD_REQUEST, "better must be higher or lower.");
    return !reader->format || formats_check(reader->format, error);
}

json_object *api_import(Request *request, GError **error)
{
    Benchmark reader = {
        .name = "the request's body",
        .format = (char *)request_text(request, "format"),
        .unit = (char *)request_text(request, "unit"),
        .better = (char *)request_text(request, "better"),
    };
    g_autoptr(GArray) figures = figures_new();
    Import import = {
        .project = request->id,
        .benchmark = request_text(request, "benchmark"),
        .machine = request_text(request, "machine"),
        .figures = figures,
    };
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    int branches;
    if (!check_reader(&reader, error) || !resolve(request, &import.commit, error) ||
        !formats_read_noting(&reader, request->body->str, request->body->len, figures, notes,
                             error) ||
        !store_import(request_store(request), &import, &branches, error))
        return NULL;
    json_object *json = json_object_new_object();
    json_set_text(json, "commit", import.commit.hex);
    json_set_int(json, "figures", figures->len);
    json_set_int(json, "branches", branches);
    json_object *left_out = json_set_array(json, "notes");
    for (guint i = 0; i < notes->len; i++)
        json_add_text(left_out, notes->pdata[i]);
    return json;
}
