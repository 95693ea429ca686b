/* What the files that implement runner.h share. */
#pragma once

#include "runner/executor.h"
#include "runner/process.h"
#include "runner/toolchain.h"

struct Runner {
    Repo *repo;
    const Config *config;
    const char *snapshot;
    const Sandbox *sandbox;
    GCancellable *cancellable;

    const Executor *executor;
    struct Farm *farm; /* where the executor is Slurm */
    guint machines;
    char *machine;
    Toolchain *toolchain;
    char *recipe;   /* all that a build depends on, but for its request */
    char *inputs;   /* a hash of the suite and the patch */
    char *compiled; /* the compile cache's folder */
    double builds_limit, compiled_limit;

    GMutex mutex;          /* for the next three */
    GHashTable *building;  /* the keys of the builds that are under way */
    GHashTable *made;      /* the keys of the builds that we made */
    GPtrArray *prefetches; /* see prefetch.c */

    GHashTable *warm_ups; /* a GPtrArray for each benchmark's name: see warm_up.c */
};

/* Runs `launch` in the checkout of `build`, confined as the job is. It may write there, and in
 * `writable` (or NULL). */
Process *runner_launch(Runner *runner, const Build *build, Launch launch,
                       const char *const *writable, GError **error);
GStrv runner_environment(const Runner *runner, const Build *build);

/* runner_build(), which `cancellable` ends. */
Build *builder_get(Runner *runner, const BuildRequest *request, GCancellable *cancellable,
                   GError **error);

/* One run here, while the machine's lock is held. `cpu` may be NULL. */
Sample *measure_run(Runner *runner, const Build *build, Task *task, const int *cpu, GError **error);
/* Likewise for the task's `command`. */
gboolean measure_capture(Runner *runner, Task *task, GError **error);

/* A run that is watched: all of a footprint but its identity. */
Footprint *measure_first_run(Runner *runner, const Build *build, const Benchmark *benchmark,
                             double cut_after, GError **error);

/* The files that `benchmark` used in a warm-up at that commit, or NULL. */
const char *const *warm_up_files(const Runner *runner, const CommitId *commit,
                                 const Benchmark *benchmark);
/* Whether a warm-up showed that `benchmark` keeps to one core at that commit. */
gboolean warm_up_was_serial(const Runner *runner, const CommitId *commit,
                            const Benchmark *benchmark);
