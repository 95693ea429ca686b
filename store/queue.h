/* The daemon's queue: its jobs, from when they are accepted until it has acted on their end. */
#pragma once

#include "model/job.h"
#include "store/store.h"

/* Stores `job` as queued for the daemon, and sets its id: that of the same job, if one waits or
 * runs already. PB_ERROR_LIMIT where the queue is full. */
gboolean store_enqueue(Store *store, Job *job, GError **error);
/* Whether another job may wait; PB_ERROR_LIMIT if not. */
gboolean store_queue_has_room(Store *store, GError **error);

/* The job to turn to next, or 0: one that has ended and is not settled, else the most urgent. */
gboolean store_next_job(Store *store, gint64 *id, GError **error);
/* Whether the running job `id` has been cancelled, or must let a more urgent one go first. */
gboolean store_job_must_stop(Store *store, gint64 id, gboolean *stop, GError **error);
/* Ends a job that cannot even be started. */
gboolean store_fail_job(Store *store, gint64 id, const char *message, GError **error);
/* Shows an interrupted job as waiting again. */
gboolean store_requeue_job(Store *store, gint64 id, GError **error);
/* Takes an ended job off the queue. */
gboolean store_settle_job(Store *store, gint64 id, GError **error);

/* Cancels the measurements of a branch's earlier tips that have not begun. */
gboolean store_cancel_waiting_tips(Store *store, gint64 branch, GError **error);
