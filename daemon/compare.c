/* Measures benchmarks on two builds until each has a verdict, placement check included. */
#include "daemon/compare.h"

#include "daemon/ends.h"
#include "model/error.h"
#include "model/json_pair.h"
#include "model/queueing.h"

#include <math.h>

/* A benchmark that fails in this many pairs in a row is given up. */
#define MAX_FAILURES 3
/* A timed run is cut short at this many times the quicker side's warm-up, but never before the
 * floor. A thousandfold slowdown then takes no longer to confirm than a tenfold one. */
#define CUT_FACTOR 10
#define CUT_FLOOR_SECONDS 3.0
/* Once the code is cleared, only a change of layout is left to find, which fails nothing. One that
 * seems to be there gets this many more pairs: near the threshold, it could take the whole budget.
 */
#define LAYOUT_PAIRS 12

/* One benchmark, while it is measured. */
typedef struct {
    const Benchmark *benchmark;
    GPtrArray *comparisons; /* one for each of its figures; the results own them */
    GPtrArray *pairs;
    gboolean offsets; /* as far as we know, both sides can be moved */
    gboolean checked[PAIRED_OFFSETS];
    double cut_after;
    double seconds;
    int failures;
} Trial;

typedef struct {
    Session *session;
    const CompareRequest *request;
    Ends *ends[PAIRED_OFFSETS]; /* built as they are needed */
    GArray *trials;
    GPtrArray *results;
    size_t tests; /* figures that are measured */
} Work;

static void comparison_free(gpointer data)
{
    Comparison *comparison = data;
    g_free(comparison->name);
    g_free(comparison->error);
    g_free(comparison->figure.name);
    g_free(comparison->figure.metric);
    g_free(comparison->figure.unit);
    g_ptr_array_unref(comparison->pairs);
    g_free(comparison);
}

static void trial_clear(gpointer data)
{
    Trial *trial = data;
    g_ptr_array_unref(trial->comparisons);
    g_ptr_array_unref(trial->pairs);
}

