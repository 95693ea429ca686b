/* Watched projects, their tracked branches, and each branch's line of first parents. */
#include "store/branches.h"

#include "model/error.h"
#include "store/jobs.h"
#include "store/query.h"
#include "store/queue.h"
#include "store/series.h"

json_object *store_watched_projects(Store *store, GError **error)
{
    g_autoptr(Query) query = query_new(
        store, "SELECT id, location, name, checks, problem FROM project WHERE watched ORDER BY id",
        "");
    return query_rows(query, error);
}

gboolean store_watch(Store *store, gint64 project, gboolean listed, GError **error)
{
    return store_run(store, error,
                     "UPDATE project SET watched = 1, listed = ?1 AND (listed OR NOT watched),"
                     " checks = checks + 1 WHERE id = ?2",
                     "ni", listed, project);
}

gboolean store_unwatch(Store *store, gint64 project, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    return transaction &&
           store_run(store, error,
                     "UPDATE project SET watched = 0, listed = 0, problem = NULL WHERE id = ?", "i",
                     project) &&
           store_cancel_own_jobs(store, project, error) && transaction_commit(transaction, error);
}

gboolean store_unwatch_listed(Store *store, GError **error)
{
    return store_run(store, error, "UPDATE project SET watched = 0, listed = 0 WHERE listed", "");
}

gboolean store_describe_project(Store *store, gint64 project, const char *name, const char *web_url,
                                GError **error)
{
    return store_run(store, error,
                     "UPDATE project SET name = ?1, web_url = ?2"
                     " WHERE id = ?3 AND (name, web_url) IS NOT (?1, ?2)",
                     "ssi", name, web_url, project);
}

gboolean store_finish_check(Store *store, gint64 project, gint64 checks, const char *problem,
                            GError **error)
{
    return store_run(store, error,
                     "UPDATE project SET checks = checks - ?1, problem = ?2"
                     " WHERE id = ?3 AND (?1 OR problem IS NOT ?2)",
                     "isi", checks, problem, project);
}

TrackedBranch *store_branch(Store *store, gint64 project, const char *name, GError **error)
{
    g_autoptr(Query) query = query_new(
        store,
        "SELECT branch.id, location, branch.name, is_default, deleted, tip, start, config,"
        " branch.problem, workload FROM branch JOIN project ON project.id = branch.project"
        " WHERE project = ?1 AND iif(?2 IS NULL, NOT deleted, branch.name = ?2)"
        " ORDER BY is_default DESC, branch.id LIMIT 1",
        "is", project, name);
    if (!query_next(query)) {
        if (query_check(query, error))
            g_set_error(error, PB_ERROR, PB_ERROR_NOT_FOUND,
                        "%s%s is tracked. List it under \"branches\" in " CONFIG_FILE
                        ", and run `perfbisect hook install`.",
                        name ? "No branch called " : "No branch", name ? name : "");
        return NULL;
    }
    const char *text = query_text(query, 7);
    Config *config = text ? config_restore(text, error) : NULL;
    if (text && !config)
        return NULL;
    TrackedBranch branch = {
        .id = query_int(query, 0),
        .project = project,
        .repository = g_strdup(query_text(query, 1)),
        .name = g_strdup(query_text(query, 2)),
        .is_default = query_int(query, 3) != 0,
        .deleted = query_int(query, 4) != 0,
        .tip = commit_id_from(query_text(query, 5)),
        .start = commit_id_from(query_text(query, 6)),
        .config = config,
        .problem = g_strdup(query_text(query, 8)),
        .workload = commit_id_from(query_text(query, 9)),
    };
    return g_memdup2(&branch, sizeof branch);
}

TrackedBranch *store_job_branch(Store *store, const Job *job, GError **error)
{
    gint64 project = store_project(store, job->repository, error);
    return project ? store_branch(store, project, json_text(job->options, "branch"), error) : NULL;
}

TrackedBranch *store_add_branch(Store *store, gint64 project, const char *name, GError **error)
{
    if (!store_run(store, error,
                   "INSERT INTO branch (project, name) VALUES (?, ?) ON CONFLICT DO NOTHING", "is",
                   project, name))
        return NULL;
    return store_branch(store, project, name, error);
}

