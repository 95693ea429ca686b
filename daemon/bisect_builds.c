/* The builds of one search, made so that the machine's cores stay busy. */
#include "daemon/bisect_builds.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

/* A warm-up is cut short at this many times the ends' runs, and never before the floor. */
#define WARM_UP_CUT_FACTOR 20
#define WARM_UP_CUT_FLOOR_SECONDS 2.0

/* Quicker builds are not worth making before they are known to be needed. */
#define AHEAD_BUILD_SECONDS 1.0
/* Each further build at once tells less than the one before, and takes as much memory. */
#define MOST_LOCAL_BUILDS 4

void builds_learn(Search *search, guint node, const Build *build, const Footprint *footprint)
{
    const Figure *figure = search_figure(search);
    gboolean runs =
        footprint && search_to_run(footprint->sample, figure).status != SEARCH_RUN_FAILED;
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

static gboolean holds(const GArray *nodes, guint node)
{
    for (guint i = 0; i < nodes->len; i++)
        if (g_array_index(nodes, guint, i) == node)
            return TRUE;
    return FALSE;
}

void builds_price(Search *search)
{
    for (guint i = 0; i < search->graph->count; i++)
        if (search->nodes[i].build_seconds > 0)
            search->nodes[i].build_seconds =
                search->build_seconds / (holds(search->ahead, i) ? 2 : 1);
}

static void stop_building_ahead(Search *search)
{
    runner_stop_prefetching(search->session->runner);
    g_array_set_size(search->ahead, 0);
}

static void build_ahead(Search *search, guint node)
{
    if (holds(search->ahead, node))
        return;
    BuildRequest request = graph_request(search->graph, node, 0);
    session_prefetch(search->session, &request);
    g_array_append_val(search->ahead, node);
}

/* Builds a node and warms it up, or finds that done. The node's state says whether it can run. */
static Build *prepare(Search *search, guint node, gboolean retry, GError **error)
{
    Session *session = search->session;
    BuildRequest request = graph_request(search->graph, node, 0);
    request.retry = retry;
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
    builds_learn(search, node, build, footprint);
    return g_steal_pointer(&build);
}

gboolean builds_for_probe(Search *search, guint node, const SearchProbe *probe, Build **build,
                          GError **error)
{
    g_autoptr(Build) plain = prepare(search, node, FALSE, error);
    if (!plain || search->nodes[node].state != SEARCH_NODE_BUILT)
        return plain != NULL;
    if (probe->offset == 0) {
        *build = g_steal_pointer(&plain);
        return TRUE;
    }
    BuildRequest request = graph_request(search->graph, node, probe->offset);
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

static double child_cpu_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC;
}

/* On such a machine a build seems to need few cores, but none is free for a second. */
static gboolean machine_is_crowded(void)
{
    double load;
    return getloadavg(&load, 1) == 1 && load > 2 * g_get_num_processors();
}

/* Learns from a build that had the machine to itself how long one takes, and how many fit. */
static void learn_cost(Search *search, const Build *build, double cpu_seconds)
{
    /* Few builds keep their cores busy throughout. */
    const double slack = 0.3;
    search->build_seconds = (search->build_seconds + build->seconds) / 2;
    search->build_cores = MAX(cpu_seconds / build->seconds, 1);
    double fit = g_get_num_processors() / search->build_cores + slack;
    if (build->seconds >= AHEAD_BUILD_SECONDS && runner_machines(search->session->runner) == 1)
        search->machines = machine_is_crowded() ? 1 : (guint)CLAMP(fit, 1, MOST_LOCAL_BUILDS);
}

/* Waits for the build of `node`, but does not run it yet. */
static gboolean finish_build(Search *search, guint node, GError **error)
{
    gboolean alone = search->ahead->len == 0;
    double cpu_seconds = child_cpu_seconds();
    BuildRequest request = graph_request(search->graph, node, 0);
    if (!session_step(search->session, error, "building %.8s", request.commit.hex))
        return FALSE;
    g_autoptr(Build) build = session_build(search->session, &request, error);
    if (build && build->ok && !build->cached && alone)
        learn_cost(search, build, child_cpu_seconds() - cpu_seconds);
    return build != NULL;
}

gboolean builds_make(Search *search, GError **error)
{
    const GArray *builds = search->step->builds;
    gboolean guessed = FALSE;
    for (guint i = 0; i < builds->len; i++)
        guessed |= holds(search->ahead, g_array_index(builds, guint, i));
    if (!guessed)
        stop_building_ahead(search);
    for (guint i = 1; i < builds->len; i++)
        build_ahead(search, g_array_index(builds, guint, i));

    for (guint i = 0; i < builds->len; i++) {
        guint node = g_array_index(builds, guint, i);
        g_autoptr(Build) build =
            finish_build(search, node, error) ? prepare(search, node, FALSE, error) : NULL;
        if (!build)
            return FALSE;
    }
    stop_building_ahead(search);
    return TRUE;
}

/* The relinked builds that the step's probes need and that are not cached, as BuildRequests. */
static GArray *missing_relinks(const Search *search)
{
    GArray *requests = g_array_new(FALSE, FALSE, sizeof(BuildRequest));
    const GArray *probes = search->step->probes;
    gboolean seen[PAIRED_OFFSETS] = {TRUE};
    for (guint i = 0; i < probes->len; i++) {
        const SearchProbe *probe = &g_array_index(probes, SearchProbe, i);
        for (int side = 0; side < 2 && !seen[probe->offset]; side++) {
            BuildRequest request =
                graph_request(search->graph, side ? probe->b : probe->a, probe->offset);
            g_autoptr(Build) found = runner_find_build(search->session->runner, &request);
            if (!found)
                g_array_append_val(requests, request);
        }
        seen[probe->offset] = TRUE;
    }
    return requests;
}

/* A relink is mostly cache look-ups on one core, so even one machine makes two at once. */
static gboolean relink(Search *search, GError **error)
{
    g_autoptr(GArray) requests = missing_relinks(search);
    guint at_once = MAX(search->machines, 2);
    for (guint i = 0, started = 1; i < requests->len; i++) {
        if (!session_step(search->session, error, "relinking at other offsets"))
            return FALSE;
        for (; started < MIN(i + at_once, requests->len); started++)
            session_prefetch(search->session, &g_array_index(requests, BuildRequest, started));
        g_autoptr(Build) build =
            session_build(search->session, &g_array_index(requests, BuildRequest, i), error);
        if (!build)
            return FALSE;
    }
    return TRUE;
}

gboolean builds_before_probes(Search *search, GError **error)
{
    const SearchStep *step = search->step;
    if (step->phase == SEARCH_PHASE_CONFIRM || step->phase == SEARCH_PHASE_ACCOUNT)
        stop_building_ahead(search);
    if (!relink(search, error))
        return FALSE;

    /* A benchmark on one core leaves the others idle. A build that needs them all delays the runs,
     * which pays only for the first probe, since that is no guess. */
    double cores = 1 + (step->phase == SEARCH_PHASE_ENDS ? 1 : round(search->build_cores));
    if (search->parallel || search->machines > 1 || g_get_num_processors() < cores ||
        search->ahead->len > 0 || search->build_seconds < AHEAD_BUILD_SECONDS ||
        machine_is_crowded())
        return TRUE;
    if (step->ahead->len > 0)
        build_ahead(search, g_array_index(step->ahead, guint, 0));
    return TRUE;
}

gboolean builds_retry_borders(Search *search, gboolean *revived, GError **error)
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