static void work_clear(Work *work)
{
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
        g_clear_pointer(&work->ends[offset], ends_free);
    g_array_unref(work->trials);
    g_clear_pointer(&work->results, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static Comparison *add_comparison(Work *work, const Trial *trial, char *name)
{
    Comparison *comparison = g_new0(Comparison, 1);
    comparison->name = name;
    comparison->benchmark = trial->benchmark;
    comparison->pairs = g_ptr_array_ref(trial->pairs);
    g_ptr_array_add(trial->comparisons, comparison);
    g_ptr_array_add(work->results, comparison);
    return comparison;
}

static gboolean is_open(const Work *work, const Comparison *comparison)
{
    return !comparison->error && !comparison->identical &&
           ((comparison->outcome.verdict == PAIRED_UNDECIDED &&
             comparison->cleared_pairs <= LAYOUT_PAIRS) ||
            comparison->pairs->len < work->request->min_pairs);
}

static int compare_older(gconstpointer a, gconstpointer b)
{
    double left = ((const Pair *)a)->a, right = ((const Pair *)b)->a;
    return (left > right) - (left < right);
}

/* NAN where the run lacks the figure. */
static double value_of(const Sample *sample, const Figure *wanted)
{
    const Figure *figure = figures_find(sample->figures, wanted->name, wanted->metric);
    return sample->status == SAMPLE_CUT ? sample->seconds : figure ? figure->value : NAN;
}

static void judge(const Work *work, const Trial *trial, Comparison *comparison)
{
    const Figure *figure = &comparison->figure;
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint i = 0; i < trial->pairs->len; i++) {
        const SamplePair *pair = trial->pairs->pdata[i];
        Pair values = {value_of(pair->samples[0], figure), value_of(pair->samples[1], figure),
                       pair->samples[0]->status == SAMPLE_CUT,
                       pair->samples[1]->status == SAMPLE_CUT, pair->offset};
        if (benchmark_is_timed(trial->benchmark))
            queueing_leave_out(pair->samples[0]->figures, pair->samples[1]->figures, &values.a,
                               &values.b);
        if (!isnan(values.a) && !isnan(values.b))
            g_array_append_val(pairs, values);
    }
    if (trial->pairs->len >= MAX_FAILURES && !pairs->len)
        comparison->error =
            g_strdup_printf("%s is missing from the newer revision's output.", comparison->name);
    PairedOptions options = {.threshold = work->request->threshold,
                             .side = work->request->side,
                             .higher_is_better = figure->higher_is_better,
                             .tests = work->tests,
                             .offsets = trial->offsets};
    comparison->outcome = paired_compare((Pair *)pairs->data, pairs->len, &options);
    PairedComparison *outcome = &comparison->outcome;
    comparison->cleared_pairs = outcome->code_cleared ? comparison->cleared_pairs + 1 : 0;
    if (outcome->code_cleared && outcome->verdict == PAIRED_UNDECIDED &&
        !paired_of_interest(&options, log(outcome->offset_ratios[0])))
        outcome->verdict = PAIRED_RULED_OUT;
    g_array_sort(pairs, compare_older);
    comparison->values[0] =
        pairs->len ? g_array_index(pairs, Pair, pairs->len / 2).a : figure->value;
    comparison->values[1] = comparison->values[0] * comparison->outcome.estimate.ratio;
}

static void judge_trial(const Work *work, const Trial *trial)
{
    for (guint i = 0; i < trial->comparisons->len; i++) {
        Comparison *comparison = trial->comparisons->pdata[i];
        /* With this pair it may just have reached the minimum, and still lack its verdict. */
        if (is_open(work, comparison) || (!comparison->error && !comparison->identical &&
                                          trial->pairs->len == work->request->min_pairs))
            judge(work, trial, comparison);
    }
}

static gboolean is_usable(const Sample *sample)
{
    return sample->status == SAMPLE_OK || sample->status == SAMPLE_CUT;
}

/* Takes over `pair`. */
static void add_pair(Trial *trial, SamplePair *pair)
{
    trial->seconds += pair->samples[0]->seconds + pair->samples[1]->seconds;
    int failed = is_usable(pair->samples[0]) ? 1 : 0;
    if (is_usable(pair->samples[failed])) {
        trial->failures = 0;
        g_ptr_array_add(trial->pairs, pair);
        return;
    }
    for (guint i = 0; trial->failures + 1 == MAX_FAILURES && i < trial->comparisons->len; i++) {
        Comparison *comparison = trial->comparisons->pdata[i];
        if (!comparison->error)
            comparison->error =
                g_strdup_printf("%s keeps failing: on %.8s it %s.", trial->benchmark->name,
                                pair->commits[failed].hex, pair->samples[failed]->failure);
    }
    trial->failures++;
    sample_pair_free(pair);
}

static gboolean replay(const Work *work, Trial *trial, GError **error)
{
    g_autoptr(GPtrArray) stored = session_replay(work->session, trial->benchmark, error);
    for (guint i = 0; stored && i < stored->len;) {
        const SamplePair *pair = stored->pdata[i];
        if (strcmp(pair->purpose, work->request->purpose) == 0 &&
            commit_id_equal(&pair->commits[0], &work->request->sides[0].commit) &&
            commit_id_equal(&pair->commits[1], &work->request->sides[1].commit))
            add_pair(trial, g_ptr_array_steal_index(stored, i));
        else
            i++;
    }
    return stored != NULL;
}

static void add_figures(Work *work, Trial *trial)
{
    Runner *runner = work->session->runner;
    Build *const *builds = work->ends[0]->builds;
    const Footprint *older = runner_footprint(runner, builds[0], trial->benchmark);
    const Footprint *newer = runner_footprint(runner, builds[1], trial->benchmark);
    gboolean identical = older->identity == newer->identity;
    if (benchmark_is_timed(trial->benchmark))
        trial->cut_after = MAX(CUT_FLOOR_SECONDS,
                               CUT_FACTOR * MIN(older->sample->seconds, newer->sample->seconds));
    trial->offsets = builds[0]->linked && builds[1]->linked;
    g_autoptr(GArray) figures = ends_figures(work->session, work->ends[0], trial->benchmark);
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        Comparison *comparison =
            add_comparison(work, trial, ends_figure_name(trial->benchmark, figure));
        comparison->figure =
            (Figure){g_strdup(figure->name), g_strdup(figure->metric), g_strdup(figure->unit),
                     figure->higher_is_better, figure->value};
        comparison->values[0] = comparison->values[1] = figure->value;
        comparison->identical = identical;
        if (identical)
            comparison->outcome = (PairedComparison){.verdict = PAIRED_RULED_OUT,
                                                     .estimate = {.ratio = 1, .low = 1, .high = 1}};
        work->tests += !identical;
    }
}

