/* What changed at a tip: measuring it again, noting it, and seeing regressions gone. */
#include "daemon/track.h"

#include "daemon/ends.h"
#include "daemon/suspicions.h"

#include <math.h>

/* On a noisy machine, time can run out on a real slowdown. */
static gboolean may_be_change(const Tracker *tracker, const Comparison *comparison)
{
    const PairedComparison *outcome = comparison ? &comparison->outcome : NULL;
    return track_is_change(comparison) ||
           (outcome && outcome->verdict == PAIRED_UNDECIDED && !outcome->code_cleared &&
            comparison_is_slower(comparison) &&
            fabs(log(outcome->estimate.ratio)) >= log1p(tracker->threshold));
}

/* A second measurement that points the same way as the first. */
typedef struct {
    const Comparison *second; /* NULL where there is none */
    gint64 older;             /* the position that it was against */
    gboolean firm;            /* both reached their verdict */
} Support;

static Support find_support(const Tracker *tracker, const Subject *subject, const Comparison *first)
{
    for (Stage stage = AGAINST_PREVIOUS; may_be_change(tracker, first) && stage < STAGES; stage++) {
        const Comparison *second = track_find(subject->results[stage], first->name);
        if (may_be_change(tracker, second) &&
            comparison_is_slower(second) == comparison_is_slower(first))
            return (Support){second,
                             stage == AGAINST_PREVIOUS ? subject->previous : subject->reference,
                             track_is_change(first) && track_is_change(second)};
    }
    return (Support){0};
}

/* Whether any of its figures seems to have changed, with nothing to bear that out. */
static gboolean needs_recheck(const Tracker *tracker, const Subject *subject)
{
    const GPtrArray *results = subject->results[AGAINST_REFERENCE];
    for (guint i = 0; results && i < results->len; i++)
        if (may_be_change(tracker, results->pdata[i]) &&
            !find_support(tracker, subject, results->pdata[i]).second)
            return TRUE;
    return FALSE;
}

static gboolean has_firm_change(const Tracker *tracker, const Subject *subject)
{
    const GPtrArray *results = subject->results[AGAINST_REFERENCE];
    for (guint i = 0; i < results->len; i++)
        if (find_support(tracker, subject, results->pdata[i]).firm)
            return TRUE;
    return FALSE;
}

gboolean track_recheck(Tracker *tracker, GPtrArray *subjects, GError **error)
{
    /* Against the previous tip first: where that shows it, there is far less to bisect. */
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        if (needs_recheck(tracker, subject) && subject->previous > subject->reference)
            subject->against = subject->previous;
    }
    if (!track_compare_subjects(tracker, subjects, AGAINST_PREVIOUS, error))
        return FALSE;
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        if (needs_recheck(tracker, subject))
            subject->against = subject->reference;
    }
    return track_compare_subjects(tracker, subjects, AGAINST_REFERENCE_AGAIN, error);
}

/* Whether the tip reports on a benchmark that the reference lacks, and so could never follow. */
static gboolean has_new_figure(const Tracker *tracker, const Subject *subject)
{
    const Benchmark *benchmark = subject->benchmark;
    const GArray *figures =
        runner_footprint(tracker->session->runner, tracker->build, benchmark)->sample->figures;
    for (guint i = 0; !benchmark->figure && i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        g_autofree char *name = ends_figure_name(benchmark, figure);
        if (*figure->name &&
            (!benchmark->metric || g_str_equal(benchmark->metric, figure->metric)) &&
            !track_find(subject->results[AGAINST_REFERENCE], name))
            return TRUE;
    }
    return FALSE;
}

static double placement_of(const Point *point)
{
    return isnan(point->placed) ? 1 : point->placed / point->value;
}

/* Notes where the newest point's placement differs from that of the one before. */
static gboolean note_layout(const Tracker *tracker, gint64 series, GError **error)
{
    Store *store = tracker->session->store;
    g_autoptr(GArray) points = store_points(store, series, tracker->position + 1, 2, error);
    if (!points || points->len < 2)
        return points != NULL;
    const Point *before = &g_array_index(points, Point, 0), *now = before + 1;
    Change change = {.series = series,
                     .older = before->position,
                     .newer = now->position,
                     .kind = "layout",
                     .ratio = placement_of(now) / placement_of(before),
                     .job = now->job};
    return fabs(log(change.ratio)) < log1p(tracker->threshold) ||
           store_add_change(store, &change, error);
}

