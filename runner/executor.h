/* Where a runner's builds and runs happen: on this machine, or on the nodes of a Slurm cluster. */
#pragma once

#include "runner/runner.h"

/* What must run on one machine, with nothing else: a pair, or a single run where builds[1] is NULL.
 */
typedef struct {
    PairRequest pair;
    gboolean pin;            /* keep the runs to one core */
    const char *const *used; /* files that the runs are known to use; may be NULL */
    gboolean watch;          /* a first run: set `files` and `parallel` */
    const char *command;     /* run this in place of the benchmark, and set `text` */

    GStrv files;
    gboolean parallel;
    char *text;
} Task;

typedef struct {
    /* Makes the build under `key`, unless the cache has it. Sets `*made` if it did. */
    Build *(*build)(Runner *runner, const BuildRequest *request, const char *key,
                    GCancellable *cancellable, gboolean *made, GError **error);
    /* Runs the tasks, at once as far as there are machines. Sinks are called on this thread. */
    gboolean (*run)(Runner *runner, Task *tasks, guint count, GError **error);
} Executor;

Build *local_build(Runner *runner, const BuildRequest *request, const char *key,
                   GCancellable *cancellable, gboolean *made, GError **error);
gboolean local_run(Runner *runner, Task *tasks, guint count, GError **error);
