/* The changes in series, and the regressions that slowdowns are gathered into. */
#include "store/regressions.h"

#include "model/error.h"
#include "store/query.h"

gboolean store_add_change(Store *store, const Change *change, GError **error)
{
    return store_run(store, error,
                     "DELETE FROM change WHERE series = ?1 AND kind = ?2 AND (newer = ?4"
                     " OR ?5 AND NOT bisected AND older <= ?3 AND newer > ?4"
                     " AND coalesce(regression, ?6) = ?6)",
                     "isiini", change->series, change->kind, change->older, change->newer,
                     change->bisected, change->regression) &&
           store_run(store, error,
                     "INSERT INTO change (series, older, newer, kind, ratio, job, regression,"
                     " bisected, fixed) VALUES (?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0), ?, ?)",
                     "iiisdiinn", change->series, change->older, change->newer, change->kind,
                     change->ratio, change->job, change->regression, change->bisected,
                     change->fixed);
}

gboolean store_change_is_known(Store *store, const Change *change, gboolean *known, GError **error)
{
    gint64 count;
    gboolean ok = store_get(store, &count, error,
                            "SELECT count(*) FROM change WHERE series = ? AND newer > ?"
                            " AND older < ? AND (kind != 'layout' OR bisected)",
                            "iii", change->series, change->older, change->newer);
    *known = count > 0;
    return ok;
}

gboolean store_retire_changes(Store *store, gint64 job, GError **error)
{
    /* A suspicion's range stays on record, or the same points would raise it again. */
    return store_run(store, error,
                     "DELETE FROM change WHERE job = ?1 AND NOT bisected AND kind = 'slower'"
                     " AND series IN (SELECT series FROM change WHERE job = ?1 AND bisected)",
                     "i", job) &&
           store_run(store, error,
                     "UPDATE change SET kind = 'dismissed' WHERE job = ? AND kind = 'suspected'",
                     "i", job);
}

gboolean store_dismiss_changes(Store *store, gint64 job, const char *benchmark, GError **error)
{
    return store_run(store, error,
                     "UPDATE change SET kind = 'dismissed', regression = NULL"
                     " WHERE job = ?1 AND NOT bisected AND (?2 IS NULL"
                     " OR ?2 = (SELECT benchmark FROM series WHERE id = change.series))",
                     "is", job, benchmark);
}

json_object *store_matching_series(Store *store, gint64 branch, const char *benchmark,
                                   const char *metric, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT id, imported FROM series WHERE branch = ? AND benchmark = ? AND followed"
                  " AND metric = ? ORDER BY imported",
                  "iss", branch, benchmark, metric);
    return query_rows(query, error);
}

json_object *store_standing_slowdowns(Store *store, gint64 branch, gint64 tip, GError **error)
{
    g_autoptr(Query) query = query_new(
        store,
        "SELECT change.id, series.id AS series, benchmark, source, ratio, older, newer,"
        " EXISTS (SELECT 1 FROM change AS later WHERE later.series = series.id"
        "  AND later.newer = ?2 AND later.kind = 'faster') AS just_faster"
        " FROM series JOIN change ON change.series = series.id"
        " WHERE series.branch = ?1 AND regression IS NOT NULL AND NOT fixed AND newer < ?2",
        "ii", branch, tip);
    return query_rows(query, error);
}

gboolean store_fix_change(Store *store, gint64 change, GError **error)
{
    return store_run(store, error, "UPDATE change SET fixed = 1 WHERE id = ?", "i", change);
}

gboolean store_save_regression(Store *store, Regression *regression, GError **error)
{
    return store_get(
        store, &regression->id, error,
        "INSERT INTO regression (id, project, branch, benchmark, ratio, older, newer, culprit,"
        " subject, author, changes, job) VALUES (nullif(?1, 0),"
        " (SELECT project FROM branch WHERE id = ?2), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"
        " ON CONFLICT DO UPDATE SET (benchmark, ratio, older, newer, culprit, subject, author,"
        " changes, job) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11), updated = unixepoch(),"
        " state = iif(state = 'fixed', 'open', state), fixed_by = NULL RETURNING id",
        "iisdssssssi", regression->id, regression->branch, regression->benchmark, regression->ratio,
        regression->older.hex, regression->newer.hex,
        regression->named ? regression->newer.hex : NULL, regression->subject, regression->author,
        json_dump(regression->changes), regression->job);
}

gboolean store_regression_by_culprit(Store *store, gint64 project, const CommitId *culprit,
                                     gint64 *id, GError **error)
{
    return store_get(store, id, error,
                     "SELECT id FROM regression WHERE culprit = ? AND +project = ?", "si",
                     culprit->hex, project);
}

gboolean store_regression_awaiting(Store *store, gint64 job, gint64 *id, GError **error)
{
    return store_get(store, id, error,
                     "SELECT id FROM regression WHERE job = ? AND culprit IS NULL", "i", job);
}

gboolean store_regression_around(Store *store, const Change *change, gint64 *id, GError **error)
{
    return store_get(store, id, error,
                     "SELECT regression FROM change JOIN regression ON regression.id = regression"
                     " WHERE series = ? AND change.older <= ? AND change.newer >= ?"
                     " AND NOT bisected AND NOT fixed AND culprit IS NULL",
                     "iii", change->series, change->older, change->newer);
}

json_object *store_regression(Store *store, gint64 id, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT regression.id, project.name AS project, web_url, branch.name AS branch,"
                  " state, benchmark, ratio, older, newer, culprit, subject, author, changes,"
                  " fixed_by FROM regression JOIN project ON project.id = regression.project"
                  " JOIN branch ON branch.id = regression.branch WHERE regression.id = ?",
                  "i", id);
    g_autoptr(json_object) rows = query_rows(query, error);
    if (!json_length(rows)) {
        if (rows)
            g_set_error(error, PB_ERROR, PB_ERROR_NOT_FOUND,
                        "There is no regression %" G_GINT64_FORMAT ".", id);
        return NULL;
    }
    json_object *row = json_object_get(json_at(rows, 0));
    const char *changes = json_text(row, "changes");
    json_object_object_add(row, "changes", json_tokener_parse(changes ? changes : "[]"));
    return row;
}

gboolean store_remove_regression(Store *store, gint64 id, GError **error)
{
    return store_run(store, error, "DELETE FROM regression WHERE id = ?", "i", id);
}

gboolean store_announce_regression(Store *store, gint64 id, GError **error)
{
    gint64 due;
    return store_get(store, &due, error,
                     "UPDATE regression SET announced = 1 WHERE id = ? AND NOT announced"
                     " AND state IN ('open', 'acknowledged') RETURNING 1",
                     "i", id) &&
           (!due || store_run(store, error,
                              "INSERT INTO notification (regression, event)"
                              " VALUES (?, 'regression')",
                              "i", id));
}

#define GONE                                                                                       \
    " WHERE project = ?1 AND state != 'fixed' AND NOT EXISTS (SELECT 1 FROM change"                \
    " JOIN series ON series.id = change.series JOIN branch ON branch.id = series.branch"           \
    " WHERE change.regression = regression.id AND NOT fixed AND NOT deleted)"

gboolean store_close_regressions(Store *store, gint64 project, const CommitId *tip, GError **error)
{
    return store_run(store, error,
                     "INSERT INTO notification (regression, event)"
                     " SELECT id, 'fixed' FROM regression" GONE " AND announced",
                     "i", project) &&
           store_run(store, error,
                     "UPDATE regression SET state = 'fixed', fixed_by = nullif(?2, ''),"
                     " announced = 0, updated = unixepoch()" GONE,
                     "is", project, tip->hex);
}
