/* Runs the queue's jobs. */
#include "daemon/worker.h"

#include "daemon/harvest.h"
#include "daemon/jobs.h"
#include "daemon/projects.h"
#include "daemon/suspicions.h"
#include "model/error.h"
#include "model/paths.h"
#include "runner/workload.h"
#include "store/jobs.h"
#include "store/queue.h"
#include "store/requests.h"

#include <glib/gstdio.h>

/* A job that the machine keeps letting down is given up after these, or about five hours. */
#define MAX_DELAYS 16

struct Worker {
    const Operator *settings;
    gboolean sandbox_works;
    GMutex mutex; /* over the next two */
    gint64 running;
    GCancellable *cancellable;
};

Worker *worker_new(const Operator *settings)
{
    Worker *worker = g_new0(Worker, 1);
    worker->settings = settings;
    g_mutex_init(&worker->mutex);
    return worker;
}

void worker_free(Worker *worker)
{
    if (worker)
        g_mutex_clear(&worker->mutex);
    g_free(worker);
}

void worker_supervise(Worker *worker, Store *store)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->mutex);
    gboolean stop = !store;
    if (worker->running && store)
        store_job_must_stop(store, worker->running, &stop, NULL);
    if (worker->running && stop)
        g_cancellable_cancel(worker->cancellable);
}

static void set_running(Worker *worker, gint64 job, GCancellable *cancellable)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->mutex);
    worker->running = job;
    worker->cancellable = cancellable;
}

static gboolean check_sandbox(Worker *worker, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!worker->settings->sandbox || worker->sandbox_works)
        return TRUE;
    worker->sandbox_works = sandbox_check(&cause);
    g_autofree char *path = paths_state(OPERATOR_FILE);
    return worker->sandbox_works ||
           fail(
               error, PB_ERROR_FAILED,
               "%s Jobs wait until it works. To run them unconfined, set \"sandbox: false\" in %s.",
               cause->message, path);
}

/* A job of a tracked branch names its workload, which is copied when it first runs. */
static gboolean copy_workload(Repo *repo, const Job *job, GError **error)
{
    const char *from = json_text(job->options, "workload");
    g_autofree char *folder = workload_folder(job->snapshot);
    if (!from || g_file_test(folder, G_FILE_TEST_EXISTS))
        return TRUE;
    g_autofree char *part = g_strconcat(folder, ".part", NULL);
    paths_remove(part);
    CommitId commit = commit_id_from(from), ends[2] = {job->older, job->newer};
    return paths_make_folder(part, error) &&
           (*from ? workload_from_commit(part, repo, job->config, &commit, error)
                  : workload_from_work_tree(part, repo, job->config, ends, error)) &&
           (g_rename(part, folder) == 0 || fail_errno(error, "create", folder));
}

/* Nobody is there to ask again for the daemon's own jobs. So they outwait a repository that is
 * `gone`, and for a while any other trouble that is not their own, such as a full disk. */
static gboolean give_up_or_delay(Store *store, const Job *job, const GError *cause, gboolean gone,
                                 GError **error)
{
    gint64 delays;
    if (!store_job_delays(store, job->id, &delays, error))
        return FALSE;
    gboolean passing = cause->domain != PB_ERROR || cause->code == PB_ERROR_FAILED;
    if (job->priority >= PRIORITY_PERSON || !(gone || (passing && delays < MAX_DELAYS)))
        return store_fail_job(store, job->id, cause->message, error);
    if (delays == 0)
        chore_log("Job %" G_GINT64_FORMAT ": will be tried again: %s", job->id, cause->message);
    return store_delay_job(store, job->id, chore_backoff(delays), cause->message, error);
}

static gboolean run(Worker *worker, Store *store, Repo *repo, Job *job, GCancellable *stopping,
                    GError **error)
{
    const Operator *settings = worker->settings;
    Sandbox sandbox = {.network = settings->network, .readable = settings->readable};
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) cause = NULL;
    chore_log("Job %" G_GINT64_FORMAT ": %s %.8s..%.8s in %s", job->id, job->kind, job->older.hex,
              job->newer.hex, job->repository);
    if (job->priority == PRIORITY_SUSPICION)
        json_set_flag(job->options, "explain", settings->explain);
    set_running(worker, job->id, cancellable);
    /* Whatever came since the job was picked found nothing to interrupt. */
    worker_supervise(worker, g_cancellable_is_cancelled(stopping) ? NULL : store);
    gboolean ok =
        copy_workload(repo, job, &cause) &&
        jobs_run(store, job, &(Site){settings->sandbox ? &sandbox : NULL, settings->slurm},
                 &(Observer){0}, cancellable, &cause);
    set_running(worker, 0, NULL);
    if (ok || g_cancellable_is_cancelled(cancellable))
        return store_requeue_job(store, job->id, error);
    if (g_error_matches(cause, PB_ERROR, PB_ERROR_BUSY)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    g_autoptr(GError) gone = NULL;
    g_autoptr(Repo) still = projects_open(job->repository, &gone);
    return give_up_or_delay(store, job, gone ? gone : cause, gone != NULL, error);
}

static gboolean settle(Store *store, Repo *repo, const Job *job, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    if (!transaction || !harvest_job(store, repo, job, error) ||
        !store_settle_job(store, job->id, error) || !transaction_commit(transaction, error))
        return FALSE;
    const char *outcome = job->error ? job->error : json_text(job->report, "verdict");
    chore_log("Job %" G_GINT64_FORMAT ": %s%s%s", job->id, job_state_names[job->state],
              outcome ? ": " : "", outcome ? outcome : "");
    g_autofree char *folder = workload_folder(job->snapshot);
    if (json_text(job->options, "workload"))
        paths_remove(folder);
    return TRUE;
}

static gboolean attend(Worker *worker, Store *store, Job *job, GCancellable *stopping,
                       GError **error)
{
    g_autoptr(GError) gone = NULL;
    g_autoptr(Repo) repo = projects_open(job->repository, &gone);
    gboolean ended =
        job->state == JOB_DONE || job->state == JOB_FAILED || job->state == JOB_CANCELLED;
    /* The findings of the daemon's own bisection cannot be filed without the repository. */
    if (gone && (!ended || (job->state == JOB_DONE && job->priority == PRIORITY_SUSPICION)))
        return give_up_or_delay(store, job, gone, TRUE, error);
    return ended ? settle(store, repo, job, error)
                 : check_sandbox(worker, error) && run(worker, store, repo, job, stopping, error);
}

gboolean worker_step(Store *store, GCancellable *stopping, void *data, double *wait, GError **error)
{
    Worker *worker = data;
    gint64 id, due;
    if (!suspicions_raise(store, error) || !store_next_job(store, &id, error) ||
        !store_next_due(store, &due, error))
        return FALSE;
    if (!id) {
        if (due)
            *wait = (double)due;
        return check_sandbox(worker, error);
    }

    g_autoptr(GError) cause = NULL;
    g_autoptr(Job) job = store_job(store, id, &cause);
    gboolean ok = job ? attend(worker, store, job, stopping, error)
                      : store_fail_job(store, id, cause->message, error) &&
                            store_settle_job(store, id, error);
    /* A killed daemon's lock on its job may outlast it for a moment. */
    if (ok || job_is_held(id))
        *wait = ok ? 0 : 1;
    return ok;
}
