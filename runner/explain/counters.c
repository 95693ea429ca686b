/* Tabulates the counters of paired runs. */
#include "runner/explain/counters.h"

#include "analysis/paired.h"
#include "model/error.h"
#include "model/job.h"
#include "model/queueing.h"
#include "runner/events.h"

#include <math.h>

/* A few more than the seven from which an interval is bounded. */
#define PAIRS 10
/* A slow benchmark gets fewer pairs, and wider intervals. */
#define BUDGET_SECONDS 15
/* The change from which a counter is pointed out. */
#define THRESHOLD 0.05

/* Intel's events for loads that a store could not forward to, and for waiting on the L1 cache; then
 * AMD's for the former. */
static const char *const stall_events[] = {
    "ld_blocks.store_forward", "l1d_pend_miss.pending_cycles", "bad_status_2.stli_other", NULL};

/* Runs are arrays of Figure, the earlier side's and the later side's in turn. */
static const GArray *run_at(const GPtrArray *runs, guint pair, int side)
{
    return runs->pdata[2 * pair + side];
}

static void add_pair(GPtrArray *runs, Sample *const samples[2])
{
    if (!samples[0] || !samples[1] || samples[0]->status != SAMPLE_OK ||
        samples[1]->status != SAMPLE_OK)
        return;
    g_ptr_array_add(runs, g_array_ref(samples[0]->figures));
    g_ptr_array_add(runs, g_array_ref(samples[1]->figures));
}

static gboolean keep_sample(int side, Sample *sample, void *samples, GError **error G_GNUC_UNUSED)
{
    ((Sample **)samples)[side] = sample;
    return TRUE;
}

static gboolean measure(const Evidence *evidence, GPtrArray *runs, GError **error)
{
    const ExplainRequest *request = evidence->request;
    RunOptions options = {.events = stall_events,
                          .cut_after = evidence->sides[0].subject.cut_after};
    gint64 deadline = g_get_monotonic_time() + BUDGET_SECONDS * G_TIME_SPAN_SECOND;
    for (guint i = runs->len / 2; i < PAIRS && g_get_monotonic_time() < deadline; i++) {
        Sample *samples[2] = {0};
        PairRequest pair = {{request->builds[0], request->builds[1]},
                            g_random_boolean(),
                            request->benchmark,
                            options,
                            keep_sample,
                            samples};
        gboolean ran = runner_run_pairs(request->runner, &pair, 1, error);
        add_pair(runs, samples);
        gboolean cut = ran && samples[evidence->slow]->status == SAMPLE_CUT;
        g_clear_pointer(&samples[0], sample_free);
        g_clear_pointer(&samples[1], sample_free);
        if (!ran)
            return FALSE;
        if (cut && !runs->len)
            return fail(error, PB_ERROR_LIMIT, "a run of the slow side takes over %.0f s",
                        options.cut_after);
    }
    return runs->len > 0 || fail(error, PB_ERROR_FAILED, "every run of the benchmark failed");
}

static gboolean has_hardware_counters(const GPtrArray *runs)
{
    return runs->len && figures_find(run_at(runs, 0, 0), "", "instructions");
}

static gboolean has_stall_events(void)
{
    for (const char *const *name = stall_events; *name; name++) {
        g_autofree char *code = events_encode(*name);
        if (code)
            return TRUE;
    }
    return FALSE;
}

