/* Revisions in, samples out. A Runner builds and measures for one job.
 *
 * Builds may be asked for from several threads at once. Once the job's cancellable fires, every
 * call ends its processes and fails with PB_ERROR_INTERRUPTED. */
#pragma once

#include "model/config.h"
#include "model/sample.h"
#include "model/slurm.h"
#include "repo/repo.h"
#include "runner/build.h"
#include "runner/footprint.h"
#include "runner/sandbox.h"

#include <gio/gio.h>

typedef struct Runner Runner;

/* Where commands run. Zeroed, that is on this machine and unconfined. */
typedef struct {
    const Sandbox *sandbox;
    const Slurm *slurm;
} Site;

/* All are borrowed, and must outlive the runner. */
typedef struct {
    Repo *repo;
    const Config *config;
    const char *snapshot; /* the job's copy of the workload: see runner/workload.h */
    Site site;
    GCancellable *cancellable;
} RunnerOptions;

Runner *runner_open(const RunnerOptions *options, GError **error);
/* Ends the builds that still run in the background. */
void runner_close(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_close)

/* The kind of machine that measures, and how many of them can work at once. */
const char *runner_machine(const Runner *runner);
guint runner_machines(const Runner *runner);
/* Short hashes of the compilers that builds find, and of all that defines a benchmark's work. */
const char *runner_toolchain(const Runner *runner);
char *runner_definition(const Runner *runner, const Benchmark *benchmark);

/* Returns the finished build, from the cache where possible. A commit that does not compile gives
 * a build with `ok` unset, not an error. */
Build *runner_build(Runner *runner, const BuildRequest *request, GError **error);
/* Returns the build if the cache has it, else NULL. */
Build *runner_find_build(Runner *runner, const BuildRequest *request);
/* Starts a build in the background. A later runner_build of the same request waits for it. */
void runner_prefetch(Runner *runner, const BuildRequest *request);
/* Ends the background builds, and waits until they are gone. */
void runner_stop_prefetching(Runner *runner);

/* Runs the benchmark once, unrecorded, to warm the caches and to see what it uses. Returns that,
 * owned by the runner. Later calls for the same build and benchmark cost nothing, and neither does
 * a build that is the same program as one that has run. `cut_after` is as in RunOptions. */
const Footprint *runner_warm_up(Runner *runner, const Build *build, const Benchmark *benchmark,
                                double cut_after, GError **error);
/* The latest warm-up of that build, or NULL. */
const Footprint *runner_footprint(const Runner *runner, const Build *build,
                                  const Benchmark *benchmark);
/* Whether `moved`, which is `build` at another offset, really differs in what `benchmark` runs.
 * `build` must be warm. */
gboolean runner_offset_works(const Runner *runner, const Build *build, const Build *moved,
                             const Benchmark *benchmark);

typedef struct {
    double cut_after;          /* seconds after which the run is cut short; 0 for never */
    const char *const *events; /* counters to read, besides the job's own */
    const char *const *tool;   /* a program and its arguments, to which the command is appended */
    const char *scratch;       /* a folder that the tool may write, also in the sandbox */
} RunOptions;

/* Runs the benchmark once. One that fails gives a sample that says so, not an error. */
Sample *runner_run(Runner *runner, const Build *build, const Benchmark *benchmark,
                   const RunOptions *options, GError **error);

/* Takes over a sample as soon as it is taken. `side` is its index in the pair's builds. */
typedef gboolean SampleSink(int side, Sample *sample, void *data, GError **error);

typedef struct {
    const Build *builds[2];
    int first; /* the side that runs first */
    const Benchmark *benchmark;
    RunOptions options;
    SampleSink *sink;
    void *data;
} PairRequest;

/* Runs each pair back to back on one machine, while nothing else measures there. Different pairs
 * run at once where there are several machines. */
gboolean runner_run_pairs(Runner *runner, const PairRequest *pairs, guint count, GError **error);

/* Runs another command as the benchmark would run, and returns its standard output. It is an error
 * if the command fails. */
char *runner_capture(Runner *runner, const Build *build, const Benchmark *benchmark,
                     const char *command, GError **error);
