/* Chooses the measurement that tells the most per second.
 *
 * The belief among a node's ancestors is costly to find for every node of a graph, but takes one
 * pass for the nodes of a single path. So new probes are drawn from the path that holds the most
 * belief, which turns into a side branch as soon as the belief does. */
#include "analysis/search/state.h"

#include <math.h>

/* A step shows once it is this many standard errors large. */
#define VISIBLE_Z 2.5

/* More pairs on an edge change nothing once the step would be this many standard errors. */
#define RESOLVED_Z 10

/* Real histories have many lesser steps, which blur an edge by about this share of the step. Pairs
 * cannot remove that, so they are worth less as the edge's error falls below it. */
#define BLURRED_SHARE 0.4

/* This many commits from a broken one, a commit is half as likely to be broken too. */
#define BROKEN_STRETCH 30.0

/* The seed moves scores by this much: enough to break ties, too little to matter otherwise. */
#define JITTER 1e-6

typedef struct {
    guint node;
    double below;  /* the belief in this node and its ancestors */
    double broken; /* the chance that it cannot be built or run */
} Stop;

typedef struct {
    const Search *search;
    double pairs_needed;
    Choice best;
    double best_score;
} Chooser;

/* The path to the newer end with the most belief on it, oldest node first. */
static GArray *heaviest_path(const Search *search)
{
    const SearchNode *nodes = search->input->nodes;
    g_autofree double *weight = g_new(double, search->newer + 1);
    g_autofree guint *previous = g_new(guint, search->newer + 1);
    for (guint v = 0; v <= search->newer; v++) {
        previous[v] = NO_NODE;
        for (guint i = 0; v != search->older && i < nodes[v].parent_count; i++)
            if (previous[v] == NO_NODE || weight[nodes[v].parents[i]] > weight[previous[v]])
                previous[v] = nodes[v].parents[i];
        weight[v] = search->belief[v] + (previous[v] == NO_NODE ? 0 : weight[previous[v]]);
    }

    guint length = 0;
    for (guint v = search->newer; v != NO_NODE; v = previous[v])
        length++;
    GArray *path = g_array_sized_new(FALSE, TRUE, sizeof(Stop), length);
    g_array_set_size(path, length);
    for (guint v = search->newer; v != NO_NODE; v = previous[v])
        g_array_index(path, Stop, --length).node = v;
    return path;
}

static void sum_belief_below(const Search *search, Stop *stops, guint count)
{
    const SearchNode *nodes = search->input->nodes;
    g_autofree guint *first_stop = g_new(guint, search->newer + 1);
    for (guint v = 0; v <= search->newer; v++)
        first_stop[v] = NO_NODE;
    for (guint i = 0; i < count; i++)
        first_stop[stops[i].node] = i;

    for (guint v = search->newer + 1; v-- > 0;) {
        if (first_stop[v] == NO_NODE)
            continue;
        stops[first_stop[v]].below += search->belief[v];
        for (guint i = 0; i < nodes[v].parent_count; i++)
            first_stop[nodes[v].parents[i]] = MIN(first_stop[nodes[v].parents[i]], first_stop[v]);
    }
    for (guint i = 1; i < count; i++)
        stops[i].below += stops[i - 1].below;
}

static bool is_broken(const SearchNode *node)
{
    return node->state == SEARCH_NODE_UNBUILDABLE || node->state == SEARCH_NODE_FAILING;
}

/* Broken commits come in stretches, so each untried stop takes after the nearest tried ones. */
static void guess_broken(const SearchNode *nodes, Stop *stops, guint count)
{
    guint left = 0;
    for (guint right = 1; right < count; right++) {
        const SearchNode *node = &nodes[stops[right].node];
        if (node->state != SEARCH_NODE_BUILT && !is_broken(node))
            continue;
        for (guint i = left + 1; i < right; i++) {
            double to_left = i - left, to_right = right - i;
            double from_left = is_broken(&nodes[stops[left].node]) / (1 + to_left / BROKEN_STRETCH);
            double from_right = is_broken(node) / (1 + to_right / BROKEN_STRETCH);
            stops[i].broken = (from_left * to_right + from_right * to_left) / (right - left);
        }
        left = right;
    }
}

/* The doubt about a yes or no with this chance, from 0 to 1. It values near-certain answers less
 * than entropy does, which saved runs in simulation: the confirmation checks those anyway. */
static double information(double chance)
{
    return fmax(4 * chance * (1 - chance), 0);
}

static double run_seconds(const Search *search, guint node, double otherwise)
{
    const Station *station = search_station(search, node);
    return station && isfinite(station->run_seconds) ? station->run_seconds : otherwise;
}

