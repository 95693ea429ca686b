/* Measures benchmarks on two builds until each has a verdict, placement check included. */
#pragma once

#include "analysis/paired.h"
#include "daemon/session.h"

/* All are borrowed. */
typedef struct {
    BuildRequest sides[2];       /* the older and the newer; their offsets are set here */
    const GPtrArray *benchmarks; /* of Benchmark */
    /* The job's stored pairs of these commits and this purpose are replayed, so a new purpose gets
     * fresh pairs. */
    const char *purpose;
    PairedSide side;
    double threshold; /* 0.03 for 3% */
    double budget;    /* seconds of runs, for all benchmarks together */
    guint min_pairs;  /* to measure even where fewer settle the verdict; may be 0 */
} CompareRequest;

/* The outcome for one followed figure. */
typedef struct {
    char *name; /* see ends_figure_name() */
    const Benchmark *benchmark;
    char *error; /* why the benchmark could not be measured; then nothing below is set */

    Figure figure;
    gboolean identical; /* both builds are one program, so nothing was measured */
    PairedComparison outcome;
    guint cleared_pairs; /* for how many pairs the outcome has had `code_cleared` */
    /* The older side's median, and that times the ratio. Where nothing was measured, the value of
     * the warm-up run. */
    double values[2];
    /* Of SamplePair: the benchmark's, in which no run failed. One that was cut short, for being
     * many times slower than the other side, has no figures. */
    GPtrArray *pairs;
} Comparison;

/* Returns an array of Comparison, which owns them, in the order of the benchmarks. A side that does
 * not build is a PB_ERROR_INVALID. */
GPtrArray *compare_builds(Session *session, const CompareRequest *request, GError **error);

/* Whether the newer side is the worse one, by the estimate. */
gboolean comparison_is_slower(const Comparison *comparison);
/* An entry of a report's "results". One whose verdict is "found" serves as a change too. */
json_object *comparison_to_json(const Comparison *comparison);
