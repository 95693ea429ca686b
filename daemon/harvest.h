/* Turns the report of a bisection on a tracked branch into changes and regressions. */
#pragma once

#include "model/job.h"
#include "repo/repo.h"
#include "store/store.h"

/* Call it once for each job that has ended, in a transaction. It passes over other kinds of job.
 * `repo` is NULL where it is gone.
 *
 * Each commit that made something worse becomes one regression, and people are told of it. A
 * regression that waited for this job takes the first culprit, keeps its range where the search
 * could not narrow it, and is withdrawn where the search refutes it. */
gboolean harvest_job(Store *store, Repo *repo, const Job *job, GError **error);
