/* Jobs, and the marks on them. */
#include "store/jobs.h"

#include "model/error.h"
#include "store/query.h"

gboolean store_find_project(Store *store, const char *location, gint64 *id, GError **error)
{
    return store_get(store, id, error, "SELECT id FROM project WHERE location = ?", "s", location);
}

gint64 store_project(Store *store, const char *location, GError **error)
{
    /* Looking first spares the write lock. */
    gint64 id;
    if (store_find_project(store, location, &id, error) && !id &&
        store_run(store, error, "INSERT OR IGNORE INTO project (location) VALUES (?)", "s",
                  location))
        store_find_project(store, location, &id, error);
    return id;
}

gboolean store_add_job(Store *store, Job *job, GError **error)
{
    gint64 project = store_project(store, job->repository, error);
    g_autoptr(json_object) config = config_to_json(job->config);
    return project &&
           store_get(store, &job->id, error,
                     "INSERT INTO job (project, kind, state, for_daemon, priority, older, newer,"
                     " config, options, snapshot, seed)"
                     " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                     "issnnsssssi", project, job->kind, job_state_names[job->state],
                     job->for_daemon, job->priority, job->older.hex, job->newer.hex,
                     json_dump(config), json_dump(job->options), job->snapshot, (gint64)job->seed);
}

Job *store_job(Store *store, gint64 id, GError **error)
{
    g_autoptr(Query) query = query_new(
        store,
        "SELECT location, kind, config, state, for_daemon, priority, older, newer, options,"
        " snapshot, seed, progress, report, error, seconds, created, updated"
        " FROM job JOIN project ON project.id = job.project WHERE job.id = ?",
        "i", id);
    if (!query_next(query)) {
        if (query_check(query, error))
            g_set_error(error, PB_ERROR, PB_ERROR_NOT_FOUND,
                        "There is no job %" G_GINT64_FORMAT ".", id);
        return NULL;
    }
    const char *text = query_text(query, 2);
    Config *config = config_restore(text, error);
    if (!config)
        return NULL;
    Job job = {
        .id = id,
        .repository = g_strdup(query_text(query, 0)),
        .kind = g_strdup(query_text(query, 1)),
        .config = config,
        .state = query_enum(query, 3, job_state_names),
        .for_daemon = query_int(query, 4) != 0,
        .priority = (int)query_int(query, 5),
        .older = commit_id_from(query_text(query, 6)),
        .newer = commit_id_from(query_text(query, 7)),
        .options = query_json(query, 8),
        .snapshot = g_strdup(query_text(query, 9)),
        .seed = (guint32)query_int(query, 10),
        .progress = query_json(query, 11),
        .report = query_json(query, 12),
        .error = g_strdup(query_text(query, 13)),
        .seconds = query_double(query, 14),
        .created = query_int(query, 15),
        .updated = query_int(query, 16),
    };
    return g_memdup2(&job, sizeof job);
}

gboolean store_save_job(Store *store, const Job *job, GError **error)
{
    g_autoptr(json_object) config = config_to_json(job->config);
    return store_run(store, error,
                     "UPDATE job SET state = ?, for_daemon = ?, older = ?, newer = ?, config = ?,"
                     " options = ?, progress = ?, report = ?, error = ?, seconds = ?,"
                     " settled = settled AND state = ?1, updated = unixepoch() WHERE id = ?",
                     "snsssssssdi", job_state_names[job->state], job->for_daemon, job->older.hex,
                     job->newer.hex, json_dump(config), json_dump(job->options),
                     json_dump(job->progress), json_dump(job->report), job->error, job->seconds,
                     job->id);
}

gboolean store_save_progress(Store *store, const Job *job, GError **error)
{
    return store_run(store, error,
                     "UPDATE job SET progress = ?, report = ?, seconds = ?, updated = unixepoch()"
                     " WHERE id = ?",
                     "ssdi", json_dump(job->progress), json_dump(job->report), job->seconds,
                     job->id);
}

gboolean store_current_job(Store *store, const char *repository, gint64 *id, GError **error)
{
    return store_get(store, id, error, "SELECT current_job FROM project WHERE location = ?", "s",
                     repository);
}

gboolean store_set_current_job(Store *store, const char *repository, gint64 id, GError **error)
{
    return store_run(store, error,
                     "UPDATE project SET current_job = nullif(?, 0) WHERE location = ?", "is", id,
                     repository);
}

gboolean store_add_mark(Store *store, gint64 job, const CommitId *commit, const char *kind,
                        GError **error)
{
    return store_run(store, error, "REPLACE INTO mark (job, revision, kind) VALUES (?, ?, ?)",
                     "iss", job, commit->hex, kind);
}

GArray *store_marks(Store *store, gint64 job, GError **error)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    g_autoptr(Query) query =
        query_new(store, "SELECT revision, kind FROM mark WHERE job = ? ORDER BY id", "i", job);
    while (query_next(query)) {
        Mark mark = {.commit = commit_id_from(query_text(query, 0))};
        g_strlcpy(mark.kind, query_text(query, 1), sizeof mark.kind);
        g_array_append_val(marks, mark);
    }
    return query_check(query, error) ? g_steal_pointer(&marks) : NULL;
}
