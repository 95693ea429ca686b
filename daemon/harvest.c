/* Turns the report of a bisection on a tracked branch into changes and regressions. */
#include "daemon/harvest.h"

#include "daemon/suspicions.h"
#include "model/error.h"
#include "store/branches.h"
#include "store/regressions.h"
#include "store/series.h"

#include <math.h>

typedef struct {
    Store *store;
    const Job *job;
    const TrackedBranch *branch;
    Repo *repo;
    gint64 older, newer; /* the positions of the job's ends; 0 where they are not on the line */
    gint64 waiting;      /* the regression that waits for this job, until a finding takes it */
    gboolean expected;   /* there was one, and it has not been fixed meanwhile */
    GArray *found;       /* the ids of the regressions to announce */
} Harvest;

/* A step, or a range that drifts. */
typedef struct {
    json_object *entry;
    CommitId older, newer;
    gboolean step;
} Finding;

/* The position at which the branch got `commit`, which may be by a merge; 0 where it has not. */
static gboolean locate(const Harvest *harvest, const CommitId *commit, gint64 *position,
                       GError **error)
{
    if (!store_position(harvest->store, harvest->branch->id, commit, position, error))
        return FALSE;
    if (*position || !repo_is_ancestor(harvest->repo, commit, &harvest->branch->tip))
        return TRUE;
    gint64 low = harvest->older, high = harvest->newer;
    if (!high &&
        !store_position(harvest->store, harvest->branch->id, &harvest->branch->tip, &high, error))
        return FALSE;
    while (high - low > 1) {
        gint64 middle = low + (high - low) / 2;
        CommitId probe;
        if (!store_commit_at(harvest->store, harvest->branch->id, middle, &probe, error))
            return FALSE;
        *(repo_is_ancestor(harvest->repo, commit, &probe) ? &high : &low) = middle;
    }
    *position = high;
    return TRUE;
}

/* The changes of a regression: those of `before` and `entry`, one for each benchmark, largest
 * first. */
static json_object *merge_changes(json_object *before, json_object *entry)
{
    json_object *copy = NULL;
    json_object_deep_copy(entry, &copy, NULL);
    json_object_object_del(copy, "explanation");
    json_object *merged = json_object_new_array();
    double size = fabs(log(json_number(entry, "ratio")));
    for (size_t i = 0; i < json_length(before); i++) {
        json_object *other = json_at(before, i);
        if (copy && size > fabs(log(json_number(other, "ratio"))))
            json_object_array_add(merged, g_steal_pointer(&copy));
        if (g_strcmp0(json_text(other, "benchmark"), json_text(entry, "benchmark")) != 0)
            json_object_array_add(merged, json_object_get(other));
    }
    if (copy)
        json_object_array_add(merged, copy);
    return merged;
}

/* Sets `*id` to the regression that a slowdown belongs to, which is added if it is new. */
static gboolean file_slowdown(Harvest *harvest, const Finding *finding, gint64 *id, GError **error)
{
    Store *store = harvest->store;
    if (!(finding->step ? store_regression_by_culprit(store, harvest->branch->project,
                                                      &finding->newer, id, error)
                        : store_regression_awaiting(store, harvest->job->id, id, error)))
        return FALSE;
    g_autoptr(json_object) known = *id ? store_regression(store, *id, error) : NULL;
    if (*id && !known)
        return FALSE;
    if (!*id || *id == harvest->waiting) {
        *id = harvest->waiting;
        harvest->waiting = 0;
    }
    g_autoptr(json_object) changes = merge_changes(json_get(known, "changes"), finding->entry);
    g_autoptr(CommitInfo) info =
        finding->step ? repo_commit(harvest->repo, &finding->newer, NULL) : NULL;
    Regression regression = {.id = *id,
                             .branch = harvest->branch->id,
                             .benchmark = json_text(json_at(changes, 0), "benchmark"),
                             .ratio = json_number(json_at(changes, 0), "ratio"),
                             .older = finding->older,
                             .newer = finding->newer,
                             .named = finding->step,
                             .subject = info ? info->subject : NULL,
                             .author = info ? info->author : NULL,
                             .changes = finding->step ? changes : NULL,
                             .job = harvest->job->id};
    if (!store_save_regression(store, &regression, error))
        return FALSE;
    *id = regression.id;
    g_array_append_val(harvest->found, *id);
    return TRUE;
}

