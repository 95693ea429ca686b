/* The drivers of the kinds of job. */
#pragma once

#include "daemon/jobs.h"

/* Options: "explain". */
Driver bisect_run;
Driver compare_run, explain_run;
Driver track_run;

/* Adds "findings" and "explanation" to each change of the job's published report, and publishes it
 * again. A change names its "benchmark", its "commits" and the "base" that the last of them was
 * measured against; its "source" is the configured benchmark that gave it. */
gboolean explain_changes(Session *session, GError **error);
