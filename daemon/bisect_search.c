/* The search for the changes of one benchmark. */
#include "daemon/bisect_search.h"

#include "daemon/bisect.h"

#include <math.h>

/* Pairs on the ends that rank the figures of one output. They count for nothing else. */
#define SURVEY_PAIRS 5
/* A warm-up is cut short at this many times the ends' runs, and never before the floor. */
#define WARM_UP_CUT_FACTOR 20
#define WARM_UP_CUT_FLOOR_SECONDS 2.0

void search_free(Search *search)
{
    g_free(search->nodes);
    g_free(search->retried);
    g_array_unref(search->figures);
    g_ptr_array_unref(search->measured);
    g_array_unref(search->pairs);
    g_free(search->unchecked);
    g_clear_pointer(&search->step, search_step_free);
    g_free(search);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

static SearchRun to_run(const Sample *sample, const Figure *wanted)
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
                      to_run(pair->samples[0], search_figure(search)),
                      to_run(pair->samples[1], search_figure(search))};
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
        SearchRun a = to_run(pair->samples[0], figure), b = to_run(pair->samples[1], figure);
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

/* Records what the first run of a node's build showed, for every commit with the same tree. */
static void learn(Search *search, guint node, const Build *build, const Footprint *footprint)
{
    const Figure *figure = search_figure(search);
    gboolean runs = footprint && to_run(footprint->sample, figure).status != SEARCH_RUN_FAILED;
    search->nodes[node].state = !build->ok ? SEARCH_NODE_UNBUILDABLE
                                : runs     ? SEARCH_NODE_BUILT
                                           : SEARCH_NODE_FAILING;
    search->retried[node] |= !build->cached;
    for (guint i = 0; i < search->graph->count; i++)
        if (search->graph->trees[i] == search->graph->trees[node]) {
            search->nodes[i].build_seconds = 0;
            search->nodes[i].fixed_placement |= !build->linked;
            if (runs)
                search->nodes[i].identity = footprint->identity;
        }
    if (runs && !build->linked && !search->unchecked)
        search->unchecked = g_strdup("the build links nothing through a compiler on PATH");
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
        learn(search, node, ends->builds[side], footprint);
        search->nodes[node].state = SEARCH_NODE_BUILT;
        if (footprint->sample->status == SAMPLE_OK)
            search->run_seconds = MAX(search->run_seconds, footprint->sample->seconds);
    }
    return g_steal_pointer(&search);
}

void search_plan(Search *search, double seconds_left)
{
    for (guint i = 0; i < search->graph->count; i++)
        if (search->nodes[i].build_seconds > 0)
            search->nodes[i].build_seconds = search->build_seconds;
    const Job *job = search->session->job;
    g_clear_pointer(&search->step, search_step_free);
    search->step = search_next(&(SearchInput){
        .nodes = search->nodes,
        .node_count = search->graph->count,
        .pairs = (const SearchPair *)(void *)search->pairs->data,
        .pair_count = search->pairs->len,
        .threshold = bisect_threshold(job) / 100,
        .budget_seconds = search->spent + seconds_left,
        .higher_is_better = search_figure(search)->higher_is_better,
        .timed = benchmark_is_timed(search->benchmark),
        .tests = search->tests,
        .seed = job->seed,
    });
}

/* Builds a node and warms it up, or finds that done. The node's state says whether it can run. */
static Build *prepare(Search *search, guint node, gboolean retry, GError **error)
{
    Session *session = search->session;
    BuildRequest request = {.commit = search->graph->ids[node], .retry = retry};
    g_autoptr(Build) build = retry ? NULL : runner_find_build(session->runner, &request);
    if (build && runner_footprint(session->runner, build, search->benchmark) &&
        search->nodes[node].state == SEARCH_NODE_BUILT)
        return g_steal_pointer(&build);
    if (!build && !session_step(session, error, "building %.8s", request.commit.hex))
        return NULL;
    g_clear_pointer(&build, build_free);
    if (!(build = session_build(session, &request, error)))
        return NULL;

    double cut_after =
        benchmark_is_timed(search->benchmark)
            ? MAX(WARM_UP_CUT_FLOOR_SECONDS, WARM_UP_CUT_FACTOR * search->run_seconds)
            : 0;
    const Footprint *footprint = NULL;
    if (build->ok &&
        !(footprint = session_warm_up(session, build, search->benchmark, cut_after, error)))
        return NULL;
    learn(search, node, build, footprint);
    if (build->ok && !build->cached)
        search->build_seconds = (search->build_seconds + build->seconds) / 2;
    return g_steal_pointer(&build);
}

