/* Runs a benchmark under the sampler or the tracer, and replays what that saw. */
#pragma once

#include "runner/exec/record.h"
#include "runner/explain/image.h"
#include "runner/runner.h"

/* A benchmark on one build. All are borrowed. */
typedef struct {
    Runner *runner;
    const Build *build;
    const Benchmark *benchmark;
    Images *images;
    double cut_after; /* as in RunOptions; what was recorded until then is used */
} Subject;

/* A RECORD_SAMPLE, RECORD_STACK, RECORD_WINDOW or RECORD_STEP. Valid during the visit only. */
typedef struct {
    RecordType type;
    guint weight;
    Place place;                /* of a sample or a step */
    const Registers *registers; /* of a step */
    const GPtrArray *frames;    /* of a stack: Function, innermost first; NULL ends one cut short */
} Event;

typedef void EventVisit(const Event *event, void *data);

typedef struct {
    int denied;     /* the errno with which the kernel refused the tool; 0 if it ran */
    double seconds; /* what the run took */
} Recorded;

/* `tool` is the helper's name and its settings. A benchmark that fails is an error. */
gboolean recording_take(const Subject *subject, const char *const *tool, EventVisit *visit,
                        void *data, Recorded *recorded, GError **error);
