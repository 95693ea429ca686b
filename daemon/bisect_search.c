/* The search for the changes of one benchmark. */
#include "daemon/bisect_search.h"

#include "daemon/bisect.h"
#include "daemon/bisect_builds.h"
#include "daemon/bisect_weights.h"
#include "model/error.h"
#include "model/queueing.h"
#include "runner/explain/hot.h"

#include <math.h>

/* Pairs on the ends that rank the figures of one output. They count for nothing else. */
#define SURVEY_PAIRS 5
/* Weighing the commits costs two runs and their diffs, and saves a few builds. It is worth it for
 * builds that take longer than this, and than a run. */
#define WEIGH_BUILD_SECONDS 1.0
/* A benchmark that has failed so often in a row no longer just fails now and then. */
#define LASTING_FAILURES 20

void search_free(Search *search)
{
    g_free(search->nodes);
    g_free(search->retried);
    g_array_unref(search->figures);
    g_ptr_array_unref(search->measured);
    g_array_unref(search->pairs);
    g_array_unref(search->ahead);
    g_free(search->unchecked);
    g_clear_pointer(&search->step, search_step_free);
    g_free(search);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

SearchRun search_to_run(const Sample *sample, const Figure *wanted)
{
    if (sample->status == SAMPLE_CUT)
        return (SearchRun){sample->seconds, sample->seconds, SEARCH_RUN_CUT};
    const Figure *figure = figures_find(sample->figures, wanted->name, wanted->metric);
    if (!figure || figure->value < 0)
        return (SearchRun){0, sample->seconds, SEARCH_RUN_FAILED};
    return (SearchRun){figure->value, sample->seconds, SEARCH_RUN_OK};
}

static void feed(Search *search, const SamplePair *pair)
{
    int a = graph_find(search->graph, &pair->commits[0]);
    int b = graph_find(search->graph, &pair->commits[1]);
    gboolean confirmation = g_str_equal(pair->purpose, "confirmation");
    if (a < 0 || b <= a || !(confirmation || g_str_equal(pair->purpose, "probe")))
        return;
    SearchPair fed = {{a, b, pair->offset, confirmation, 0},
                      search_to_run(pair->samples[0], search_figure(search)),
                      search_to_run(pair->samples[1], search_figure(search))};
    if (benchmark_is_timed(search->benchmark))
        queueing_leave_out(pair->samples[0]->figures, pair->samples[1]->figures, &fed.a.value,
                           &fed.b.value);
    g_array_append_val(search->pairs, fed);
    search->spent += fed.a.seconds + fed.b.seconds;
}

static void feed_all(Search *search)
{
    g_array_set_size(search->pairs, 0);
    search->spent = 0;
    for (guint i = 0; i < search->measured->len; i++)
        feed(search, search->measured->pdata[i]);
}

/* How much `figure` differs between the ends, by the survey. */
static double surveyed_change(const Search *search, const Figure *figure)
{
    Pair pairs[SURVEY_PAIRS];
    size_t count = 0;
    for (guint i = 0; i < search->measured->len && count < SURVEY_PAIRS; i++) {
        const SamplePair *pair = search->measured->pdata[i];
        SearchRun a = search_to_run(pair->samples[0], figure),
                  b = search_to_run(pair->samples[1], figure);
        if (g_str_equal(pair->purpose, "survey") && !a.status && !b.status)
            pairs[count++] = (Pair){.a = a.value, .b = b.value};
    }
    return fabs(log(paired_test(pairs, count, &(PairedOptions){.threshold = 0.01}).estimate.ratio));
}

static int larger_value_first(gconstpointer a, gconstpointer b)
{
    double first = ((const Figure *)a)->value, second = ((const Figure *)b)->value;
    return (first < second) - (first > second);
}

static gboolean rank_figures(Search *search, const Ends *ends, GError **error)
{
    while (search->measured->len < SURVEY_PAIRS) {
        if (!session_step(search->session, error, "looking for what changed most"))
            return FALSE;
        SamplePair *pair = session_measure(search->session, (const Build *const *)ends->builds,
                                           search->benchmark, "survey", NULL, error);
        if (!pair)
            return FALSE;
        g_ptr_array_add(search->measured, pair);
    }
    for (guint i = 0; i < search->figures->len; i++) {
        Figure *figure = &g_array_index(search->figures, Figure, i);
        figure->value = surveyed_change(search, figure);
    }
    g_array_sort(search->figures, larger_value_first);
    return TRUE;
}

static gboolean weigh_commits(Search *search, const Ends *ends, GError **error)
{
    Session *session = search->session;
    GArray *lines[2] = {NULL, NULL};
    gboolean ok = TRUE;
    for (int side = 0; ok && side < 2; side++) {
        const Build *end = ends->builds[side];
        const Sample *run = runner_footprint(session->runner, end, search->benchmark)->sample;
        if (!search->graph->profiled[side] || run->status != SAMPLE_OK ||
            search->build_seconds < MAX(WEIGH_BUILD_SECONDS, run->seconds))
            continue;
        ok = session_step(session, error, "looking for commits that touch the hot code");
        /* The search does without a profile. An interruption ends its next step. */
        lines[side] = ok ? hot_lines(session->runner, end, search->benchmark, NULL) : NULL;
    }
    if (ok)
        bisect_weigh(session->repo, search->graph, lines, search->build_seconds, search->nodes);
    for (int side = 0; side < 2; side++)
        g_clear_pointer(&lines[side], g_array_unref);
    return ok;
}

Search *search_open(Session *session, const Graph *graph, const Ends *ends,
                    const Benchmark *benchmark, guint benchmarks, GError **error)
{
    GPtrArray *measured = ends_check(session, ends, benchmark, error)
                              ? session_replay(session, benchmark, error)
                              : NULL;
    if (!measured)
        return NULL;
    g_autoptr(Search) search = g_new(Search, 1);
    *search = (Search){.session = session,
                       .graph = graph,
                       .benchmark = benchmark,
                       .nodes = g_memdup2(graph->nodes, graph->count * sizeof(SearchNode)),
                       .retried = g_new0(gboolean, graph->count),
                       .figures = ends_figures(session, ends, benchmark),
                       .measured = measured,
                       .ahead = g_array_new(FALSE, FALSE, sizeof(guint)),
                       .machines = runner_machines(session->runner),
                       .build_cores = g_get_num_processors(),
                       .candidates = graph->count,
                       .pairs = g_array_new(FALSE, FALSE, sizeof(SearchPair)),
                       .build_seconds = (ends->builds[0]->seconds + ends->builds[1]->seconds) / 2};
    search->tests = benchmarks * search->figures->len;
    if (search->figures->len > 1 && !rank_figures(search, ends, error))
        return NULL;
    feed_all(search);
    for (int side = 0; side < 2; side++) {
        guint node = side ? graph->count - 1 : 0;
        const Footprint *footprint =
            runner_footprint(session->runner, ends->builds[side], benchmark);
        builds_learn(search, node, ends->builds[side], footprint);
        search->nodes[node].state = SEARCH_NODE_BUILT;
        if (footprint->sample->status == SAMPLE_OK)
            search->run_seconds = MAX(search->run_seconds, footprint->sample->seconds);
        search->parallel |= footprint->parallel;
    }
    return weigh_commits(search, ends, error) ? g_steal_pointer(&search) : NULL;
}

/* As many equally likely commits would leave the same doubt as the belief does. */
static guint effective_candidates(const Search *search)
{
    const SearchStep *step = search->step;
    if (step->phase != SEARCH_PHASE_LOCATE)
        return MIN(step->verdict.remaining->len,
                   step->phase == SEARCH_PHASE_CONFIRM ? 1 : G_MAXUINT);
    double entropy = 0;
    for (guint i = 0; i < search->graph->count; i++)
        entropy -= step->belief[i] > 0 ? step->belief[i] * log(step->belief[i]) : 0;
    return (guint)MAX(2, round(exp(entropy)));
}

/* The belief wavers from pair to pair, but a count that people watch should only fall, until the
 * search turns to another suspect or another part of the history. */
static void count_candidates(Search *search)
{
    const guint change_of_mind = 4;
    guint count = effective_candidates(search);
    if (count < search->candidates || search->candidates <= 1 ||
        count > change_of_mind * search->candidates)
        search->candidates = count;
}

void search_plan(Search *search, double seconds_left)
{
    builds_price(search);
    const Job *job = search->session->job;
    g_clear_pointer(&search->step, search_step_free);
    search->step = search_next(&(SearchInput){
        .nodes = search->nodes,
        .node_count = search->graph->count,
        .pairs = (const SearchPair *)(void *)search->pairs->data,
        .pair_count = search->pairs->len,
        .threshold = bisect_threshold(job) / 100,
        .budget_seconds = search->spent + seconds_left,
        .run_seconds = search->run_seconds,
        .higher_is_better = search_figure(search)->higher_is_better,
        .timed = benchmark_is_timed(search->benchmark),
        .tests = search->tests,
        .machines = search->machines,
        .seed = job->seed,
    });
    count_candidates(search);
}

static gboolean announce(Search *search, const SearchProbe *probe, GError **error)
{
    const char *a = search->graph->ids[probe->a].hex, *b = search->graph->ids[probe->b].hex;
    if (search->step->phase == SEARCH_PHASE_ENDS)
        return session_step(search->session, error, "comparing the ends");
    const char *verb = search->step->phase == SEARCH_PHASE_CONFIRM ? "confirming" : "measuring";
    return session_step(search->session, error, "%s %.8s against %.8s", verb, b, a);
}

/* Whether the latest runs of `node` have all failed, more often than chance explains. */
static gboolean keeps_failing(const Search *search, guint node)
{
    guint failures = 0;
    for (guint i = search->pairs->len; i-- > 0 && failures < LASTING_FAILURES;) {
        const SearchPair *pair = &g_array_index(search->pairs, SearchPair, i);
        if (pair->probe.a != node && pair->probe.b != node)
            continue;
        if ((pair->probe.a == node ? pair->a : pair->b).status != SEARCH_RUN_FAILED)
            break;
        failures++;
    }
    return failures == LASTING_FAILURES;
}

/* Stops the search from asking for runs of `node` that can only fail. */
static gboolean give_up_on(Search *search, guint node, const SearchProbe *probe, GError **error)
{
    if (probe->offset != 0) {
        search->nodes[node].fixed_placement = TRUE;
        g_free(search->unchecked);
        search->unchecked = g_strdup("the benchmark fails when the build is relinked");
        return TRUE;
    }
    if (node == 0 || node == search->graph->count - 1)
        return fail(error, PB_ERROR_INVALID,
                    "The benchmark `%s` ran once at %.8s, but has now failed %d times in a row. "
                    "Make it repeatable, then run `perfbisect resume`.",
                    search->benchmark->run, search->graph->ids[node].hex, LASTING_FAILURES);
    search->nodes[node].state = SEARCH_NODE_FAILING;
    return TRUE;
}

/* Appends a request for each of `count` probes, up to one that turns out to have no builds. */
static gboolean request_pairs(Search *search, const SearchProbe *probes, guint count,
                              GArray *requests, GError **error)
{
    for (const SearchProbe *probe = probes; probe < probes + count; probe++) {
        g_autoptr(Build) a = NULL;
        g_autoptr(Build) b = NULL;
        if (!builds_for_probe(search, probe->a, probe, &a, error) ||
            (a && !builds_for_probe(search, probe->b, probe, &b, error)))
            return FALSE;
        if (!b)
            break;
        PairRequest request = {.builds = {g_steal_pointer(&a), g_steal_pointer(&b)},
                               .benchmark = search->benchmark,
                               .options.cut_after = probe->limit_seconds};
        g_array_append_val(requests, request);
    }
    return TRUE;
}

static void request_clear(gpointer data)
{
    PairRequest *request = data;
    build_free((Build *)request->builds[0]);
    build_free((Build *)request->builds[1]);
}

/* Measures `count` probes at once. Clears `*goes_on` where the rest of the step is outdated. */
static gboolean measure_at_once(Search *search, const SearchProbe *probes, guint count,
                                gboolean *goes_on, GError **error)
{
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(PairRequest));
    g_array_set_clear_func(requests, request_clear);
    if (!request_pairs(search, probes, count, requests, error) || !announce(search, probes, error))
        return FALSE;
    *goes_on = requests->len == count;
    if (!*goes_on)
        return TRUE;
    GPtrArray *pairs =
        session_measure_all(search->session, &g_array_index(requests, PairRequest, 0), count,
                            probes->confirmation ? "confirmation" : "probe", error);
    if (!pairs)
        return FALSE;
    for (guint i = 0; i < count; i++)
        feed(search, pairs->pdata[i]);
    g_ptr_array_extend_and_steal(search->measured, pairs);

    const SearchProbe *last = &probes[count - 1];
    guint suspect = keeps_failing(search, last->a) ? last->a : last->b;
    *goes_on = !keeps_failing(search, suspect);
    return *goes_on || give_up_on(search, suspect, last, error);
}

