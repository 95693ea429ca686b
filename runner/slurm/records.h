/* What is sent to a node and what comes back, each as one line of JSON.
 *
 * A request has the runner's settings, the "hardware" and "toolchain" that the node must have, and
 * a "build" or a "task". A result has the node's name and kind, and either "unfit", an "error", or
 * what came of the work. */
#pragma once

#include "runner/executor.h"

/* Sets a result off from whatever else Slurm or the node prints. */
#define RESULT_PREFIX "perfbisect-result "

json_object *record_build_request(const BuildRequest *request, const char *key);
json_object *record_task(const Task *task);

/* Hands the samples of a result to the sink of `task`, and sets its other outcomes. */
gboolean record_finish_task(Task *task, json_object *result, GError **error);
