/* Watched projects, their tracked branches, and each branch's line of first parents. */
#pragma once

#include "model/job.h"
#include "store/store.h"

/* The watched projects, as objects with id, location, name, checks and problem. */
json_object *store_watched_projects(Store *store, GError **error);
/* Has the daemon watch a project, and look at it now. `listed` says that daemon.yml names it. */
gboolean store_watch(Store *store, gint64 project, gboolean listed, GError **error);
/* Also cancels its tracking jobs. */
gboolean store_unwatch(Store *store, gint64 project, GError **error);
/* Stops watching those that only daemon.yml has named. */
gboolean store_unwatch_listed(Store *store, GError **error);
/* `web_url` may be NULL. */
gboolean store_describe_project(Store *store, gint64 project, const char *name, const char *web_url,
                                GError **error);
/* Ends a look at a project, which answered that many requests. `problem` is NULL if it went well.
 */
gboolean store_finish_check(Store *store, gint64 project, gint64 checks, const char *problem,
                            GError **error);

typedef struct {
    gint64 id, project;
    char *repository; /* its location */
    char *name;
    gboolean is_default;
    gboolean deleted;
    CommitId tip;
    CommitId start;    /* what the first measurement is compared with */
    Config *config;    /* NULL where there is none that can be used, and then: */
    char *problem;     /* why not */
    CommitId workload; /* where the config came from; empty for the working tree */
} TrackedBranch;

/* A NULL `name` gives the default branch or, if that is not tracked, another. PB_ERROR_NOT_FOUND
 * where it has never been tracked. */
TrackedBranch *store_branch(Store *store, gint64 project, const char *name, GError **error);
/* The one that a job's "branch" option names. */
TrackedBranch *store_job_branch(Store *store, const Job *job, GError **error);
/* Adds a branch, if it is new, and returns it. */
TrackedBranch *store_add_branch(Store *store, gint64 project, const char *name, GError **error);
gboolean store_save_branch(Store *store, const TrackedBranch *branch, GError **error);
void tracked_branch_free(TrackedBranch *branch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrackedBranch, tracked_branch_free)
/* The branches that are not deleted, as objects with name and problem. */
json_object *store_branches(Store *store, gint64 project, GError **error);

/* A job with the branch's config, narrowed to `benchmarks` unless that is NULL. Its options name
 * the "branch", and the commit from which to copy the "workload" when it first runs. */
Job *tracked_branch_job(const TrackedBranch *branch, const char *kind,
                        const char *const *benchmarks, GError **error);

/* Positions start at 1. Sets 0 where the commit is not on the line. */
gboolean store_position(Store *store, gint64 branch, const CommitId *commit, gint64 *position,
                        GError **error);
/* Sets an empty id where the line has no such position. */
gboolean store_commit_at(Store *store, gint64 branch, gint64 position, CommitId *commit,
                         GError **error);

typedef struct {
    CommitId id;
    const char *subject, *author;
    gint64 time;
} LineCommit;

gboolean store_extend_line(Store *store, gint64 branch, gint64 position, const LineCommit *commit,
                           GError **error);
/* Removes the commits after `position`, and cuts the series there. */
gboolean store_cut_line(Store *store, gint64 branch, gint64 position, GError **error);
/* Notes why a commit does not build; NULL if it does. */
gboolean store_set_build_failure(Store *store, gint64 branch, const CommitId *commit,
                                 const char *failure, GError **error);
