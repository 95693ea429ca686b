/* What search_next() derives from its input, shared by the files of this folder.
 *
 * The stages run in the order in which they are declared here, and each fills in its part of
 * Search. All changes and levels are logarithms of ratios. */
#pragma once

#include "analysis/search.h"

#define NO_NODE G_MAXUINT

/* Locating starts once the gap is this many standard errors. A false start only wastes builds. */
#define GAP_Z 3

/* How far a pair's runs are off their nodes' best. */
typedef struct {
    double both;   /* as in a slow spell */
    double either; /* as in a spike too, but not as far as its offset is just a slow one */
} Slowness;

/* Everything measured on one pair of nodes. */
typedef struct {
    guint a, b;
    GArray *pairs;         /* Pair; none on an edge that only says that a and b are one program */
    GArray *confirmations; /* those of the pairs that were measured as confirmations */
    GArray *slowness;      /* Slowness, for each pair */
    guint both_cut;        /* pairs dropped because both runs were cut short */

    /* A summary under a noise model: good for steering, not for verdicts. */
    double at_offset[PAIRED_OFFSETS], error_at_offset[PAIRED_OFFSETS];
    double scatter;       /* among the offsets, where that is plainly more than noise; else 0 */
    double change, error; /* error is INFINITY where nothing is known */
    double dilution;      /* further doubt about `change`, since the machine was slow */
} Edge;

/* A node that some edge touches. */
typedef struct {
    guint node;
    double best;                    /* at offset 0, as a logarithm that is lower for better */
    double best_at[PAIRED_OFFSETS]; /* the same at each offset, of its own runs alone */
    guint runs_at[PAIRED_OFFSETS];
    double run_seconds; /* what a run of it takes */
    double level;       /* the unexplained change from the older end to here */
} Station;

/* A step whose size a confirmation has settled, whether or not it reaches the threshold. */
typedef struct {
    guint node;
    const Edge *edge;
    bool blamed, layout, censored;
    double change, least, most; /* the confirmed estimate, and its interval */
} Settled;

typedef struct {
    const SearchInput *input;

    guint older, newer; /* the ends, moved inwards by the user's marks */
    double *prior;      /* for each node; 0 where it cannot be the next culprit */

    GArray *edges;    /* Edge */
    GArray *stations; /* Station */
    guint *station_of;
    double noise;         /* the scatter of a typical pair */
    double quiet_noise;   /* and of one on a quiet machine */
    double spent_seconds; /* on all runs */
    double scatter;       /* the largest of any edge */
    double sure_scatter;  /* the second largest: one alone may be a run of bad luck */
    bool averaged;        /* changes are averaged over the offsets, not taken at offset 0 */

    /* Nodes that are ancestors of the same stations form a zone: no edge tells them apart. */
    guint *zone_of;
    guint zone_count;
    GArray *zone_bits; /* guint64: for each zone, a bit for each station */

    GArray *settled; /* Settled */

    double gap, gap_error; /* the change between the ends that is not settled */

    double *belief; /* for each node; sums to 1 unless no candidate is left */
    double *zone_belief;
    double drift_belief; /* the chance that no single step stands out of the gap */
    double step_size;    /* the expected size of the next culprit's step, not negative */
} Search;

static inline bool node_can_run(const SearchNode *node)
{
    return node->state == SEARCH_NODE_UNKNOWN || node->state == SEARCH_NODE_BUILT;
}

static inline Edge *search_edge(const Search *search, guint index)
{
    return &g_array_index(search->edges, Edge, index);
}

static inline Station *search_station(const Search *search, guint node)
{
    guint index = search->station_of[node];
    return index == NO_NODE ? NULL : &g_array_index(search->stations, Station, index);
}

static inline double search_pair_seconds(const Search *search)
{
    return search->spent_seconds / MAX(search->input->pair_count, 1);
}

/* range.c: the shape of the history. */

void range_load(Search *search);

/* A node that can run, with the ancestors that cannot and so hide behind it. */
typedef struct {
    GArray *commits; /* guint, ascending; the last is the one that can run */
    GArray *bases;   /* guint: the nearest ancestors that can run, first parent first */
} Suspect;

Suspect suspect_of(const Search *search, guint node);
void suspect_clear(Suspect *suspect);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suspect, suspect_clear)

/* edges.c: the pairs, grouped and summarised. */

void edges_load(Search *search);
/* Sets every edge's `change` and `error` as `averaged` says. */
void edges_summarise(Search *search);
/* NULL if nothing was measured on these nodes. The ends always have an edge. */
const Edge *edges_find(const Search *search, guint a, guint b);
bool edges_can_relink(const Search *search, guint a, guint b);

static inline const Edge *search_ends(const Search *search)
{
    return edges_find(search, search->older, search->newer);
}

/* zones.c: which edges span which nodes. */

void zones_load(Search *search);
/* 1 if the nodes of `zone` are ancestors of the station `node` (or include it), else 0. */
int zones_reach(const Search *search, guint zone, guint node);
/* How a step in `zone` shows on `edge`: +1, 0, or -1 where only `a` descends from it. */
int zones_span(const Search *search, guint zone, const Edge *edge);

/* findings.c: what the confirmations prove. */

/* Fills in `settled` and `verdict->changes`, and clears the prior of what is settled. */
void findings_load(Search *search, SearchVerdict *verdict);
/* Judges a suspect against its bases, and stores in `*base` the one that decided it or that needs
 * more pairs. It has changed only if it differs from every base in the same direction. */
PairedComparison findings_judge(const Search *search, const Suspect *suspect, guint *base);
/* Judges the ends. With `residual`, the changes found so far are taken out first. */
PairedComparison findings_judge_ends(const Search *search, bool residual);
/* The largest change found that is not one of placement, or NULL. */
const Settled *findings_largest(const Search *search);

/* levels.c: one level for each station, fitted to all edges. */

/* An edge's change less the settled steps that it spans, with the variance of that. */
double levels_residual(const Search *search, const Edge *edge, double *variance);
void levels_fit(Search *search);

/* gap.c: what is worth a search. */

/* The smallest gap that is, next to `culprit`, which may be NULL. */
double gap_tolerance(const Search *search, const Settled *culprit);
/* Whether placement misleads the measurements at offset 0, or hides the gap from them. */
bool gap_needs_averaging(const Search *search, const PairedComparison *ends);
/* The edge of a suspect that the search turned away from and that deserves its verdict, or NULL. */
const Edge *gap_left_suspect(const Search *search);

/* belief.c: where the next step lies. */

void belief_update(Search *search);
/* The node that can run and has the most belief, counting what hides behind it, or NO_NODE. */
guint belief_best_suspect(const Search *search, double *belief);

/* probes.c: what to measure next. */

typedef struct {
    guint a, b;
    double belief; /* that the step lies between them; -1 if no measurement would tell anything */
    double pairs;  /* about how many it takes to see whether the step lies between them */
} Choice;

/* Chooses two nodes, one of which may be unbuilt, by information per second. Appends to `spread`
 * up to `count` unbuilt nodes that split the belief evenly. */
Choice probes_choose(const Search *search, guint count, GArray *spread);

/* requests.c: each fills in `step` with the builds that are missing, or else with pairs. */

/* At least `least` pairs like `probe`. With `spread`, each goes to the offset with the fewest. */
void requests_pairs(const Search *search, SearchProbe probe, bool spread, double least,
                    SearchStep *step);
void requests_ends(const Search *search, const PairedComparison *ends, SearchStep *step);
void requests_confirmation(const Search *search, guint node, SearchStep *step);
