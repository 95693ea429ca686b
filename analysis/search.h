/* The search for the commits that changed a benchmark, as a pure function.
 *
 * The driver describes the history and everything measured so far, calls search_next(), does what
 * the step says, records the outcome and calls again, until the step is SEARCH_DONE. The same
 * input always gives the same step, so resuming a job is loading its pairs.
 *
 * A belief over the candidates steers the search, and may be misled for a while. It never decides:
 * a commit is blamed only once fresh pairs against each of its parents pass paired_compare(). */
#pragma once

#include "analysis/paired.h"

#include <glib.h>

typedef enum {
    SEARCH_NODE_UNKNOWN, /* not built in this job yet */
    SEARCH_NODE_BUILT,
    SEARCH_NODE_UNBUILDABLE,
    SEARCH_NODE_FAILING, /* it builds, but its benchmark always fails */
    SEARCH_NODE_SKIPPED,
} SearchNodeState;

/* What the user said about a revision during the search. It is taken on trust. */
typedef enum {
    SEARCH_MARK_NONE,
    SEARCH_MARK_LIKE_OLDER, /* the change is not here or in an ancestor */
    SEARCH_MARK_LIKE_NEWER, /* the change is here or in an ancestor */
} SearchMark;

/* A commit. Nodes are in topological order, parents first. Node 0 is the older end, and an
 * ancestor of the last node, the newer end. Both must be able to run.
 *
 * Parents outside the range are left out, so a side branch forked before the older end starts
 * with no parent. Its first commit is then compared with the older end; to have it compared with
 * its real parent, add that as a node of weight 0. */
typedef struct {
    const guint *parents; /* first parent first */
    guint parent_count;
    SearchNodeState state;
    SearchMark mark;
    guint64 identity;     /* nodes with the same value are certainly one program; 0 if unknown */
    double weight;        /* how likely a culprit it is beforehand: 1 is usual, 0 is never */
    double build_seconds; /* what building it would take now: 0 if cached */
    bool fixed_placement; /* it cannot be relinked at other offsets */
} SearchNode;

typedef enum {
    SEARCH_RUN_OK,
    SEARCH_RUN_CUT,    /* stopped at the probe's limit; `value` is the time it had taken */
    SEARCH_RUN_FAILED, /* the pair counts towards the budget, and for nothing else */
} SearchRunStatus;

typedef struct {
    double value; /* the metric; not negative */
    double seconds;
    SearchRunStatus status;
} SearchRun;

/* A pair to measure: one run of each node, back to back, in an order that the driver draws at
 * random, with both builds relinked at `offset`. */
typedef struct {
    guint a, b; /* a < b */
    int offset;
    bool confirmation;    /* a verdict rests on it, so nothing else may run meanwhile */
    double limit_seconds; /* either run may be cut short after this long; 0 for never */
} SearchProbe;

/* A measured pair. Of the probe, all but `limit_seconds` must be kept across a resume. */
typedef struct {
    SearchProbe probe;
    SearchRun a, b;
} SearchPair;

typedef struct {
    const SearchNode *nodes;
    guint node_count;        /* at least 2 */
    const SearchPair *pairs; /* in the order measured */
    guint pair_count;

    double threshold;      /* the smallest change of interest, either way: 0.01 for 1% */
    double budget_seconds; /* for the runs of all pairs together; raise it to carry on */
    double run_seconds;    /* about what a run of the quicker end takes */
    bool higher_is_better;
    bool timed;     /* the metric is the run's time, so a run cut short still gives a bound */
    guint tests;    /* how many searches (benchmarks) share the chance of a false alarm; 0 is 1 */
    guint machines; /* how many builds can run at once; 0 is 1 */
    guint32 seed;   /* breaks ties between equally good probes */
} SearchInput;

typedef struct {
    /* guint nodes, ascending. The last is the one measured. Any others could not be run, and may
     * be the culprit just as well. */
    GArray *commits;
    guint base; /* the node that it was measured against */
    PairedEstimate estimate;
    PlacementCause cause;
    double offset_ratios[PAIRED_OFFSETS]; /* NAN where nothing was measured */
} SearchChange;

/* A range that changes gradually, with no step that stands out. */
typedef struct {
    guint from, to;
    PairedEstimate estimate;
} SearchDrift;

typedef enum {
    SEARCH_FOUND,     /* there are changes or drift */
    SEARCH_NO_CHANGE, /* between the ends, a change of the threshold's size is ruled out */
    SEARCH_INCONCLUSIVE,
} SearchOutcome;

/* What is established so far. Filled in at every step; `outcome` counts only at SEARCH_DONE. */
typedef struct {
    SearchOutcome outcome;
    GArray *changes;     /* SearchChange, largest first */
    GArray *drift;       /* SearchDrift */
    GArray *remaining;   /* guint nodes still in doubt, ascending; empty once all is settled */
    PairedEstimate ends; /* the newer end over the older; only at SEARCH_DONE */
    double unexplained;  /* what changes and drift leave over of that ratio; NAN if unknown */
} SearchVerdict;

typedef enum {
    SEARCH_BUILD,   /* build all of `builds`, at once if there are machines, and set their state */
    SEARCH_MEASURE, /* measure `probes` in order; asking again before the last is fine too */
    SEARCH_DONE,
} SearchAction;

typedef enum {
    SEARCH_PHASE_ENDS,    /* do the ends differ? */
    SEARCH_PHASE_LOCATE,  /* where? */
    SEARCH_PHASE_CONFIRM, /* does the suspect differ from its parent? */
    SEARCH_PHASE_ACCOUNT, /* do the changes found explain the gap between the ends? */
} SearchPhase;

typedef struct {
    SearchAction action;
    SearchPhase phase;
    GArray *builds; /* guint nodes */
    /* SearchProbe, all on the same two built nodes. Relink them at the offsets named; if that
     * fails, set `fixed_placement` and ask again. */
    GArray *probes;
    GArray *ahead;         /* guint nodes worth building in the background, best first */
    double *belief;        /* for each node, the chance that it is the next culprit */
    double seconds_left;   /* a rough forecast, builds included */
    SearchVerdict verdict; /* the length of its `remaining` is the number of candidates left */
} SearchStep;

/* Returns what to do next. Free it with search_step_free(). */
SearchStep *search_next(const SearchInput *input);

void search_step_free(SearchStep *step);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SearchStep, search_step_free)