static gboolean measure(Search *search, GError **error)
{
    const GArray *probes = search->step->probes;
    guint machines = runner_machines(search->session->runner);
    gboolean ok = builds_before_probes(search, error), goes_on = TRUE;
    for (guint i = 0; ok && goes_on && i < probes->len; i += machines)
        ok = measure_at_once(search, &g_array_index(probes, SearchProbe, i),
                             MIN(machines, probes->len - i), &goes_on, error);
    return ok;
}

static gboolean conclude(Search *search, gboolean *finished, GError **error)
{
    gboolean goes_on = FALSE;
    if (!builds_retry_borders(search, &goes_on, error))
        return FALSE;
    /* That the figure which seemed to change most did not, says nothing yet of the others. */
    if (search->step->verdict.outcome == SEARCH_NO_CHANGE && search->figures->len > 1) {
        g_array_remove_index(search->figures, 0);
        feed_all(search);
        goes_on = TRUE;
    }
    *finished = !goes_on;
    return TRUE;
}

gboolean search_advance(Search *search, gboolean *finished, GError **error)
{
    switch (search->step->action) {
    case SEARCH_BUILD:
        return builds_make(search, error);
    case SEARCH_MEASURE:
        return measure(search, error);
    default:
        return conclude(search, finished, error);
    }
}
