/* Jobs, and the marks on them. */
#pragma once

#include "model/job.h"
#include "store/store.h"

/* Sets 0 where there is none. */
gboolean store_find_project(Store *store, const char *location, gint64 *id, GError **error);
/* The id of the project at `location`, which is added if it is new; 0 on failure. */
gint64 store_project(Store *store, const char *location, GError **error);

/* Stores a new job, and sets its id. */
gboolean store_add_job(Store *store, Job *job, GError **error);
/* PB_ERROR_NOT_FOUND where there is none. */
Job *store_job(Store *store, gint64 id, GError **error);
/* Writes all that can change in a job. */
gboolean store_save_job(Store *store, const Job *job, GError **error);
/* Writes only its progress, report and seconds, and so undoes nobody's change of its state. */
gboolean store_save_progress(Store *store, const Job *job, GError **error);

/* The job that `status` and `resume` act on in a repository; 0 for none. */
gboolean store_current_job(Store *store, const char *repository, gint64 *id, GError **error);
gboolean store_set_current_job(Store *store, const char *repository, gint64 id, GError **error);

/* A later mark on a revision replaces an earlier one. */
gboolean store_add_mark(Store *store, gint64 job, const CommitId *commit, const char *kind,
                        GError **error);
/* Of Mark, oldest first. */
GArray *store_marks(Store *store, gint64 job, GError **error);
