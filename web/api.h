/* The API's handlers, which web/openapi.json describes. Each gives the JSON to answer with, or NULL
 * with `error`. */
#pragma once

#include "store/views.h"
#include "web/http.h"

typedef json_object *ApiHandler(Request *request, GError **error);

/* api_lists.c: reads the parameters that narrow and page a list. Its strings are the request's. */
gboolean api_selection(const Request *request, gint64 usual, gint64 most, Selection *selection,
                       GError **error);
ApiHandler api_projects, api_branches, api_branch, api_commits;
ApiHandler api_series_list, api_series, api_points, api_changes;
ApiHandler api_jobs, api_job, api_builds, api_regressions, api_regression;

/* api_jobs.c */
ApiHandler api_report, api_pairs, api_build_log, api_diff;

/* api_projects.c */
Repo *api_repo(Request *request, gint64 project, GError **error);
ApiHandler api_revision, api_import;

/* api_actions.c */
extern const char *const api_job_kinds[];
ApiHandler api_start_job, api_cancel_job, api_triage;
ApiHandler api_health, api_session, api_sign_out;
gboolean api_cluster(Request *request, GError **error); /* fills the reply itself */
