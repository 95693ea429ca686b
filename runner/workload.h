/* A job's own copy of its workload, so that every revision runs the same one.
 *
 * A snapshot is a folder with up to three parts:
 *   inputs/  the suite, and untracked files that the build command names: in place before a build
 *   files/   untracked files that a benchmark names: in place before a run
 *   patch    applied to every revision */
#pragma once

#include "model/config.h"
#include "repo/repo.h"
#include "runner/build.h"

/* The folder of the snapshot called `name`. */
char *workload_folder(const char *name);

/* Fills `snapshot` from the user's working tree. `ends` are the job's two commits. */
gboolean workload_from_work_tree(const char *snapshot, Repo *repo, const Config *config,
                                 const CommitId ends[2], GError **error);
/* Fills `snapshot` with the suite and the patch as they are in `commit`. */
gboolean workload_from_commit(const char *snapshot, Repo *repo, const Config *config,
                              const CommitId *commit, GError **error);

/* A hash of inputs/ and the patch. */
char *workload_hash(const char *snapshot);

/* The suite's path inside a checkout; NULL where there is none. */
char *workload_suite_path(const Config *config);

/* Forgets those of files/ that `build` made itself: they were the user's own build of them. */
void workload_drop_products(const char *snapshot, const Build *build);

/* Puts inputs/ into a fresh checkout, and applies the patch: PB_ERROR_INVALID if it does not fit.
 */
gboolean workload_prepare(const char *snapshot, const Config *config, const char *root,
                          GError **error);
/* Puts files/ into a finished build, in place of another job's. */
gboolean workload_install(const char *snapshot, const Build *build, GError **error);
/* Whether `path`, in a checkout, comes from the snapshot. */
gboolean workload_holds(const char *snapshot, const char *path);

/* The relative paths that a benchmark may name: the words of its commands, and its input. */
GStrv workload_benchmark_words(const Benchmark *benchmark);
