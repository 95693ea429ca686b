/* Jobs and their builds, and regressions. */
#include "store/views_rows.h"

#include "model/job.h"

#define JOB_COLUMNS                                                                                \
    "id, project, options ->> '$.branch' AS branch, kind, state, for_daemon AS \"daemon?\","       \
    " priority, nullif(older, '') AS older, nullif(newer, '') AS newer, error, seconds, created,"  \
    " updated, verdict, headline AS \"change{}\","                                                 \
    " iif(state = 'running', progress ->> '$.step', NULL) AS step,"                                \
    " iif(state = 'running', progress ->> '$.candidates', NULL) AS candidates,"                    \
    " iif(state = 'running', progress ->> '$.seconds_left', NULL) AS seconds_left"

#define REGRESSION_COLUMNS                                                                         \
    "id, project, branch, state, benchmark, ratio, older, newer, culprit, subject, author,"        \
    " changes AS \"changes{}\", job, fixed_by, note, created, updated"

/* A job whose process was killed is still stored as running. */
static void correct_state(json_object *job)
{
    if (g_str_equal(json_text(job, "state"), job_state_names[JOB_RUNNING]) &&
        !job_is_held(json_int(job, "id")))
        json_set_text(job, "state", job_state_names[JOB_INTERRUPTED]);
}

#define JOBS(index, condition)                                                                     \
    "SELECT " JOB_COLUMNS " FROM job WHERE id IN (SELECT id FROM job INDEXED BY " index            \
    " WHERE " condition " id < ?1 AND ?2 IN (0, project) AND (?3 ISNULL OR instr(?3, state))"      \
    " AND (?4 ISNULL OR instr(?4, kind)) ORDER BY id DESC LIMIT ?5 + 1) ORDER BY id DESC"

/* Nearly all jobs are done, so any other state narrows them most. */
static const char *jobs_sql(const Selection *selection)
{
    if (selection->states && !strstr(selection->states, job_state_names[JOB_DONE]))
        return JOBS("job_by_state", "state IN (SELECT value FROM"
                                    " json_each('[\"' || replace(?3, ',', '\",\"') || '\"]')) AND");
    return selection->project && !selection->kinds ? JOBS("job_by_project", "project = ?2 AND")
                                                   : JOBS("job_list", "");
}

json_object *view_jobs(Store *store, const Selection *selection, GError **error)
{
    g_autoptr(Query) query =
        query_new(store, jobs_sql(selection), "iissi", view_below(selection), selection->project,
                  selection->states, selection->kinds, selection->limit);
    json_object *page = view_page(query, "jobs", "id", selection->limit, error);
    json_object *jobs = json_get(page, "jobs");
    for (size_t i = 0; i < json_length(jobs); i++)
        correct_state(json_at(jobs, i));
    return page;
}

json_object *view_job(Store *store, gint64 id, gboolean whole, GError **error)
{
    g_autoptr(Query) query = query_new(store,
                                       "SELECT " JOB_COLUMNS ","
                                       " iif(?1, progress, NULL) AS \"progress{}\","
                                       " iif(?1, report, NULL) AS \"report{}\""
                                       " FROM job WHERE id = ?2",
                                       "ni", whole, id);
    json_object *job = view_row(query, "job", id, error);
    if (job)
        correct_state(job);
    return job;
}

gboolean view_change_ends(Store *store, gint64 job, gint64 index, gint64 *project, CommitId ends[2],
                          GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT project, report ->> printf('$.changes[%d].base', ?2),"
                  " report ->> printf('$.changes[%d].commits[#-1]', ?2)"
                  " FROM job WHERE id = ?1",
                  "ii", job, index);
    if (!query_next(query) || !query_text(query, 1) || !query_text(query, 2)) {
        view_missing(query, "such change in job", job, error);
        return FALSE;
    }
    *project = query_int(query, 0);
    ends[0] = commit_id_from(query_text(query, 1));
    ends[1] = commit_id_from(query_text(query, 2));
    return TRUE;
}

json_object *view_builds(Store *store, const Selection *selection, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT rowid AS id, revision AS \"commit\", offset, cached AS \"cached?\","
                  " seconds, failure FROM build WHERE job = ? AND +rowid > ? ORDER BY +rowid"
                  " LIMIT ? + 1",
                  "iii", selection->owner, view_above(selection), selection->limit);
    return view_page(query, "builds", "id", selection->limit, error);
}

json_object *view_build_log(Store *store, gint64 job, const char *commit, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT revision AS \"commit\", failure, log FROM build"
                  " WHERE job = ? AND revision = ? AND failure NOT NULL ORDER BY offset LIMIT 1",
                  "is", job, commit);
    return view_row(query, "failed build of that commit in job", job, error);
}

json_object *view_regressions(Store *store, const Selection *selection, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT " REGRESSION_COLUMNS " FROM regression"
                  " WHERE id < ?1 AND ?2 IN (0, project) AND (?3 ISNULL OR instr(?3, state))"
                  " AND (?4 IN (0, branch) OR EXISTS (SELECT 1 FROM change JOIN series"
                  " ON series.id = series WHERE regression = regression.id AND series.branch = ?4))"
                  " ORDER BY id DESC LIMIT ?5 + 1",
                  "iisii", view_below(selection), selection->project, selection->states,
                  selection->branch, selection->limit);
    return view_page(query, "regressions", "id", selection->limit, error);
}

json_object *view_regression(Store *store, gint64 id, GError **error)
{
    g_autoptr(Query) query = query_new(
        store,
        "SELECT " REGRESSION_COLUMNS ", (SELECT json_group_array(json_object('id', series.id,"
        " 'branch', series.branch, 'benchmark', series.benchmark, 'metric', metric,"
        " 'ratio', change.ratio, 'position', change.newer))"
        " FROM change JOIN series ON series.id = series WHERE regression = ?1) AS \"series{}\""
        " FROM regression WHERE id = ?1",
        "i", id);
    return view_row(query, "regression", id, error);
}