/* A node's build at the offset of `probe`. Leaves `*build` NULL where it turns out that there is
 * none, and tells the search so through the node. */
static gboolean build_for(Search *search, guint node, const SearchProbe *probe, Build **build,
                          GError **error)
{
    g_autoptr(Build) plain = prepare(search, node, FALSE, error);
    if (!plain || search->nodes[node].state != SEARCH_NODE_BUILT)
        return plain != NULL;
    if (probe->offset == 0) {
        *build = g_steal_pointer(&plain);
        return TRUE;
    }
    BuildRequest request = {.commit = plain->commit, .offset = probe->offset, .retry = TRUE};
    g_autoptr(Build) moved = session_build(search->session, &request, error);
    if (!moved)
        return FALSE;
    if (runner_offset_works(search->session->runner, plain, moved, search->benchmark)) {
        *build = g_steal_pointer(&moved);
        return TRUE;
    }
    search->nodes[node].fixed_placement = TRUE;
    g_free(search->unchecked);
    search->unchecked = g_strdup(moved->ok ? "relinking does not move the code that it runs"
                                           : "the build fails when it is relinked");
    return TRUE;
}

static gboolean announce(Search *search, const SearchProbe *probe, GError **error)
{
    const char *a = search->graph->ids[probe->a].hex, *b = search->graph->ids[probe->b].hex;
    if (search->step->phase == SEARCH_PHASE_ENDS)
        return session_step(search->session, error, "comparing the ends");
    const char *verb = search->step->phase == SEARCH_PHASE_CONFIRM ? "confirming" : "measuring";
    return session_step(search->session, error, "%s %.8s against %.8s", verb, b, a);
}

static gboolean measure(Search *search, GError **error)
{
    const GArray *probes = search->step->probes;
    for (guint i = 0; i < probes->len; i++) {
        const SearchProbe *probe = &g_array_index(probes, SearchProbe, i);
        g_autoptr(Build) a = NULL;
        g_autoptr(Build) b = NULL;
        if (!announce(search, probe, error) || !build_for(search, probe->a, probe, &a, error) ||
            (a && !build_for(search, probe->b, probe, &b, error)))
            return FALSE;
        if (!b)
            break;
        SamplePair *pair =
            session_measure(search->session, (const Build *[]){a, b}, search->benchmark,
                            probe->confirmation ? "confirmation" : "probe",
                            &(RunOptions){.cut_after = probe->limit_seconds}, error);
        if (!pair)
            return FALSE;
        g_ptr_array_add(search->measured, pair);
        feed(search, pair);
    }
    return TRUE;
}

static gboolean build_all(Search *search, GError **error)
{
    for (guint i = 0; i < search->step->builds->len; i++) {
        g_autoptr(Build) build =
            prepare(search, g_array_index(search->step->builds, guint, i), FALSE, error);
        if (!build)
            return FALSE;
    }
    return TRUE;
}

/* An earlier job's failure may have been the machine's. Tries those that border a culprit again,
 * and sets `*revived` if one builds now. */
static gboolean retry_borders(Search *search, gboolean *revived, GError **error)
{
    const GArray *changes = search->step->verdict.changes;
    for (guint i = 0; i < changes->len; i++) {
        const GArray *commits = g_array_index(changes, SearchChange, i).commits;
        for (int last = 0; last < 2 && commits->len > 1; last++) {
            guint node = g_array_index(commits, guint, last ? commits->len - 2 : 0);
            if (search->nodes[node].state != SEARCH_NODE_UNBUILDABLE || search->retried[node])
                continue;
            search->retried[node] = TRUE;
            g_autoptr(Build) build = prepare(search, node, TRUE, error);
            if (!build)
                return FALSE;
            *revived |= build->ok;
        }
    }
    return TRUE;
}

static gboolean conclude(Search *search, gboolean *finished, GError **error)
{
    gboolean goes_on = FALSE;
    if (!retry_borders(search, &goes_on, error))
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
        return build_all(search, error);
    case SEARCH_MEASURE:
        return measure(search, error);
    default:
        return conclude(search, finished, error);
    }
}
