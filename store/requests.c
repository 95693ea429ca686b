/* What people ask of the daemon. */
#include "store/requests.h"

#include "model/error.h"
#include "store/branches.h"
#include "store/query.h"
#include "store/queue.h"

/* In bytes. */
#define MAX_NOTE 4096

static gboolean check_range(Store *store, const TrackedBranch *branch, const JobRequest *request,
                            GError **error)
{
    gint64 older, newer;
    return store_position(store, branch->id, &request->older, &older, error) &&
           store_position(store, branch->id, &request->newer, &newer, error) &&
           ((older && older <= newer) ||
            fail(error, PB_ERROR_INVALID,
                 "%.8s..%.8s is no range of %s. Name two of its first parents, the older first.",
                 request->older.hex, request->newer.hex, branch->name));
}

Job *store_prepare_job(Store *store, const JobRequest *request, GError **error)
{
    g_autoptr(TrackedBranch) branch = store_branch(store, request->project, request->branch, error);
    g_autoptr(Job) job =
        branch ? tracked_branch_job(branch, request->kind, request->benchmarks, error) : NULL;
    gboolean track = g_str_equal(request->kind, "track");
    if (!job || (track && !check_range(store, branch, request, error)))
        return NULL;
    job->older = request->older;
    job->newer = request->newer;
    job->priority = request->priority;
    json_set_flag(job->options, track ? "fill" : "explain", TRUE);
    /* A series is always judged by its benchmark's own metric. */
    for (guint i = 0; request->metric && !track && i < job->config->benchmarks->len; i++) {
        Benchmark *benchmark = job->config->benchmarks->pdata[i];
        g_free(benchmark->metric);
        benchmark->metric = g_strdup(request->metric);
    }
    return g_steal_pointer(&job);
}

gint64 store_request_job(Store *store, const JobRequest *request, GError **error)
{
    g_autoptr(Job) job = store_prepare_job(store, request, error);
    return job && store_enqueue(store, job, error) ? job->id : 0;
}

/* Runs a statement that returns a row if `what` exists. */
static gboolean change_one(Query *query, const char *what, gint64 id, GError **error)
{
    g_autoptr(json_object) rows = query_rows(query, error);
    return rows && (json_length(rows) || fail(error, PB_ERROR_NOT_FOUND,
                                              "There is no %s %" G_GINT64_FORMAT ".", what, id));
}

gboolean store_cancel_job(Store *store, gint64 job, GError **error)
{
    gint64 cancelled;
    if (!store_get(store, &cancelled, error,
                   "UPDATE job SET state = 'cancelled', updated = unixepoch() WHERE id = ?"
                   " AND for_daemon AND state NOT IN ('done', 'failed') RETURNING 1",
                   "i", job))
        return FALSE;
    g_autoptr(Query) query = query_new(store, "SELECT 1 FROM job WHERE id = ?", "i", job);
    return cancelled || (change_one(query, "job", job, error) &&
                         fail(error, PB_ERROR_BUSY,
                              "Job %" G_GINT64_FORMAT " has ended, or was started in a terminal "
                              "and can be stopped only there.",
                              job));
}

gboolean store_request_check(Store *store, gint64 project, GError **error)
{
    g_autoptr(Query) query = query_new(
        store, "UPDATE project SET checks = checks + 1 WHERE id = ? RETURNING 1", "i", project);
    return change_one(query, "project", project, error);
}

gboolean store_triage(Store *store, gint64 regression, const char *state, const char *note,
                      GError **error)
{
    const char *const states[] = {"open", "acknowledged", "ignored", "fixed", NULL};
    if (state && !g_strv_contains(states, state))
        return fail(error, PB_ERROR_INVALID, "A state is open, acknowledged, ignored or fixed.");
    if (note && strlen(note) > MAX_NOTE)
        return fail(error, PB_ERROR_INVALID, "A note has at most %d bytes.", MAX_NOTE);
    g_autoptr(Query) query =
        query_new(store,
                  "UPDATE regression SET state = coalesce(?, state), note = coalesce(?, note),"
                  " updated = unixepoch() WHERE id = ? RETURNING 1",
                  "ssi", state, note, regression);
    return change_one(query, "regression", regression, error);
}
