/* The daemon's queue: its jobs, from when they are accepted until it has acted on their end. */
#pragma once

#include "model/job.h"
#include "store/store.h"

/* Stores `job` as queued for the daemon, and sets its id: that of the same job, if one waits or
 * runs already. PB_ERROR_LIMIT where the queue is full. */
gboolean store_enqueue(Store *store, Job *job, GError **error);
/* Whether another job may wait; PB_ERROR_LIMIT if not. */
gboolean store_queue_has_room(Store *store, GError **error);

/* The job to turn to next, or 0: one that has ended and is not settled, else the most urgent.
 * Those that are put off do not count until they are due. */
gboolean store_next_job(Store *store, gint64 *id, GError **error);
/* The seconds until the first of those is; 0 where there is none. */
gboolean store_next_due(Store *store, gint64 *seconds, GError **error);
/* Whether the running job `id` has been cancelled, or must let a more urgent one go first. */
gboolean store_job_must_stop(Store *store, gint64 id, gboolean *stop, GError **error);
/* Ends a job that cannot even be started. */
gboolean store_fail_job(Store *store, gint64 id, const char *message, GError **error);
/* Puts off running a job, or acting on its report, and notes why. One that failed waits again. */
gboolean store_delay_job(Store *store, gint64 id, int seconds, const char *message, GError **error);
/* How often that was done. */
gboolean store_job_delays(Store *store, gint64 id, gint64 *delays, GError **error);
/* Makes all of them due. */
gboolean store_hasten_jobs(Store *store, GError **error);
/* Shows an interrupted job as waiting again. */
gboolean store_requeue_job(Store *store, gint64 id, GError **error);
/* Takes an ended job off the queue. */
gboolean store_settle_job(Store *store, gint64 id, GError **error);

/* Cancels the measurements of a branch's earlier tips that have not begun. */
gboolean store_cancel_waiting_tips(Store *store, gint64 branch, GError **error);
/* Cancels the tracking jobs of a project, and the bisections that they led to. */
gboolean store_cancel_own_jobs(Store *store, gint64 project, GError **error);
