/* From a step in a series to the bisection that confirms and names it. */
#include "daemon/suspicions.h"

#include "analysis/changepoint.h"
#include "store/queue.h"
#include "store/requests.h"
#include "store/series.h"

#include <math.h>

/* In percent. Below this, ruling a change out at every push takes minutes on a noisy machine. */
#define DEFAULT_THRESHOLD 3
/* A bisection looks for smaller steps than tracking does, since several may have added up. */
#define BISECTION_SHARE 0.5
/* How many of a series' newest points are searched. */
#define WINDOW 10000
/* Noise can misplace a step by a point or two, so its bisection starts that much wider. */
#define MARGIN 2

double suspicions_threshold(const Config *config)
{
    return (config && config->threshold > 0 ? config->threshold : DEFAULT_THRESHOLD) / 100;
}

static gboolean is_configured(const Config *config, const char *name)
{
    g_autoptr(Config) copy = config ? config_copy(config) : NULL;
    return copy && config_select(copy, (const char *[]){name, NULL}, NULL);
}

/* What to select for `suspects`. A process's several figures are left to the search to pick from.
 */
static GStrv names_to_bisect(const Config *config, const Suspect *suspects, guint count)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GHashTable) chosen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        const char *source = suspects[i].source;
        gboolean again = g_hash_table_contains(chosen, source);
        g_hash_table_insert(chosen, (char *)source,
                            (char *)(again ? source : suspects[i].benchmark));
    }
    g_autoptr(GList) list = g_hash_table_get_values(chosen);
    for (GList *each = list; each; each = each->next)
        if (is_configured(config, each->data))
            g_strv_builder_add(names, each->data);
    return g_strv_builder_end(names);
}

/* Leaves `regression->job` zero where no benchmark of the branch gives these series. */
static gboolean queue_bisection(Store *store, const TrackedBranch *branch, const Suspect *suspects,
                                guint count, Regression *regression, GError **error)
{
    g_auto(GStrv) names = names_to_bisect(branch->config, suspects, count);
    if (!*names)
        return TRUE;
    g_autoptr(Job) job = tracked_branch_job(branch, "bisect", (const char **)names, error);
    if (!job)
        return FALSE;
    job->older = regression->older;
    job->newer = regression->newer;
    job->priority = PRIORITY_SUSPICION;
    job->config->threshold = 100 * BISECTION_SHARE * suspicions_threshold(job->config);
    json_set_flag(job->options, "explain", TRUE);
    gboolean ok = store_enqueue(store, job, error);
    regression->job = job->id;
    return ok;
}

/* `suspects` have one range, and the largest comes first. */
static gboolean pursue_range(Store *store, const TrackedBranch *branch, const Suspect *suspects,
                             guint count, GError **error)
{
    Regression regression = {
        .branch = branch->id, .benchmark = suspects->benchmark, .ratio = suspects->change.ratio};
    if (!store_commit_at(store, branch->id, suspects->older, &regression.older, error) ||
        !store_commit_at(store, branch->id, suspects->newer, &regression.newer, error) ||
        !queue_bisection(store, branch, suspects, count, &regression, error))
        return FALSE;
    gboolean confirmed = FALSE;
    for (guint i = 0; i < count; i++)
        confirmed |= g_str_equal(suspects[i].change.kind, "slower");
    if (confirmed && !(store_regression_awaiting(store, regression.job, &regression.id, error) &&
                       store_save_regression(store, &regression, error) &&
                       (regression.job || store_announce_regression(store, regression.id, error))))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        Change change = suspects[i].change;
        change.job = regression.job;
        change.regression = g_str_equal(change.kind, "slower") ? regression.id : 0;
        if (!store_add_change(store, &change, error))
            return FALSE;
    }
    return TRUE;
}

static int by_range(const Suspect *a, const Suspect *b)
{
    gint64 difference = a->older != b->older ? a->older - b->older : a->newer - b->newer;
    return (difference > 0) - (difference < 0);
}

static int by_range_and_size(gconstpointer a, gconstpointer b)
{
    double first = fabs(log(((const Suspect *)a)->change.ratio));
    double second = fabs(log(((const Suspect *)b)->change.ratio));
    return by_range(a, b) ? by_range(a, b) : (first < second) - (first > second);
}

gboolean suspicions_pursue(Store *store, const TrackedBranch *branch, GArray *suspects,
                           GError **error)
{
    g_array_sort(suspects, by_range_and_size);
    const Suspect *all = (const Suspect *)(void *)suspects->data;
    for (guint first = 0, end = 0; first < suspects->len; first = end) {
        while (end < suspects->len && by_range(&all[first], &all[end]) == 0)
            end++;
        if (!pursue_range(store, branch, &all[first], end - first, error))
            return FALSE;
    }
    return TRUE;
}

