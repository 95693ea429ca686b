/* Runs jobs, for the command line and the daemon alike. */
#pragma once

#include "daemon/session.h"

/* Does a job's work, and ends by publishing its report. */
typedef gboolean Driver(Session *session, GError **error);

/* Copies the job's workload, from the user's working tree where `from` is NULL and else from that
 * commit, and stores the job. */
gboolean jobs_add(Store *store, Repo *repo, Job *job, const CommitId *from, GError **error);

/* The first half of that, for a job that was stored before its ends were known. */
gboolean jobs_copy_workload(Repo *repo, const Job *job, const CommitId *from, GError **error);

/* Runs or resumes a stored job under its lock, and stores how it ended: done, failed, or, once
 * `cancellable` fires, interrupted. `site` is NULL to run here, unconfined. */
gboolean jobs_run(Store *store, Job *job, const Site *site, const Observer *observer,
                  GCancellable *cancellable, GError **error);