static int compare_doubles(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double earlier_value(const Pair *pair)
{
    return pair->a;
}

static double later_value(const Pair *pair)
{
    return pair->b;
}

static double median(const GArray *pairs, double (*value_of)(const Pair *))
{
    g_autofree double *values = g_new(double, pairs->len);
    for (guint i = 0; i < pairs->len; i++)
        values[i] = value_of(&g_array_index(pairs, Pair, i));
    qsort(values, pairs->len, sizeof *values, compare_doubles);
    return (values[(pairs->len - 1) / 2] + values[pairs->len / 2]) / 2;
}

static void add_row(json_object *table, const GPtrArray *runs, const Figure *figure)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint i = 0; i < runs->len / 2; i++) {
        const Figure *a = figures_find(run_at(runs, i, 0), "", figure->metric);
        const Figure *b = figures_find(run_at(runs, i, 1), "", figure->metric);
        if (!a || !b)
            continue;
        Pair pair = {.a = a->value, .b = b->value};
        if (strcmp(figure->metric, "time") == 0)
            queueing_leave_out(run_at(runs, i, 0), run_at(runs, i, 1), &pair.a, &pair.b);
        g_array_append_val(pairs, pair);
    }
    if (!pairs->len)
        return;
    PairedResult result =
        paired_test((Pair *)pairs->data, pairs->len, &(PairedOptions){.threshold = THRESHOLD});
    PairedEstimate estimate = result.estimate;
    /* The estimate leans on the pairs with the lowest values, which for a count are no better. */
    estimate.ratio = CLAMP(exp(median(pairs, pair_log_ratio)), estimate.low, estimate.high);
    json_object *row = json_add_object(table);
    json_set_text(row, "name", figure->metric);
    json_set_text(row, "unit", figure->unit);
    /* Two medians may come from different spells, and then contradict the paired ratio. */
    double before = median(pairs, earlier_value), after = median(pairs, later_value);
    gboolean zeros = estimate.censored || !before || !after;
    json_set_pair(row, "values", before, zeros ? after : before * estimate.ratio);
    json_set_number(row, "ratio", estimate.ratio);
    json_set_pair(row, "interval", estimate.low > 0 ? estimate.low : NAN, estimate.high);
    json_set_flag(row, "changed",
                  (estimate.low > 1 || estimate.high < 1) && fabs(estimate.ratio - 1) >= THRESHOLD);
    json_set_flag(row, "zeros", zeros);
    json_set_int(row, "pairs", pairs->len);
}

static void add_unavailable(Evidence *evidence, const char *const *names, const char *reason)
{
    for (; *names; names++) {
        if (counters_find(evidence, *names))
            continue;
        json_object *row = json_add_object(json_get(evidence->explanation, "counters"));
        json_set_text(row, "name", *names);
        json_set_text(row, "unavailable", reason);
    }
}

gboolean counters_report(Evidence *evidence, GError **error)
{
    const GPtrArray *known = evidence->request->pairs;
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < known->len; i++) {
        const SamplePair *pair = known->pdata[i];
        if (!evidence->request->layout || !pair->offset)
            add_pair(runs, pair->samples);
    }
    /* Where there are further events to be had, the pairs so far lack them. */
    if ((has_hardware_counters(runs) && has_stall_events()) ||
        (runs->len && !figures_find(run_at(runs, 0, 0), "", "time")))
        g_ptr_array_set_size(runs, 0);
    if (!measure(evidence, runs, error))
        return FALSE;

    json_object *table = json_set_array(evidence->explanation, "counters");
    const GArray *figures = run_at(runs, 0, 0);
    for (guint i = 0; i < figures->len; i++)
        if (!*g_array_index(figures, Figure, i).name)
            add_row(table, runs, &g_array_index(figures, Figure, i));

    gboolean denied = !counters_find(evidence, "task-clock");
    const char *reason = denied                        ? "the kernel denies perf_event_open"
                         : has_hardware_counters(runs) ? "this processor does not count it"
                                                       : "this machine has no hardware counters";
    add_unavailable(evidence, events_usual, reason);
    add_unavailable(evidence, stall_events, reason);
    if (!has_hardware_counters(runs))
        evidence_limit(evidence, "hardware counters",
                       denied ? EVIDENCE_ALLOW_PERF
                              : "For instruction counts simulated by cachegrind, use `--metric "
                                "simulated-instructions`.",
                       "%s", reason);
    return TRUE;
}

json_object *counters_find(const Evidence *evidence, const char *name)
{
    json_object *table = json_get(evidence->explanation, "counters");
    for (size_t i = 0; i < json_length(table); i++) {
        json_object *row = json_at(table, i);
        if (strcmp(json_text(row, "name"), name) == 0 && json_get(row, "values"))
            return row;
    }
    return NULL;
}