gboolean store_save_branch(Store *store, const TrackedBranch *branch, GError **error)
{
    g_autoptr(json_object) config = branch->config ? config_to_json(branch->config) : NULL;
    return store_run(
        store, error,
        "UPDATE branch SET (is_default, deleted, tip, start, config, problem, workload)"
        " = (?1, ?2, ?3, ?4, ?5, ?6, ?7) WHERE id = ?8"
        " AND (is_default, deleted, tip, start, config, problem, workload)"
        " IS NOT (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        "nnsssssi", branch->is_default, branch->deleted, branch->tip.hex, branch->start.hex,
        json_dump(config), branch->problem, branch->workload.hex, branch->id);
}

void tracked_branch_free(TrackedBranch *branch)
{
    if (!branch)
        return;
    g_free(branch->repository);
    g_free(branch->name);
    config_free(branch->config);
    g_free(branch->problem);
    g_free(branch);
}

json_object *store_branches(Store *store, gint64 project, GError **error)
{
    g_autoptr(Query) query = query_new(
        store, "SELECT name, problem FROM branch WHERE project = ? AND NOT deleted ORDER BY id",
        "i", project);
    return query_rows(query, error);
}

Job *tracked_branch_job(const TrackedBranch *branch, const char *kind,
                        const char *const *benchmarks, GError **error)
{
    if (!branch->config) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID, "%s",
                    branch->problem ? branch->problem : "The branch has not been read yet.");
        return NULL;
    }
    g_autoptr(Job) job = job_new(branch->repository, kind, config_copy(branch->config));
    if (benchmarks && *benchmarks && !config_select(job->config, benchmarks, error))
        return NULL;
    json_set_text(job->options, "branch", branch->name);
    json_set_text(job->options, "workload", branch->workload.hex);
    return g_steal_pointer(&job);
}

gboolean store_position(Store *store, gint64 branch, const CommitId *commit, gint64 *position,
                        GError **error)
{
    return store_get(store, position, error,
                     "SELECT position FROM line WHERE branch = ? AND revision = ?", "is", branch,
                     commit->hex);
}

gboolean store_commit_at(Store *store, gint64 branch, gint64 position, CommitId *commit,
                         GError **error)
{
    g_autoptr(Query) query =
        query_new(store, "SELECT revision FROM line WHERE branch = ? AND position = ?", "ii",
                  branch, position);
    *commit = commit_id_from(query_next(query) ? query_text(query, 0) : NULL);
    return query_check(query, error);
}

gboolean store_extend_line(Store *store, gint64 branch, gint64 position, const LineCommit *commit,
                           GError **error)
{
    return store_run(store, error,
                     "INSERT INTO line (branch, position, revision, subject, author, time)"
                     " VALUES (?, ?, ?, substr(?, 1, 300), substr(?, 1, 100), ?)",
                     "iisssi", branch, position, commit->id.hex, commit->subject, commit->author,
                     commit->time);
}

gboolean store_cut_line(Store *store, gint64 branch, gint64 position, GError **error)
{
    gint64 last;
    return store_get(store, &last, error, "SELECT max(position) FROM line WHERE branch = ?", "i",
                     branch) &&
           (last <= position ||
            (store_cut_series(store, branch, position, error) &&
             store_run(store, error, "DELETE FROM line WHERE branch = ? AND position > ?", "ii",
                       branch, position)));
}

gboolean store_set_build_failure(Store *store, gint64 branch, const CommitId *commit,
                                 const char *failure, GError **error)
{
    gint64 changed;
    return store_get(store, &changed, error,
                     "UPDATE line SET failure = ?1 WHERE branch = ?2 AND revision = ?3"
                     " AND failure IS NOT ?1 RETURNING 1",
                     "sis", failure, branch, commit->hex) &&
           (!changed ||
            store_run(store, error, "UPDATE series SET version = version + 1 WHERE branch = ?", "i",
                      branch));
}
