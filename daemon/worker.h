/* Runs the queue's jobs, one at a time, and acts on their results. */
#pragma once

#include "daemon/chore.h"
#include "model/operator.h"

typedef struct Worker Worker;

/* `settings` is borrowed. */
Worker *worker_new(const Operator *settings);
void worker_free(Worker *worker);

/* Its data is the Worker. */
ChoreStep worker_step;

/* From another thread: interrupts the running job if it was cancelled, if a more urgent one waits,
 * or if `store` is NULL. */
void worker_supervise(Worker *worker, Store *store);
