/* Statistics on pairs: two runs made back to back, in random order.
 *
 * If two builds are alike, the random order makes each pair a coin toss for which of them looks
 * slower, whatever the machine does. The tests here bet on those tosses. They assume no noise
 * distribution, and stay valid however often they are consulted, so the caller may ask after
 * every pair and stop at the first answer.
 *
 * Leave out pairs in which a run failed, and pass the rest in the order they were measured. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Code offsets over which the placement check spreads its pairs. Offset 0 is the build as is. */
enum {
    PAIRED_OFFSETS = 4
};

/* How often an interval covers the true ratio. */
#define PAIRED_CONFIDENCE 0.95

typedef struct {
    double a, b;       /* the metric on the earlier and the later build; not negative */
    bool a_cut, b_cut; /* the run was cut short, so its value is only a lower bound */
    int offset;        /* 0 to PAIRED_OFFSETS - 1, the same for both runs */
} Pair;

typedef enum {
    PAIRED_EITHER, /* a change either way is of interest */
    PAIRED_WORSE,  /* only a slowdown is: a speed-up rules the threshold out */
    PAIRED_BETTER,
} PairedSide;

/* Everything but `threshold` may be left zero. */
typedef struct {
    double threshold; /* the smallest change of interest: 0.03 for 3% */
    PairedSide side;
    bool higher_is_better;
    size_t tests;       /* how many comparisons (benchmarks) share the 1% chance of a false alarm */
    double quiet_value; /* the geometric mean of a and b on a quiet machine, if seen elsewhere */
    bool offsets;       /* both builds can be had at every offset; for paired_compare() */
} PairedOptions;

typedef enum {
    PAIRED_UNDECIDED,
    PAIRED_CHANGED,   /* no change is ruled out, and the estimate reaches the threshold */
    PAIRED_RULED_OUT, /* the interval holds no change of the threshold's size */
} PairedVerdict;

/* The median of b over a. A busy machine dilutes an effect, so the estimate leans on the pairs
 * from quiet spells, and the interval allows for the dilution of the others.
 *
 * An end of the interval that the pairs do not bound (under 7 pairs, runs cut short, a value of
 * zero on one side) is 0 or INFINITY. `ratio` is always finite and positive; 1 without pairs. */
typedef struct {
    double ratio, low, high;
    bool censored;   /* runs were cut short or gave zero: the change is at least this large */
    bool slow_spell; /* most pairs were measured while the machine was slow */
    size_t pairs;
} PairedEstimate;

typedef struct {
    PairedVerdict verdict;
    PairedEstimate estimate;
} PairedResult;

/* The logarithm of b over a. It is finite also where a value is zero. */
double pair_log_ratio(const Pair *pair);

/* Whether a change of this size reaches the threshold, on a side that matters. */
bool paired_of_interest(const PairedOptions *options, double log_ratio);

/* Whether the interval holds no such change. */
bool paired_rules_out(const PairedOptions *options, const PairedEstimate *estimate);

/* Judges the pairs as one sample, ignoring their offsets: for counter tables and the like. */
PairedResult paired_test(const Pair *pairs, size_t count, const PairedOptions *options);

typedef enum {
    PLACEMENT_UNCHECKED, /* offsets cannot be had, or nothing changed */
    PLACEMENT_CODE,      /* the change stays when averaged over the offsets */
    PLACEMENT_LAYOUT,    /* the builds differ as they are, but not on average: nobody's fault */
} PlacementCause;

typedef struct {
    PairedVerdict verdict;
    PlacementCause cause;    /* of a PAIRED_CHANGED verdict */
    PairedEstimate estimate; /* averaged over the offsets; for PLACEMENT_LAYOUT, at offset 0 */
    double offset_ratios[PAIRED_OFFSETS]; /* NAN where nothing was measured */
    int next_offset;                      /* where to measure the next pair while undecided */
    bool code_cleared; /* the average is ruled out, so a change could only be one of layout */
} PairedComparison;

/* The smallest change of the average over the offsets that counts as one of code, in log units.
 * It exceeds the threshold where the offsets' log ratios lie far apart. */
double placement_tolerance(const double log_ratios[PAIRED_OFFSETS], double threshold);

/* Judges two builds, placement check included. Start with no pairs, and measure one more at
 * `next_offset` for as long as the verdict is PAIRED_UNDECIDED and the budget lasts. A regression
 * is PAIRED_CHANGED with a cause other than PLACEMENT_LAYOUT. If a relink fails, clear
 * `options->offsets` and carry on: pairs at other offsets than 0 are then ignored. */
PairedComparison paired_compare(const Pair *pairs, size_t count, const PairedOptions *options);
