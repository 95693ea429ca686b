/* The belief about where the largest unsettled step lies.
 *
 * A hypothesis is a zone and a share of the gap. The rest of the gap lies elsewhere, in lumps no
 * larger than that share or spread out, so histories with several steps fit too. Every density has
 * heavy tails: no measurement is ever final, and later ones can outvote it. */
#include "analysis/search/state.h"

#include <math.h>

/* Shares above 1 are steps that are partly undone. Share 0, which must come last, is drift. */
static const struct {
    double share, chance;
} SIZES[] = {
    {1, 0.66},    {0.7, 0.1},  {0.5, 0.06}, {0.35, 0.035}, {0.25, 0.02},
    {0.17, 0.01}, {1.4, 0.05}, {2, 0.02},   {4, 0.005},    {0, 0.04},
};

/* Placement and steps that cancel make every edge miss by some share of the gap. Without this, a
 * lesser step that happens to explain many edges would beat the largest. */
static const struct {
    double share, chance;
} BACKGROUNDS[] = {{0, 0.9}, {0.2, 0.1}};

enum {
    SIZE_COUNT = G_N_ELEMENTS(SIZES),
    DRIFT = SIZE_COUNT - 1,
    KIND_COUNT = SIZE_COUNT * G_N_ELEMENTS(BACKGROUNDS),
};

/* Half the spacing of the shares, so that a step between two of them fits either. */
#define SIZE_BLUR 0.15

/* The chance that an edge shows something that the hypothesis knows nothing of. It is far higher
 * where one side lacks commits from before the older end. */
#define SURPRISE 0.005
#define FORK_SURPRISE 0.25

/* How unevenly a spread-out remainder falls on an edge, as a share of a single lump's variance. */
#define ROUGHNESS 0.05

/* A stretch that holds this share of the gap is searched before the gap is called drift. */
#define JUMP_SHARE 0.1

/* An edge as the hypotheses see it. */
typedef struct {
    double residual, variance;
    double coverage; /* the share of the prior that it spans */
    double surprise;
} Observation;

/* Student's t with 5 degrees of freedom, less its constant factor. */
static double density(double miss, double variance)
{
    double tail = 1 + miss * miss / (5 * variance);
    return 1 / (tail * tail * tail * sqrt(variance));
}

/* The density of `miss` when `rest` lies in as few steps as it can with none above `size`. */
static double lumps_density(double miss, double variance, double covered, double rest, double size)
{
    if (fabs(rest) > fabs(size))
        return density(miss - covered * rest,
                       variance + fabs(rest * size) * covered * (1 - covered));
    return (1 - covered) * density(miss, variance) +
           covered * density(miss - rest, variance + pow(SIZE_BLUR * rest, 2));
}

/* The likelihood of an edge that shows a step of `size` `span` times, when the rest of the gap lies
 * anywhere in the history. */
static double likelihood(const Search *search, const Observation *seen, int span, double size,
                         double background)
{
    double step = span * size, rest = search->gap - size, covered = seen->coverage;
    double miss = seen->residual - step;
    double variance = seen->variance + pow(SIZE_BLUR * step, 2) + background * background;

    double spread = density(miss - covered * rest,
                            variance + rest * rest * covered * (1 - covered) * ROUGHNESS +
                                pow(SIZE_BLUR * covered * rest, 2));
    double lumps = size == 0 ? spread : lumps_density(miss, variance, covered, rest, size);
    double surprise = density(seen->residual, variance + search->gap * search->gap);
    return (1 - seen->surprise) * (lumps + spread) / 2 + seen->surprise * surprise;
}

/* Adds an edge's log likelihood to `scores`, which has a row of sizes and backgrounds for each
 * zone. */
static void weigh_edge(const Search *search, const Edge *edge, const double *zone_prior,
                       double *scores)
{
    Observation seen = {0};
    seen.residual = levels_residual(search, edge, &seen.variance);
    seen.variance += pow(edge->dilution / 2, 2); /* a bound counts as two standard errors */
    if (isinf(seen.variance))
        return;
    for (guint zone = 0; zone < search->zone_count; zone++)
        seen.coverage += zones_span(search, zone, edge) > 0 ? zone_prior[zone] : 0;
    seen.coverage = MIN(seen.coverage, 1);
    bool forked = zones_span(search, search->zone_of[search->older], edge) != 0;
    seen.surprise = forked ? FORK_SURPRISE : SURPRISE;
    /* An edge over one commit has no room for other steps, so pairs on it can clear that commit. */
    const SearchNode *newer = &search->input->nodes[edge->b];
    bool single = newer->parent_count == 1 && newer->parents[0] == edge->a;

    double by_span[3][KIND_COUNT];
    bool known[3] = {false};
    for (gsize zone = 0; zone < search->zone_count; zone++) {
        int span = zones_span(search, (guint)zone, edge);
        for (int kind = 0; kind < KIND_COUNT; kind++) {
            double size = SIZES[kind % SIZE_COUNT].share * search->gap;
            double background = single ? 0 : BACKGROUNDS[kind / SIZE_COUNT].share * search->gap;
            if (!known[span + 1])
                by_span[span + 1][kind] = log(likelihood(search, &seen, span, size, background));
            scores[zone * KIND_COUNT + kind] += by_span[span + 1][kind];
        }
        known[span + 1] = true;
    }
}