static gboolean add_trial(Work *work, const Benchmark *benchmark, GError **error)
{
    Trial fresh = {.benchmark = benchmark,
                   .comparisons = g_ptr_array_new(),
                   .pairs = g_ptr_array_new_with_free_func((GDestroyNotify)sample_pair_free),
                   .checked = {TRUE}};
    g_array_append_val(work->trials, fresh);
    Trial *trial = &g_array_index(work->trials, Trial, work->trials->len - 1);
    g_autoptr(GError) failure = NULL;
    if (ends_check(work->session, work->ends[0], benchmark, &failure)) {
        add_figures(work, trial);
        return replay(work, trial, error);
    }
    if (!g_error_matches(failure, PB_ERROR, PB_ERROR_INVALID)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    add_comparison(work, trial, g_strdup(benchmark->name))->error = g_strdup(failure->message);
    return TRUE;
}

/* Builds both sides at `offset`, and clears the trial's `offsets` if that does not move its code.
 */
static gboolean prepare_offset(Work *work, Trial *trial, int offset, GError **error)
{
    BuildRequest requests[2] = {work->request->sides[0], work->request->sides[1]};
    requests[0].offset = requests[1].offset = offset;
    if (!work->ends[offset]) {
        if (!session_step(work->session, error, "relinking for the placement check"))
            return FALSE;
        Ends *ends = work->ends[offset] = g_new0(Ends, 1);
        runner_prefetch(work->session->runner, &requests[1]);
        for (int side = 0; side < 2; side++)
            if (!(ends->builds[side] = session_build(work->session, &requests[side], error)))
                return FALSE;
    }
    for (int side = 0; side < 2 && !trial->checked[offset]; side++)
        trial->offsets &= runner_offset_works(work->session->runner, work->ends[0]->builds[side],
                                              work->ends[offset]->builds[side], trial->benchmark);
    trial->checked[offset] = TRUE;
    return TRUE;
}

/* The first of a trial's comparisons that needs more pairs, or NULL. */
static const Comparison *first_open(const Work *work, const Trial *trial)
{
    for (guint i = 0; i < trial->comparisons->len; i++)
        if (is_open(work, trial->comparisons->pdata[i]))
            return trial->comparisons->pdata[i];
    return NULL;
}

static int least_time_first(gconstpointer a, gconstpointer b)
{
    double left = (*(Trial *const *)a)->seconds, right = (*(Trial *const *)b)->seconds;
    return (left > right) - (left < right);
}

/* The trials that need more pairs, in an order in which none starves another. There are none once
 * the budget is spent. */
static GPtrArray *open_trials(const Work *work)
{
    GPtrArray *open = g_ptr_array_new();
    double spent = 0;
    for (guint i = 0; i < work->trials->len; i++) {
        Trial *trial = &g_array_index(work->trials, Trial, i);
        spent += trial->seconds;
        if (first_open(work, trial))
            g_ptr_array_add(open, trial);
    }
    if (spent >= work->request->budget)
        g_ptr_array_set_size(open, 0);
    g_ptr_array_sort(open, least_time_first);
    return open;
}

/* A trial that has several pairs in one round takes the offsets in turn, `ahead` of the next. */
static gboolean plan_pair(Work *work, Trial *trial, guint ahead, PairRequest *pair, GError **error)
{
    int offset = (first_open(work, trial)->outcome.next_offset + ahead) % PAIRED_OFFSETS;
    if (trial->offsets && offset && !prepare_offset(work, trial, offset, error))
        return FALSE;
    Build *const *builds = work->ends[trial->offsets ? offset : 0]->builds;
    *pair = (PairRequest){.builds = {builds[0], builds[1]},
                          .benchmark = trial->benchmark,
                          .options = {.cut_after = trial->cut_after}};
    return TRUE;
}

/* Measures one pair on each machine. */
static gboolean measure_round(Work *work, const GPtrArray *open, GError **error)
{
    guint count = runner_machines(work->session->runner);
    g_autofree PairRequest *requests = g_new(PairRequest, count);
    for (guint i = 0; i < count; i++)
        if (!plan_pair(work, open->pdata[i % open->len], i / open->len, &requests[i], error))
            return FALSE;
    const Trial *first = open->pdata[0];
    gboolean going =
        open->len == 1 ? session_step(work->session, error, "measuring %s", first->benchmark->name)
                       : session_step(work->session, error, "measuring %u benchmarks", open->len);
    g_autoptr(GPtrArray) pairs =
        going ? session_measure_all(work->session, requests, count, work->request->purpose, error)
              : NULL;
    for (guint i = 0; pairs && i < count; i++) {
        add_pair(open->pdata[i % open->len], g_ptr_array_steal_index(pairs, 0));
        judge_trial(work, open->pdata[i % open->len]);
    }
    return pairs != NULL;
}

GPtrArray *compare_builds(Session *session, const CompareRequest *request, GError **error)
{
    g_auto(Work) work = {.session = session,
                         .request = request,
                         .trials = g_array_new(FALSE, FALSE, sizeof(Trial)),
                         .results = g_ptr_array_new_with_free_func(comparison_free)};
    g_array_set_clear_func(work.trials, trial_clear);
    work.ends[0] = ends_build(session, request->sides, error);
    if (!work.ends[0])
        return NULL;
    for (guint i = 0; i < request->benchmarks->len; i++)
        if (!add_trial(&work, request->benchmarks->pdata[i], error))
            return NULL;
    for (guint i = 0; i < work.trials->len; i++)
        judge_trial(&work, &g_array_index(work.trials, Trial, i));

    for (;;) {
        g_autoptr(GPtrArray) open = open_trials(&work);
        if (!open->len)
            break;
        if (!measure_round(&work, open, error))
            return NULL;
    }
    for (guint i = 0; i < work.results->len; i++) {
        PairedComparison *outcome = &((Comparison *)work.results->pdata[i])->outcome;
        if (outcome->code_cleared && outcome->verdict == PAIRED_UNDECIDED)
            outcome->verdict = PAIRED_RULED_OUT;
    }
    return g_steal_pointer(&work.results);
}

gboolean comparison_is_slower(const Comparison *comparison)
{
    return (comparison->outcome.estimate.ratio > 1) != comparison->figure.higher_is_better;
}

json_object *comparison_to_json(const Comparison *comparison)
{
    static const char *const verdicts[] = {[PAIRED_UNDECIDED] = "inconclusive",
                                           [PAIRED_CHANGED] = "found",
                                           [PAIRED_RULED_OUT] = "no-change"};
    static const char *const causes[] = {[PLACEMENT_UNCHECKED] = "unchecked",
                                         [PLACEMENT_CODE] = "code",
                                         [PLACEMENT_LAYOUT] = "layout"};
    const PairedComparison *outcome = &comparison->outcome;
    const PairedEstimate *estimate = &outcome->estimate;
    json_object *json = json_object_new_object();
    json_set_text(json, "benchmark", comparison->name);
    json_set_text(json, "source", comparison->benchmark->name);
    json_set_text(json, "verdict", comparison->error ? "failed" : verdicts[outcome->verdict]);
    json_set_text(json, "error", comparison->error);
    if (comparison->error)
        return json;

    json_set_text(json, "metric", comparison->figure.metric);
    json_set_text(json, "unit", comparison->figure.unit);
    json_set_flag(json, "higher_is_better", comparison->figure.higher_is_better);
    json_set_number(json, "before", comparison->values[0]);
    json_set_number(json, "after", comparison->values[1]);
    json_set_number(json, "ratio", estimate->ratio);
    json_set_pair(json, "interval", estimate->low, estimate->high);
    json_set_flag(json, "censored", estimate->censored);
    json_set_int(json, "pairs", estimate->pairs);
    json_set_flag(json, "identical", comparison->identical);
    if (estimate->low > 1 || estimate->high < 1 || outcome->verdict == PAIRED_CHANGED)
        json_set_text(json, "direction", comparison_is_slower(comparison) ? "slower" : "faster");
    if (outcome->verdict == PAIRED_CHANGED) {
        json_set_text(json, "cause", causes[outcome->cause]);
        for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
            json_add_number(json_set_array(json, "offset_ratios"), outcome->offset_ratios[offset]);
    } else {
        double worst = comparison->figure.higher_is_better ? 1 / estimate->low : estimate->high;
        json_set_number(json, "ruled_out", MAX(worst, 1));
    }
    return json;
}