/* Scores a measurement that spans `belief`, and that works with the chance `works`. */
static void consider(Chooser *chooser, guint a, guint b, double belief, double works)
{
    const Search *search = chooser->search;
    const SearchNode *nodes = search->input->nodes;
    if (a >= b || !node_can_run(&nodes[a]) || !node_can_run(&nodes[b]))
        return;

    double pairs = chooser->pairs_needed, seconds = 0;
    if (nodes[a].state == SEARCH_NODE_UNKNOWN || nodes[b].state == SEARCH_NODE_UNKNOWN) {
        seconds = nodes[nodes[a].state == SEARCH_NODE_UNKNOWN ? a : b].build_seconds;
    } else {
        const Edge *edge = edges_find(search, a, b);
        if (edge && edge->error * RESOLVED_Z < search->step_size)
            return;
        works /= edge ? 1 + pow(BLURRED_SHARE * search->step_size / edge->error, 2) : 1;
        /* It takes as many pairs again to overturn what an edge says. */
        pairs = MAX(pairs, edge ? edge->pairs->len : 0);
        pairs *= edge ? 1 + edge->both_cut : 1;
    }
    double usual =
        (run_seconds(search, search->older, 0) + run_seconds(search, search->newer, 0)) / 2;
    seconds += pairs * (run_seconds(search, a, usual) + run_seconds(search, b, usual));

    guint32 draw = (search->input->seed + a + b) * 2654435761U;
    double score =
        works * information(fabs(belief)) / (seconds + JITTER) * (1 + JITTER * draw / G_MAXUINT32);
    if (score > chooser->best_score) {
        chooser->best_score = score;
        chooser->best.a = a;
        chooser->best.b = b;
        chooser->best.belief = fabs(belief);
    }
}

static void consider_measured_edges(Chooser *chooser)
{
    const Search *search = chooser->search;
    for (guint e = 0; e < search->edges->len; e++) {
        const Edge *edge = search_edge(search, e);
        double belief = 0;
        for (guint zone = 0; zone < search->zone_count; zone++)
            belief += zones_span(search, zone, edge) ? search->zone_belief[zone] : 0;
        consider(chooser, edge->a, edge->b, belief, 1);
    }
}

/* Pairs each stop with its nearest built neighbours, since a short edge spans few other steps. */
static void consider_path(Chooser *chooser, const Stop *stops, guint count)
{
    const Search *search = chooser->search;
    const SearchNode *nodes = search->input->nodes;
    Stop left = {.node = search->older};
    guint right = 0;
    for (guint i = 0; i < count; i++) {
        const Stop *stop = &stops[i];
        while (right + 1 < count &&
               (right <= i || nodes[stops[right].node].state != SEARCH_NODE_BUILT))
            right++;
        consider(chooser, left.node, stop->node, stop->below - left.below, 1 - stop->broken);
        if (nodes[stop->node].state == SEARCH_NODE_BUILT)
            left = *stop;
        else
            consider(chooser, stop->node, stops[right].node, stops[right].below - stop->below,
                     1 - stop->broken);
    }
}

/* Appends the unbuilt stop nearest to each of `wanted` evenly spaced levels of belief. */
static void spread_out(const Search *search, const Stop *stops, guint count, guint wanted,
                       GArray *spread)
{
    g_autofree double *best_fit = g_new0(double, wanted + 2);
    g_autofree guint *best = g_new(guint, wanted + 2);
    for (guint i = 0; i < count; i++) {
        double position = stops[i].below * (wanted + 1);
        guint level = MIN((guint)(position + 0.5), wanted + 1);
        double fit = (1 - stops[i].broken) * (1 - fabs(position - level));
        if (search->input->nodes[stops[i].node].state == SEARCH_NODE_UNKNOWN &&
            fit > best_fit[level]) {
            best_fit[level] = fit;
            best[level] = stops[i].node;
        }
    }
    for (guint level = 1; level <= wanted; level++)
        if (best_fit[level] > 0)
            g_array_append_val(spread, best[level]);
}

Choice probes_choose(const Search *search, guint count, GArray *spread)
{
    g_autoptr(GArray) path = heaviest_path(search);
    Stop *stops = &g_array_index(path, Stop, 0);
    sum_belief_below(search, stops, path->len);
    guess_broken(search->input->nodes, stops, path->len);
    spread_out(search, stops, path->len, count, spread);

    double visible = VISIBLE_Z * search->noise / fmax(search->step_size, JITTER);
    Chooser chooser = {
        .search = search,
        .pairs_needed = fmax(visible * visible, search->averaged ? PAIRED_OFFSETS : 1),
        .best = {.belief = -1},
    };
    consider_measured_edges(&chooser);
    consider_path(&chooser, stops, path->len);
    chooser.best.pairs = chooser.pairs_needed;
    return chooser.best;
}