/* The prior of each zone, as a share of the whole. Stores the whole in `*total`. */
static double *zone_priors(const Search *search, double *total)
{
    double *priors = g_new0(double, search->zone_count);
    *total = 0;
    for (guint v = 0; v < search->input->node_count; v++) {
        priors[search->zone_of[v]] += search->prior[v];
        *total += search->prior[v];
    }
    for (guint zone = 0; *total > 0 && zone < search->zone_count; zone++)
        priors[zone] /= *total;
    return priors;
}

/* Turns log likelihoods into the zones' belief, the belief in drift and the expected step. */
static void normalise(Search *search, const double *zone_prior, const double *scores)
{
    double top = -INFINITY;
    for (gsize i = 0; i < (gsize)search->zone_count * KIND_COUNT; i++)
        if (zone_prior[i / KIND_COUNT] > 0)
            top = MAX(top, scores[i]);

    double steps = 0, drift = 0, shares = 0;
    for (gsize zone = 0; zone < search->zone_count; zone++)
        for (int kind = 0; zone_prior[zone] > 0 && kind < KIND_COUNT; kind++) {
            int size = kind % SIZE_COUNT;
            double mass = zone_prior[zone] * SIZES[size].chance *
                          BACKGROUNDS[kind / SIZE_COUNT].chance *
                          fmax(exp(scores[zone * KIND_COUNT + kind] - top), G_MINFLOAT);
            double share = SIZES[size].share;
            /* Steps below the threshold are what drift is made of. */
            if (size == DRIFT ||
                (share < 1 && fabs(share * search->gap) < log1p(search->input->threshold) / 2)) {
                drift += mass;
                continue;
            }
            search->zone_belief[zone] += mass;
            steps += mass;
            shares += mass * share;
        }

    for (guint zone = 0; zone < search->zone_count; zone++)
        search->zone_belief[zone] /= steps;
    search->drift_belief = drift / (steps + drift);
    search->step_size = fabs(search->gap) * shares / steps;
}

/* Whether the level plainly jumps between some station and the nearest one before it. A few
 * probes that share the gap out evenly fit drift best, but do not show that no step is there. */
static bool has_jump(const Search *search)
{
    double least = fmax(JUMP_SHARE * fabs(search->gap), log1p(search->input->threshold));
    for (guint i = 0; i < search->stations->len; i++) {
        const Station *to = &g_array_index(search->stations, Station, i), *from = NULL;
        for (guint j = 0; j < search->stations->len; j++) {
            const Station *other = &g_array_index(search->stations, Station, j);
            if (other->node < to->node && (!from || other->node > from->node) &&
                zones_reach(search, search->zone_of[other->node], to->node))
                from = other;
        }
        if (from && search->zone_belief[search->zone_of[to->node]] > 0 &&
            fabs(to->level - from->level) > least + search->noise)
            return true;
    }
    return false;
}

void belief_update(Search *search)
{
    search->belief = g_new0(double, search->input->node_count);
    search->zone_belief = g_new0(double, search->zone_count);
    search->drift_belief = 1;
    double total;
    g_autofree double *zone_prior = zone_priors(search, &total);
    if (total == 0)
        return;

    g_autofree double *scores = g_new0(double, (gsize)search->zone_count *KIND_COUNT);
    for (guint e = 0; e < search->edges->len; e++) {
        const Edge *edge = search_edge(search, e);
        /* The ends span every candidate, and have had their say through the gap. */
        if (edge->a != search->older || edge->b != search->newer)
            weigh_edge(search, edge, zone_prior, scores);
    }
    normalise(search, zone_prior, scores);
    if (search->drift_belief > 0.5 && has_jump(search))
        search->drift_belief = 0.5;

    for (guint v = 0; v < search->input->node_count; v++) {
        guint zone = search->zone_of[v];
        if (search->prior[v] > 0)
            search->belief[v] =
                search->zone_belief[zone] * search->prior[v] / (zone_prior[zone] * total);
    }
}

guint belief_best_suspect(const Search *search, double *belief)
{
    const SearchInput *input = search->input;
    g_autofree double *gathered = g_memdup2(search->belief, input->node_count * sizeof(double));
    guint best = NO_NODE;
    *belief = 0;
    for (guint v = 0; v < input->node_count; v++) {
        /* A node that cannot run hides behind its first child. */
        for (guint i = 0; i < input->nodes[v].parent_count; i++) {
            guint parent = input->nodes[v].parents[i];
            if (!node_can_run(&input->nodes[parent])) {
                gathered[v] += gathered[parent];
                gathered[parent] = 0;
            }
        }
        if (node_can_run(&input->nodes[v]) && gathered[v] > *belief) {
            best = v;
            *belief = gathered[v];
        }
    }
    return best;
}
