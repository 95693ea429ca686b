/* Where one build spends its time in user code, over any number of profiling runs. */
#pragma once

#include "runner/explain/recording.h"
#include "runner/explain/tally.h"

typedef struct {
    Tally *samples;
    GHashTable *stacks; /* GBytes of Function pointers, as in Event.frames, to a double */
    double stack_total;
    double run_seconds; /* of the latest run */
    /* The errno with which the kernel refused each method. ptrace is tried only after perf_event.
     */
    int perf_event_denied, ptrace_denied;
} Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Adds one run. Where the kernel refuses both methods, it adds nothing, which is no error. */
gboolean profile_run(Profile *profile, const Subject *subject, GError **error);