static gboolean file_finding(Harvest *harvest, const Finding *finding, GError **error)
{
    Store *store = harvest->store;
    json_object *entry = finding->entry;
    gboolean layout = g_strcmp0(json_text(entry, "cause"), "layout") == 0;
    Change change = {.kind = layout ? "layout" : json_text(entry, "direction"),
                     .ratio = json_number(entry, "ratio"),
                     .job = harvest->job->id,
                     .bisected = TRUE};
    g_autoptr(json_object) series =
        store_matching_series(store, harvest->branch->id, json_text(entry, "benchmark"),
                              json_text(entry, "metric"), error);
    if (!series || !locate(harvest, &finding->newer, &change.newer, error) ||
        !store_position(store, harvest->branch->id, &finding->older, &change.older, error))
        return FALSE;
    /* A culprit inside a submodule lies somewhere in the job's range. */
    if (!change.newer && harvest->older) {
        change.older = harvest->older;
        change.newer = harvest->newer;
    }
    if (!change.newer || json_length(series) == 0)
        return TRUE;
    if (!change.older || change.older >= change.newer)
        change.older = change.newer - 1;

    /* A slowdown of the past that was undone since is worth showing, and worth no alarm. */
    gboolean worse = g_str_equal(change.kind, "slower");
    change.series = json_int(json_at(series, 0), "id");
    if (worse && !harvest->expected && !suspicions_undone(store, &change, &change.fixed, error))
        return FALSE;
    /* Somebody may have bisected what the daemon could not. */
    if (worse && !change.fixed && finding->step && !harvest->waiting &&
        !store_regression_around(store, &change, &harvest->waiting, error))
        return FALSE;
    if (worse && !change.fixed && !file_slowdown(harvest, finding, &change.regression, error))
        return FALSE;
    for (size_t i = 0; i < json_length(series); i++) {
        change.series = json_int(json_at(series, i), "id");
        if (!store_add_change(store, &change, error) ||
            (!layout && !store_advance_references(store, change.series, change.newer, error)))
            return FALSE;
        /* One series is enough to tell when it is fixed, and a measured one comes first. */
        change.regression = 0;
    }
    return TRUE;
}

static gboolean file_report(Harvest *harvest, GError **error)
{
    json_object *changes = json_get(harvest->job->report, "changes");
    for (size_t i = 0; i < json_length(changes); i++) {
        json_object *entry = json_at(changes, i), *commits = json_get(entry, "commits");
        Finding step = {
            entry, commit_id_from(json_text(entry, "base")),
            commit_id_from(json_object_get_string(json_at(commits, json_length(commits) - 1))),
            TRUE};
        if (!file_finding(harvest, &step, error))
            return FALSE;
    }
    json_object *drift = json_get(harvest->job->report, "drift");
    for (size_t i = 0; i < json_length(drift); i++) {
        json_object *entry = json_at(drift, i);
        Finding range = {entry, commit_id_from(json_text(entry, "from")),
                         commit_id_from(json_text(entry, "to")), FALSE};
        if (!file_finding(harvest, &range, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean conclude(Harvest *harvest, GError **error)
{
    const Job *job = harvest->job;
    json_object *results = json_get(job->report, "results");
    gboolean answered = json_length(results) > 0;
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_at(results, i);
        answered &= !g_str_equal(json_text(result, "verdict"), "inconclusive");
        if (g_str_equal(json_text(result, "verdict"), "no-change") &&
            !store_dismiss_changes(harvest->store, job->id, json_text(result, "benchmark"), error))
            return FALSE;
    }
    gboolean refuted = harvest->waiting && answered;
    if (!store_retire_changes(harvest->store, job->id, error) ||
        (refuted && !(store_dismiss_changes(harvest->store, job->id, NULL, error) &&
                      store_remove_regression(harvest->store, harvest->waiting, error))))
        return FALSE;
    if (harvest->waiting && !refuted && job->state != JOB_CANCELLED)
        g_array_append_val(harvest->found, harvest->waiting);
    for (guint i = 0; i < harvest->found->len; i++)
        if (!store_announce_regression(harvest->store, g_array_index(harvest->found, gint64, i),
                                       error))
            return FALSE;
    return TRUE;
}

static gboolean find_waiting(Harvest *harvest, GError **error)
{
    if (!store_regression_awaiting(harvest->store, harvest->job->id, &harvest->waiting, error))
        return FALSE;
    g_autoptr(json_object) regression =
        harvest->waiting ? store_regression(harvest->store, harvest->waiting, error) : NULL;
    harvest->expected = regression && !g_str_equal(json_text(regression, "state"), "fixed");
    return regression || !harvest->waiting;
}

gboolean harvest_job(Store *store, Repo *repo, const Job *job, GError **error)
{
    if (!g_str_equal(job->kind, "bisect") || !json_text(job->options, "branch"))
        return TRUE;
    g_autoptr(GError) cause = NULL;
    g_autoptr(TrackedBranch) branch = store_job_branch(store, job, &cause);
    if (g_error_matches(cause, PB_ERROR, PB_ERROR_FAILED)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(gint64));
    Harvest harvest = {.store = store, .job = job, .branch = branch, .repo = repo, .found = found};
    /* Where the branch or the repository is gone, there is nothing to file the findings under. */
    gboolean filed = repo && branch && !branch->deleted;
    return find_waiting(&harvest, error) &&
           (!filed || (store_position(store, branch->id, &job->older, &harvest.older, error) &&
                       store_position(store, branch->id, &job->newer, &harvest.newer, error) &&
                       file_report(&harvest, error))) &&
           conclude(&harvest, error);
}
