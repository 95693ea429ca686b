/* Runs jobs. */
#include "daemon/jobs.h"

#include "daemon/drivers.h"
#include "model/error.h"
#include "model/paths.h"
#include "runner/workload.h"
#include "store/jobs.h"

#include <unistd.h>

static const struct {
    const char *kind;
    Driver *run;
} drivers[] = {
    {"bisect", bisect_run},
    {"compare", compare_run},
    {"explain", explain_run},
    {"track", track_run},
};

gboolean jobs_copy_workload(Repo *repo, const Job *job, const CommitId *from, GError **error)
{
    g_autofree char *snapshot = workload_folder(job->snapshot);
    gboolean ok = from ? workload_from_commit(snapshot, repo, job->config, from, error)
                       : workload_from_work_tree(snapshot, repo, job->config,
                                                 (CommitId[]){job->older, job->newer}, error);
    if (!ok)
        paths_remove(snapshot);
    return ok;
}

gboolean jobs_add(Store *store, Repo *repo, Job *job, const CommitId *from, GError **error)
{
    return jobs_copy_workload(repo, job, from, error) && store_add_job(store, job, error);
}

static gboolean drive(Session *session, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++)
        if (g_str_equal(drivers[i].kind, session->job->kind))
            return drivers[i].run(session, error);
    return fail(error, PB_ERROR_FAILED, "This perfbisect cannot run a \"%s\" job. Upgrade it.",
                session->job->kind);
}

/* A job that somebody cancelled meanwhile stays so. */
static gboolean save_state(Store *store, Job *job, JobState state, const char *message,
                           GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    g_autoptr(Job) stored = transaction ? store_job(store, job->id, error) : NULL;
    if (!stored)
        return FALSE;
    job->state = stored->state == JOB_CANCELLED ? JOB_CANCELLED : state;
    g_free(job->error);
    job->error = g_strdup(message);
    return store_save_job(store, job, error) && transaction_commit(transaction, error);
}

static gboolean run_held(Store *store, Job *job, const Site *site, const Observer *observer,
                         GCancellable *cancellable, GError **error)
{
    g_clear_pointer(&job->report, json_object_put);
    g_clear_pointer(&job->progress, json_object_put);
    if (!save_state(store, job, JOB_RUNNING, NULL, error))
        return FALSE;
    if (job->state == JOB_CANCELLED)
        return fail(error, PB_ERROR_INTERRUPTED, "The job was cancelled.");

    g_autoptr(GError) cause = NULL;
    Session *session = session_open(store, job, site, observer, cancellable, &cause);
    gboolean done = session && drive(session, &cause);
    session_close(session);
    if (done)
        return save_state(store, job, JOB_DONE, NULL, error);

    /* Where even this cannot be stored, the job reads as killed, and resumes just the same. */
    gboolean interrupted = g_cancellable_is_cancelled(cancellable);
    save_state(store, job, interrupted ? JOB_INTERRUPTED : JOB_FAILED,
               interrupted ? NULL : cause->message, NULL);
    if (interrupted)
        return fail(error, PB_ERROR_INTERRUPTED, "Interrupted.");
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

gboolean jobs_run(Store *store, Job *job, const Site *site, const Observer *observer,
                  GCancellable *cancellable, GError **error)
{
    int lock = job_hold(job->id, error);
    if (lock < 0)
        return FALSE;
    gboolean ok = run_held(store, job, site, observer, cancellable, error);
    close(lock);
    return ok;
}