gboolean suspicions_undone(Store *store, const Change *change, gboolean *undone, GError **error)
{
    g_autoptr(GArray) points = store_points(store, change->series, G_MAXINT64, WINDOW, error);
    const Point *after = NULL, *last = NULL;
    for (guint i = 0; points && i < points->len; i++) {
        const Point *point = &g_array_index(points, Point, i);
        if (!after && point->position >= change->newer)
            after = point;
        if (after && point->segment == after->segment)
            last = point;
    }
    *undone = last && log(last->value / after->value) / log(change->ratio) < -0.5;
    return points != NULL;
}

typedef struct {
    Store *store;
    json_object *series; /* from store_unscanned_series() */
    double threshold;
    GArray *suspects; /* to pursue */
    GArray *changes;  /* of Change: only to show */
} Scan;

/* `points` are one segment's, and the step comes before the one at `index`. */
static gboolean note_step(const Scan *scan, const Point *points, guint count, guint index,
                          double ratio, GError **error)
{
    gboolean worse = (ratio < 1) == (json_int(scan->series, "higher_is_better") != 0);
    Suspect suspect = {.change = {.series = json_int(scan->series, "id"),
                                  .older = points[index - 1].position,
                                  .newer = points[index].position,
                                  .kind = worse ? "suspected" : "faster",
                                  .ratio = ratio},
                       .benchmark = json_text(scan->series, "benchmark"),
                       .source = json_text(scan->series, "source"),
                       .older = points[index - 1 - MIN(MARGIN, index - 1)].position,
                       .newer = points[MIN(index + MARGIN, count - 1)].position};
    Change *change = &suspect.change;
    gboolean known;
    if (!store_change_is_known(scan->store, change, &known, error) ||
        (!known && worse && !suspicions_undone(scan->store, change, &change->fixed, error)))
        return FALSE;
    if (known)
        return TRUE;
    if (!worse || change->fixed)
        g_array_append_val(scan->changes, *change);
    else
        g_array_append_val(scan->suspects, suspect);
    return TRUE;
}

static gboolean scan_segment(const Scan *scan, const Point *points, guint count, GError **error)
{
    g_autofree SeriesPoint *levels = g_new0(SeriesPoint, count);
    for (guint i = 0; i < count; i++) {
        levels[i].ratio = points[i].value;
        if (isfinite(points[i].low) && isfinite(points[i].high))
            levels[i] = (SeriesPoint){points[i].value, points[i].low, points[i].high};
    }
    g_autoptr(GArray) steps = changepoint_find(levels, count, scan->threshold);
    for (guint i = 0; i < steps->len; i++) {
        const ChangePoint *step = &g_array_index(steps, ChangePoint, i);
        if (!note_step(scan, points, count, step->index, step->ratio, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean scan_series(const Scan *scan, GError **error)
{
    g_autoptr(GArray) array =
        store_points(scan->store, json_int(scan->series, "id"), G_MAXINT64, WINDOW, error);
    if (!array)
        return FALSE;
    const Point *points = (const Point *)(void *)array->data;
    for (guint first = 0, end = 0; first < array->len; first = end) {
        while (end < array->len && points[end].segment == points[first].segment)
            end++;
        if (!scan_segment(scan, &points[first], end - first, error))
            return FALSE;
    }
    return TRUE;
}

/* Stores what was found in the series `rows`. Where one has changed since, that is news, on which
 * they are searched again. */
static gboolean store_scan(const Scan *scan, const TrackedBranch *branch, json_object *rows,
                           GError **error)
{
    Store *store = scan->store;
    g_autoptr(Transaction) transaction = store_begin(store, error);
    g_autoptr(json_object) now =
        transaction ? store_unscanned_series(store, branch->id, error) : NULL;
    if (!json_object_equal(now, rows))
        return now != NULL;
    for (guint i = 0; i < scan->changes->len; i++)
        if (!store_add_change(store, &g_array_index(scan->changes, Change, i), error))
            return FALSE;
    if (!suspicions_pursue(store, branch, scan->suspects, error))
        return FALSE;
    for (size_t i = 0; i < json_length(rows); i++)
        if (!store_set_scanned(store, json_int(json_at(rows, i), "id"), error))
            return FALSE;
    return transaction_commit(transaction, error);
}

/* The search takes seconds on long series, so it holds no write lock. */
static gboolean scan_branch(Store *store, gint64 project, const char *name, GError **error)
{
    g_autoptr(TrackedBranch) branch = store_branch(store, project, name, error);
    g_autoptr(json_object) rows = branch ? store_unscanned_series(store, branch->id, error) : NULL;
    if (!rows)
        return FALSE;
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    Scan scan = {store, NULL, suspicions_threshold(branch->config), suspects, changes};
    for (size_t i = 0; i < json_length(rows); i++) {
        scan.series = json_at(rows, i);
        if (!scan_series(&scan, error))
            return FALSE;
    }
    return store_scan(&scan, branch, rows, error);
}

gboolean suspicions_raise(Store *store, GError **error)
{
    g_autoptr(json_object) branches = store_unscanned_branches(store, error);
    for (size_t i = 0; i < json_length(branches); i++) {
        json_object *branch = json_at(branches, i);
        if (!scan_branch(store, json_int(branch, "project"), json_text(branch, "name"), error))
            return FALSE;
    }
    return branches != NULL;
}
