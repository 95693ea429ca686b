/* Gathers samples and stacks from profiling runs. */
#include "runner/explain/profile.h"

/* A stop by ptrace costs two context switches, so it samples less often than the kernel's timer. */
#define PTRACE_MICROSECONDS "499"

Profile *profile_new(void)
{
    Profile *profile = g_new0(Profile, 1);
    profile->samples = tally_new();
    profile->stacks =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    return profile;
}

void profile_free(Profile *profile)
{
    tally_free(profile->samples);
    g_hash_table_unref(profile->stacks);
    g_free(profile);
}

static void add_event(const Event *event, void *data)
{
    Profile *profile = data;
    if (event->type == RECORD_SAMPLE)
        tally_add(profile->samples, event->place, event->weight);
    if (event->type == RECORD_STACK) {
        GBytes *stack = g_bytes_new(event->frames->pdata, event->frames->len * sizeof(Function *));
        if (!sums_add(profile->stacks, stack, event->weight))
            g_bytes_unref(stack);
        profile->stack_total += event->weight;
    }
}

gboolean profile_run(Profile *profile, const Subject *subject, GError **error)
{
    static const char *const sampler[] = {"pb-sample", NULL};
    static const char *const tracer[] = {"pb-trace", PTRACE_MICROSECONDS, "0", NULL};
    Recorded recorded = {0};
    if (!profile->perf_event_denied) {
        if (!recording_take(subject, sampler, add_event, profile, &recorded, error))
            return FALSE;
        profile->perf_event_denied = recorded.denied;
    }
    if (profile->perf_event_denied && !profile->ptrace_denied) {
        if (!recording_take(subject, tracer, add_event, profile, &recorded, error))
            return FALSE;
        profile->ptrace_denied = recorded.denied;
    }
    profile->run_seconds = recorded.seconds;
    return TRUE;
}