static gboolean conclude_subject(const Tracker *tracker, const Subject *subject, GArray *suspects,
                                 json_object *report, GError **error)
{
    const GPtrArray *results = subject->results[AGAINST_REFERENCE];
    gboolean move = has_firm_change(tracker, subject) || has_new_figure(tracker, subject);
    for (guint i = 0; i < results->len; i++) {
        const Comparison *first = results->pdata[i];
        /* The first estimate was picked for being large, so a second one is the fairer. */
        const Comparison *again =
            track_find(subject->results[AGAINST_REFERENCE_AGAIN], first->name);
        Change change = {.newer = tracker->position};
        change.series = track_record(tracker, subject, again ? again : first, move, error);
        if (!change.series || !note_layout(tracker, change.series, error))
            return FALSE;
        Support support = find_support(tracker, subject, first);
        const Comparison *second = support.second;
        json_object_array_add(json_set_array(report, "results"),
                              comparison_to_json(again ? again : first));
        if (!second)
            continue;
        if (support.firm)
            json_set_text(report, "verdict", "found");
        change.older = support.older;
        change.ratio = second->outcome.estimate.ratio;
        change.kind = !support.firm                  ? "suspected"
                      : comparison_is_slower(second) ? "slower"
                                                     : "faster";
        change.job = tracker->session->job->id;
        Suspect suspect = {change, first->name, subject->benchmark->name, change.older,
                           change.newer};
        if (comparison_is_slower(second))
            g_array_append_val(suspects, suspect);
        else if (!store_add_change(tracker->session->store, &change, error))
            return FALSE;
    }
    return TRUE;
}

gboolean track_conclude(const Tracker *tracker, const GPtrArray *subjects, json_object *report,
                        GError **error)
{
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i];
        if (subject->results[AGAINST_REFERENCE] &&
            !conclude_subject(tracker, subject, suspects, report, error))
            return FALSE;
    }
    /* The bisection must run the workload that showed the change, whatever the tip is by now. */
    const Job *job = tracker->session->job;
    TrackedBranch measured = *tracker->branch;
    measured.config = job->config;
    measured.workload = commit_id_from(json_text(job->options, "workload"));
    return suspicions_pursue(tracker->session->store, &measured, suspects, error);
}

/* Sets whether the tip is no slower than the commit before a slowdown. */
static gboolean measure_fix(Tracker *tracker, json_object *slowdown, gboolean *fixed,
                            GError **error)
{
    Benchmark *benchmark =
        config_find_benchmark(tracker->session->job->config, json_text(slowdown, "source"));
    if (!benchmark)
        return TRUE;
    g_autoptr(GPtrArray) benchmarks = g_ptr_array_new();
    g_ptr_array_add(benchmarks, benchmark);
    double size = expm1(fabs(log(json_number(slowdown, "ratio"))));
    CompareRequest request = {.benchmarks = benchmarks,
                              .purpose = "fix",
                              .side = PAIRED_WORSE,
                              .threshold = MIN(tracker->threshold, size / 2)};
    const GPtrArray *results = track_compare(tracker, json_int(slowdown, "older"), request, error);
    const Comparison *result = track_find(results, json_text(slowdown, "benchmark"));
    *fixed = result && (result->identical ||
                        (result->outcome.verdict != PAIRED_UNDECIDED && !track_is_change(result)));
    return results != NULL;
}

gboolean track_fixes(Tracker *tracker, GError **error)
{
    Store *store = tracker->session->store;
    g_autoptr(json_object) slowdowns =
        store_standing_slowdowns(store, tracker->branch->id, tracker->position, error);
    for (size_t i = 0; i < json_length(slowdowns); i++) {
        json_object *slowdown = json_at(slowdowns, i);
        Change change = {.series = json_int(slowdown, "series"),
                         .newer = json_int(slowdown, "newer"),
                         .ratio = json_number(slowdown, "ratio")};
        gboolean likely = json_int(slowdown, "just_faster") != 0, fixed = FALSE;
        if ((!likely && !suspicions_undone(store, &change, &likely, error)) ||
            (likely && !measure_fix(tracker, slowdown, &fixed, error)))
            return FALSE;
        if (!fixed)
            continue;
        g_autoptr(Transaction) transaction = store_begin(store, error);
        if (!transaction || !store_fix_change(store, json_int(slowdown, "id"), error) ||
            !store_close_regressions(store, tracker->branch->project, &tracker->commit, error) ||
            !transaction_commit(transaction, error))
            return FALSE;
    }
    return slowdowns != NULL;
}
