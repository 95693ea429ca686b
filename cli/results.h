/* The results of `compare` and `explain`, for people. */
#pragma once

#include "model/job.h"

/* The table, or the grids of --vary, and the conclusion. Markdown has the report's notes too. */
void results_print(const Job *job, gboolean markdown);

/* Whether an entry of "results" is a confirmed slowdown that is not placement. */
gboolean results_is_regression(json_object *result);
/* The "interval" of a result or a counter, as in "-1.2% to +0.4%". The caller frees it. */
char *results_interval(json_object *result);
