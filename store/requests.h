/* What people ask of the daemon. Each is committed at once, and wakes the daemon if one runs.
 *
 * Errors are for the caller to pass on: PB_ERROR_NOT_FOUND and PB_ERROR_INVALID for what was named,
 * PB_ERROR_LIMIT for a full queue, PB_ERROR_BUSY for a job in the wrong state. */
#pragma once

#include "model/job.h"
#include "store/store.h"

/* How many jobs may wait. */
#define QUEUE_LIMIT 1000

/* A job of higher priority interrupts one of lower, which carries on afterwards. */
enum {
    PRIORITY_HISTORY = -30,   /* filling in a range */
    PRIORITY_TIP = -20,       /* a new tip */
    PRIORITY_SUSPICION = -10, /* the daemon's own bisections */
    PRIORITY_PERSON = 0,      /* somebody waits for it */
};

typedef struct {
    gint64 project;
    const char *branch;    /* whose settings and workload to use; NULL for the default branch */
    const char *kind;      /* "bisect", "compare", "explain", or "track" to fill in older..newer */
    CommitId older, newer; /* resolved by the caller, in the project's repository */
    const char *const *benchmarks; /* as for config_select(); NULL for all */
    const char *metric;            /* NULL for each benchmark's own */
    int priority;
} JobRequest;

/* Queues a job and returns its id, or that of the same job if it waits or runs already. 0 on
 * failure. Its options hold "branch", the name. */
gint64 store_request_job(Store *store, const JobRequest *request, GError **error);
/* That job, not yet stored. */
Job *store_prepare_job(Store *store, const JobRequest *request, GError **error);
/* Cancels one of the daemon's jobs that has not ended; again is harmless. */
gboolean store_cancel_job(Store *store, gint64 job, GError **error);

/* Has the daemon fetch a watched project, and look for new commits. */
gboolean store_request_check(Store *store, gint64 project, GError **error);

/* Sets a regression's state to "open", "acknowledged", "ignored" or "fixed", and its note. Either
 * may be NULL to leave it as it is. */
gboolean store_triage(Store *store, gint64 regression, const char *state, const char *note,
                      GError **error);
