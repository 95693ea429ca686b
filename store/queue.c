/* The daemon's queue. */
#include "store/queue.h"

#include "model/error.h"
#include "store/jobs.h"
#include "store/query.h"
#include "store/requests.h"

/* The first words let SQLite use the index of unsettled jobs. */
#define UNSETTLED " FROM job INDEXED BY job_unsettled WHERE for_daemon AND NOT settled"
#define DUE " AND (due <= unixepoch() OR state = 'cancelled')"
#define WAITING UNSETTLED " AND state IN ('queued', 'running', 'interrupted')"

gboolean store_queue_has_room(Store *store, GError **error)
{
    gint64 waiting;
    return store_get(store, &waiting, error, "SELECT count(*)" WAITING, "") &&
           (waiting < QUEUE_LIMIT ||
            fail(error, PB_ERROR_LIMIT,
                 "The queue is full, with %d jobs. Wait for the daemon, or cancel some.",
                 QUEUE_LIMIT));
}

gboolean store_enqueue(Store *store, Job *job, GError **error)
{
    g_autoptr(json_object) config = config_to_json(job->config);
    g_autoptr(Transaction) transaction = store_begin(store, error);
    if (!transaction ||
        !store_get(store, &job->id, error,
                   "SELECT id" WAITING " AND project = (SELECT id FROM project WHERE location = ?)"
                   " AND kind = ? AND older = ? AND newer = ? AND config = ? AND options = ?",
                   "ssssss", job->repository, job->kind, job->older.hex, job->newer.hex,
                   json_dump(config), json_dump(job->options)))
        return FALSE;
    job->state = JOB_QUEUED;
    job->for_daemon = TRUE;
    /* The daemon's own jobs are bounded by its branches, and refusing one would lose a push. */
    gboolean own = job->priority == PRIORITY_TIP || job->priority == PRIORITY_SUSPICION;
    gboolean ok =
        job->id ? store_run(store, error,
                            "UPDATE job SET priority = ?1 WHERE id = ?2 AND priority < ?1", "ni",
                            job->priority, job->id)
                : (own || store_queue_has_room(store, error)) && store_add_job(store, job, error);
    return ok && transaction_commit(transaction, error);
}

gboolean store_next_job(Store *store, gint64 *id, GError **error)
{
    return store_get(store, id, error,
                     "SELECT id" UNSETTLED DUE " AND state != 'open' ORDER BY"
                     " state IN ('done', 'failed', 'cancelled') DESC, priority DESC, id LIMIT 1",
                     "");
}

gboolean store_next_due(Store *store, gint64 *seconds, GError **error)
{
    return store_get(store, seconds, error,
                     "SELECT max(1, min(due) - unixepoch())" UNSETTLED " AND due", "");
}

gboolean store_job_must_stop(Store *store, gint64 id, gboolean *stop, GError **error)
{
    gint64 answer;
    gboolean ok = store_get(store, &answer, error,
                            "SELECT state = 'cancelled' OR EXISTS (SELECT 1" WAITING DUE
                            " AND priority > own.priority) FROM job AS own WHERE id = ?",
                            "i", id);
    *stop = answer != 0;
    return ok;
}

gboolean store_fail_job(Store *store, gint64 id, const char *message, GError **error)
{
    return store_run(store, error,
                     "UPDATE job SET state = 'failed', error = ?, updated = unixepoch()"
                     " WHERE id = ? AND state IN ('queued', 'running', 'interrupted')",
                     "si", message, id);
}

gboolean store_job_delays(Store *store, gint64 id, gint64 *delays, GError **error)
{
    return store_get(store, delays, error, "SELECT delays FROM job WHERE id = ?", "i", id);
}

gboolean store_delay_job(Store *store, gint64 id, int seconds, const char *message, GError **error)
{
    return store_run(store, error,
                     "UPDATE job SET delays = delays + 1, due = unixepoch() + ?1,"
                     " error = iif(state = 'done', NULL, ?2),"
                     " state = iif(state = 'done', state, 'queued'), updated = unixepoch()"
                     " WHERE id = ?3 AND state != 'cancelled'",
                     "nsi", seconds, message, id);
}

gboolean store_hasten_jobs(Store *store, GError **error)
{
    return store_run(store, error,
                     "UPDATE job SET due = 0 WHERE id IN (SELECT id" UNSETTLED " AND due)", "");
}

gboolean store_requeue_job(Store *store, gint64 id, GError **error)
{
    return store_run(store, error,
                     "UPDATE job SET state = 'queued' WHERE id = ? AND state = 'interrupted'", "i",
                     id);
}

gboolean store_settle_job(Store *store, gint64 id, GError **error)
{
    return store_run(store, error,
                     "UPDATE job SET settled = 1"
                     " WHERE id = ? AND state IN ('done', 'failed', 'cancelled')",
                     "i", id);
}

gboolean store_cancel_waiting_tips(Store *store, gint64 branch, GError **error)
{
    return store_run(store, error,
                     "UPDATE job SET state = 'cancelled', error = 'The branch has moved on.',"
                     " updated = unixepoch() WHERE id IN (SELECT id" UNSETTLED
                     " AND state = 'queued' AND priority = ? AND seconds = 0"
                     " AND (project, options ->> 'branch')"
                     " = (SELECT project, name FROM branch WHERE id = ?))",
                     "ni", PRIORITY_TIP, branch);
}

gboolean store_cancel_own_jobs(Store *store, gint64 project, GError **error)
{
    return store_run(store, error,
                     "UPDATE job SET state = 'cancelled', updated = unixepoch(),"
                     " error = 'The repository is no longer watched.'"
                     " WHERE id IN (SELECT id" UNSETTLED " AND project = ? AND priority < ?"
                     " AND (due OR state IN ('queued', 'running', 'interrupted')))",
                     "in", project, PRIORITY_PERSON);
}
