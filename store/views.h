/* What the API serves, read straight into the JSON that web/openapi.json describes. Nothing here
 * gives out a job's settings or a project's location, which can hold secrets.
 *
 * A list is {"NAME": [...], "next": the cursor of the next page, or null}. A single thing that is
 * not there is PB_ERROR_NOT_FOUND. Stored JSON is passed on unparsed: it can be dumped, not read.
 */
#pragma once

#include "model/commit.h"
#include "model/json.h"
#include "store/store.h"

/* Which part of a list to give. Members left zero do not narrow it, and a list ignores those that
 * its comment does not name. */
typedef struct {
    gint64 cursor;  /* what the page before gave as "next"; see `paged` */
    gboolean paged; /* `cursor` is set */
    gint64 limit;
    gint64 owner; /* the branch, job or series whose parts are listed */
    gint64 project, branch, series;
    gint64 from, to;    /* positions, both included; always set where a list takes them */
    const char *states; /* names, with commas between */
    const char *kinds;  /* likewise */
    const char *machine, *benchmark;
    const char *search; /* part of a benchmark's name, in any letter case */
    gboolean followed, unbuildable;
} Selection;

typedef json_object *View(Store *store, const Selection *selection, GError **error);

View view_projects;
View view_branches; /* project */
/* With its benchmarks and machines. */
json_object *view_branch(Store *store, gint64 id, GError **error);
View view_commits; /* owner, from, to, unbuildable; newest first */
/* The caller's. For opening the repository, not for serving. */
char *view_location(Store *store, gint64 project, GError **error);

View view_jobs; /* project, states, kinds; newest first */
/* As it is listed; if `whole`, with its progress and report. */
json_object *view_job(Store *store, gint64 id, gboolean whole, GError **error);
/* The project, and the base and the last commit of the change at `index` in a job's report. */
gboolean view_change_ends(Store *store, gint64 job, gint64 index, gint64 *project, CommitId ends[2],
                          GError **error);
View view_builds; /* owner */
/* Why a commit did not build in a job. */
json_object *view_build_log(Store *store, gint64 job, const char *commit, GError **error);

View view_regressions; /* project, branch, states; newest first */
/* With the series that show it. */
json_object *view_regression(Store *store, gint64 id, GError **error);

View view_series_list; /* branch, machine, benchmark, search, followed */
/* With its segments. */
json_object *view_series(Store *store, gint64 id, GError **error);
View view_points;  /* owner, from, to; in columns, and the newest page first */
View view_changes; /* series, branch, kinds; newest first */
