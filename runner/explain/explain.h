/* Two builds in, causes out. docs/explain-json.md describes the result. */
#pragma once

#include "repo/diff.h"
#include "runner/runner.h"

/* Says what is being done now, as in "profiling". Failing ends the explanation. */
typedef gboolean ExplainStep(const char *step, void *data, GError **error);

/* All are borrowed. */
typedef struct {
    Runner *runner;
    const Build *builds[2]; /* the earlier and the later, best with debug information */
    const Benchmark *benchmark;

    /* The change that was measured. */
    const char *metric, *unit;
    double ratio; /* the later build's value over the earlier one's */
    gboolean slower;
    gboolean layout; /* it is placement alone, so no code is to blame */

    const GArray *diff;     /* of DiffFile; may be empty */
    const GPtrArray *pairs; /* of SamplePair: those that showed the change */
    ExplainStep *step;
    void *step_data;
} ExplainRequest;

/* Sets "findings" and "explanation" in `change`. Whatever cannot be had is listed in the latter,
 * with the reason and the fix, so this fails only when it is interrupted. Its runs are never
 * timing samples. */
gboolean explain_builds(const ExplainRequest *request, json_object *change, GError **error);
