/* What the subcommands that act on a repository's current bisection share. */
#pragma once

#include "cli/arguments.h"
#include "model/job.h"
#include "store/store.h"

/* A new bisection with the settings of `arguments`, whose config it takes over. */
Job *bisection_new(Arguments *arguments);
/* Stores it, as the repository's current one. */
gboolean bisection_add(Store *store, Job *job, GError **error);

/* The job named by --job, or else the current one: PB_ERROR_NOT_FOUND where there is none. */
Job *bisection_find(Store *store, Repo *repo, gint64 id, GError **error);
#define BISECTION_JOB_OPTION(id)                                                                   \
    {                                                                                              \
        "job", 0, 0, G_OPTION_ARG_INT64, id, "Act on this job, not the current one", "ID"          \
    }

/* Runs it here, prints its report, and returns the exit status. */
int bisection_run(Store *store, Job *job, gboolean json, GError **error);
/* Prints its report, and returns the exit status. */
int bisection_print(const Job *job, gboolean json, gboolean verdict_shown);
/* Its report, or while there is none, one in the same form; with its "state" either way. */
json_object *bisection_describe(const Job *job);
/* The exit status for a finished job's report. */
int bisection_status(const Job *job);
