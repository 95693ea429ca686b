/* What the parts of the track driver share.
 *
 * A track job measures its newer end as a branch's tip or, with the option "fill", every commit of
 * the branch from its older end to its newer. Positions are those of the branch's line. */
#pragma once

#include "daemon/compare.h"
#include "store/branches.h"
#include "store/series.h"

typedef struct {
    Session *session;
    const TrackedBranch *branch;
    double threshold;
    gint64 position; /* of the commit being measured */
    CommitId commit;
    const Build *build;
    GPtrArray *kept; /* the arrays of Comparison made for it */
} Tracker;

typedef enum {
    AGAINST_REFERENCE,
    /* A change is measured again, in one of these or in both. */
    AGAINST_PREVIOUS,
    AGAINST_REFERENCE_AGAIN,
    STAGES
} Stage;

/* A configured benchmark at the commit being measured. */
typedef struct {
    const Benchmark *benchmark;
    gint64 context;
    gint64 reference;
    gint64 previous;  /* its newest point; 0 for none */
    gboolean fresh;   /* it starts a new segment */
    gboolean repeats; /* the program is that of its previous point, so nothing is measured */
    gint64 against;   /* what track_compare_subjects() is to compare it with; 0 for nothing */
    GPtrArray *results[STAGES]; /* of Comparison, borrowed; NULL where that was not measured */
} Subject;

/* track_measure.c */

/* Compares the commit being measured with the one at `other`. Returns Comparisons without those
 * that failed, which become notes. The array is the tracker's. */
GPtrArray *track_compare(Tracker *tracker, gint64 other, CompareRequest request, GError **error);
/* Fills the `results` of a stage for each subject that has an `against`, and clears that. */
gboolean track_compare_subjects(Tracker *tracker, GPtrArray *subjects, Stage stage, GError **error);
/* NULL where `results` is NULL or lacks it. */
const Comparison *track_find(const GPtrArray *results, const char *name);
/* Whether it shows a change that is more than one of placement. */
gboolean track_is_change(const Comparison *comparison);

/* track_points.c */

/* Stores the points of a comparison with the subject's reference: the followed metric's, and the
 * others'. With `move`, this commit becomes the reference. Returns the followed series, or 0. */
gint64 track_record(const Tracker *tracker, const Subject *subject, const Comparison *comparison,
                    gboolean move, GError **error);

/* track_changes.c */

/* Measures again what seems to have changed at a tip. */
gboolean track_recheck(Tracker *tracker, GPtrArray *subjects, GError **error);
/* Stores a tip's points and changes, pursues its slowdowns, and fills in `report`. */
gboolean track_conclude(const Tracker *tracker, const GPtrArray *subjects, json_object *report,
                        GError **error);
/* Closes the regressions that the tip no longer has. */
gboolean track_fixes(Tracker *tracker, GError **error);
