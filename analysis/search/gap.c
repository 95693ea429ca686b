/* How much of the gap is worth a search, given what noise and placement do to it. */
#include "analysis/search/state.h"

#include <math.h>

/* On a noisy machine, a rest of the gap below both of these is not chased: next to the steps found
 * it is as likely an error in their size as another culprit. */
#define MINOR_SHARE 0.1
#define MINOR_CHANGE 0.05

/* Nor is a rest below both this many times the scatter among the offsets, and this share of the
 * largest step. An average over four offsets leaves about that much of the placement in the gap,
 * and a search for it ends at a commit that only moved code. */
#define PLACEMENT_REST 1.5
#define PLACEMENT_REST_SHARE 0.33

/* Measurements are averaged over the offsets once those scatter by this share of the gap. */
#define MISLEADING_SCATTER 0.2
/* Once there is a culprit, showing that another commit only moves code is worth this long. It
 * is not begun unless that is enough for a noisy machine's pairs. */
#define BYSTANDER_SECONDS 30
#define BYSTANDER_PAIRS 100

double gap_tolerance(const Search *search, const Settled *culprit)
{
    const double exact = 10; /* times the noise: with exact figures, nothing is minor */
    double threshold = search->input->threshold;
    double least = log1p(threshold);
    for (guint e = 0; search->averaged && e < search->edges->len; e++) {
        const Edge *edge = search_edge(search, e);
        if (edge == search_ends(search) || edge->scatter > 0)
            least = fmax(least, placement_tolerance(edge->at_offset, threshold));
    }
    if (!culprit)
        return least;
    double size = fabs(culprit->change);
    double minor = fmin(fmin(MINOR_SHARE * size, MINOR_CHANGE), exact * search->quiet_noise);
    double placed = fmin(PLACEMENT_REST * search->sure_scatter, PLACEMENT_REST_SHARE * size);
    return fmax(least, fmax(minor, placed));
}

/* Whether `edge` is that of a suspect that has no verdict yet. */
static bool is_open(const Search *search, const Edge *edge)
{
    return edge->confirmations->len > 0 && search->prior[edge->b] > 0 &&
           node_can_run(&search->input->nodes[edge->b]);
}

/* The edge of a suspect that placement plainly moves and that has no verdict yet, or NULL. */
static const Edge *open_placement(const Search *search, double most_pairs)
{
    for (guint e = 0; e < search->edges->len; e++) {
        const Edge *edge = search_edge(search, e);
        if (is_open(search, edge) && edge->confirmations->len < most_pairs && edge->scatter > 0)
            return edge;
    }
    return NULL;
}

bool gap_needs_averaging(const Search *search, const PairedComparison *ends)
{
    const Settled *culprit = findings_largest(search);
    const Edge *open = open_placement(search, INFINITY);
    double scatter = open ? open->scatter : 0, gap = fabs(search->gap);
    for (guint i = 0; i < search->settled->len; i++) {
        const Settled *step = &g_array_index(search->settled, Settled, i);
        if (step->layout)
            return true;
        scatter = fmax(scatter, step->blamed ? step->edge->scatter : 0);
    }
    if (gap >= gap_tolerance(search, culprit) && scatter > MISLEADING_SCATTER * gap)
        return true;
    return ends->cause == PLACEMENT_CODE && !culprit &&
           search_ends(search)->change / log(ends->estimate.ratio) < 0.5;
}

/* Noise or other steps can hide the gap that led to a suspect whose own pairs show a plain step. */
static const Edge *open_step(const Search *search, const Settled *culprit)
{
    double placement = pow(search->sure_scatter, 2) / PAIRED_OFFSETS;
    double least = gap_tolerance(search, culprit);
    for (guint e = 0; e < search->edges->len; e++) {
        const Edge *edge = search_edge(search, e);
        double variance, size = fabs(levels_residual(search, edge, &variance));
        if (is_open(search, edge) && size >= least && size >= GAP_Z * sqrt(variance + placement))
            return edge;
    }
    return NULL;
}

const Edge *gap_left_suspect(const Search *search)
{
    const Settled *culprit = findings_largest(search);
    if (culprit && culprit->censored)
        return NULL;
    const Edge *step = culprit ? open_step(search, culprit) : NULL;
    double affordable = culprit ? BYSTANDER_SECONDS / search_pair_seconds(search) : INFINITY;
    if (step || !search->averaged || affordable < BYSTANDER_PAIRS)
        return step;
    return open_placement(search, affordable);
}
