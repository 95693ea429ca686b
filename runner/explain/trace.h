/* What one build executes, from short windows of a run that are followed step by step. Windows
 * start at even intervals of time, so they lie where the time goes. */
#pragma once

#include "runner/explain/recording.h"
#include "runner/explain/tally.h"

/* A load that a recent store overlaps without holding all of it. The processor cannot forward
 * that store, so the load waits until it has reached the cache. */
typedef struct {
    Place load, store;
    int load_width, store_width; /* in bytes */
    int distance;                /* the fewest instructions seen between the two */
    guint count, windows;        /* how often, and in how many windows */
    guint last_window;
} Stall;

typedef struct {
    const Function *function; /* NULL between two windows */
    guint64 stack;
} Step;

typedef struct {
    Tally *steps;
    GArray *path;   /* of Step, in order */
    GArray *stalls; /* of Stall, one for each load */
    guint windows;
    int denied; /* the errno with which the kernel refused ptrace */
} Trace;

/* `run_seconds` is about what a run takes. */
Trace *trace_run(const Subject *subject, double run_seconds, GError **error);
/* The part of the steps in `function` that come so soon after one of `leaders` (of Function) has
 * jumped or returned that the processor is still at work on both. */
double trace_share_behind(const Trace *trace, const Function *function, GPtrArray *leaders);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)
