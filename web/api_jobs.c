/* What a job found, measured and failed to build. */
#include "web/api.h"

#include "repo/diff.h"
#include "store/samples.h"

#define MOST_PAIRS 100
/* More than anybody reads on a page; the forge has the rest. */
#define MAX_DIFF_BYTES (256 << 10)
#define MAX_DIFF_FILES 500

json_object *api_report(Request *request, GError **error)
{
    g_autoptr(json_object) job = api_job(request, error);
    json_object *report = json_get(job, "report");
    if (job && !report)
        g_set_error(error, HTTP_ERROR, HTTP_NOT_FOUND, "Job %s is %s, and has no report.",
                    json_text(job, "id"), json_text(job, "state"));
    return json_object_get(report);
}

json_object *api_pairs(Request *request, GError **error)
{
    Selection selection;
    g_autoptr(json_object) job = view_job(request_store(request), request->id, FALSE, error);
    if (!job || !api_selection(request, MOST_PAIRS, MOST_PAIRS, &selection, error))
        return NULL;
    PairFilter filter = {.job = request->id, .after = selection.cursor, .limit = selection.limit};
    gint64 unused = store_next_pair(request_store(request), request->id, error);
    g_autoptr(GPtrArray) pairs =
        unused ? store_pairs(request_store(request), &filter, error) : NULL;
    if (!pairs)
        return NULL;

    json_object *page = json_object_new_object();
    json_object *list = json_set_array(page, "pairs");
    for (guint i = 0; i < pairs->len; i++)
        json_object_array_add(list, sample_pair_to_json(pairs->pdata[i]));
    gint64 end = filter.after + filter.limit;
    json_object_object_add(page, "next", end + 1 < unused ? json_object_new_int64(end) : NULL);
    return page;
}

json_object *api_build_log(Request *request, GError **error)
{
    const char *commit = request_needed(request, "commit", error);
    return commit ? view_build_log(request_store(request), request->id, commit, error) : NULL;
}

static json_object *diff_to_json(const GArray *files)
{
    json_object *json = json_object_new_object();
    json_object *list = json_set_array(json, "files");
    for (guint i = 0; i < MIN(files->len, MAX_DIFF_FILES); i++) {
        const DiffFile *file = &g_array_index(files, DiffFile, i);
        json_object *entry = json_add_object(list);
        json_set_text(entry, "path", file->path);
        json_set_text(entry, "old_path", file->old_path);
        json_set_flag(entry, "truncated", file->truncated);
        json_object *hunks = json_set_array(entry, "hunks");
        for (guint j = 0; j < file->hunks->len; j++) {
            const DiffHunk *hunk = &g_array_index(file->hunks, DiffHunk, j);
            json_object *part = json_add_object(hunks);
            json_set_int(part, "old_start", hunk->old_start);
            json_set_int(part, "new_start", hunk->new_start);
            json_set_text(part, "function", hunk->function);
            json_set_text(part, "text", hunk->text);
        }
    }
    json_set_int(json, "file_count", files->len);
    return json;
}

/* Only a reported change has a diff, so that public reads do not open the whole source. */
json_object *api_diff(Request *request, GError **error)
{
    gint64 index = 0, project;
    CommitId ends[2];
    if (!request_number(request, "change", 0, G_MAXINT32, &index, error) ||
        !view_change_ends(request_store(request), request->id, index, &project, ends, error))
        return NULL;
    Repo *repo = api_repo(request, project, error);
    g_autoptr(GArray) files =
        repo ? repo_diff(repo, &ends[0], &ends[1], MAX_DIFF_BYTES, error) : NULL;
    return files ? diff_to_json(files) : NULL;
}
