/* Runs a job in the terminal. */
#pragma once

#include "model/job.h"
#include "store/store.h"

/* Runs a stored job with live progress, until it ends or Ctrl-C interrupts it. `show` is called
 * each time that its report is published, unless it is NULL. */
gboolean foreground_run(Store *store, Job *job, void (*show)(const Job *job, void *data),
                        void *data, GError **error);
