/* What `compare` and `explain` share: a job on two revisions, run in the terminal. */
#pragma once

#include "cli/arguments.h"
#include "model/job.h"

/* Stores and runs `job`, whose ends are set, and prints its report as `arguments` and `markdown`
 * ask: the results as soon as they are known, and the explanations after them. */
gboolean comparison_run(const Arguments *arguments, Job *job, gboolean markdown, GError **error);

/* A job of `kind` from the first operand to the second. Where one is left out, it is the working
 * tree. */
Job *comparison_job(const Arguments *arguments, const char *kind, GError **error);

/* The exit status for a finished job's report. Only a `gate` fails on a regression. */
int comparison_status(json_object *report, gboolean gate);
