/* The comparisons of a track job. */
#include "daemon/track.h"

#include "model/error.h"

/* A verdict may come sooner, but a point should be a fair estimate too. */
#define MIN_PAIRS 12
/* A change close to the threshold would take for ever to settle, at every push. So a comparison
 * gets time for this many runs of each benchmark, and a minute more. */
#define BUDGET_RUNS 100
#define BUDGET_SECONDS 60

static const char *const purposes[STAGES] = {"track", "recheck-previous", "recheck"};

static double budget_for(const Tracker *tracker, const GPtrArray *benchmarks)
{
    double budget = BUDGET_SECONDS;
    for (guint i = 0; i < benchmarks->len; i++) {
        const Footprint *footprint =
            runner_footprint(tracker->session->runner, tracker->build, benchmarks->pdata[i]);
        budget += footprint ? BUDGET_RUNS * footprint->sample->seconds : 0;
    }
    const Config *config = tracker->session->job->config;
    return config->budget > 0 ? config->budget : budget;
}

GPtrArray *track_compare(Tracker *tracker, gint64 other, CompareRequest request, GError **error)
{
    Session *session = tracker->session;
    int own_side = other <= tracker->position;
    request.sides[own_side].commit = tracker->commit;
    CommitId *commit = &request.sides[!own_side].commit;
    if (!store_commit_at(session->store, tracker->branch->id, other, commit, error))
        return NULL;
    GPtrArray *usable = g_ptr_array_new();
    g_ptr_array_add(tracker->kept, usable);
    if (!*commit->hex)
        return usable;

    request.budget = budget_for(tracker, request.benchmarks);
    g_autoptr(GError) cause = NULL;
    GPtrArray *results = compare_builds(session, &request, &cause);
    if (g_error_matches(cause, PB_ERROR, PB_ERROR_INVALID)) {
        session_note(session, "%s", cause->message);
        return usable;
    }
    if (!results) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    g_ptr_array_add(tracker->kept, results);
    for (guint i = 0; i < results->len; i++) {
        Comparison *comparison = results->pdata[i];
        if (comparison->error)
            session_note(session, "%s", comparison->error);
        else
            g_ptr_array_add(usable, comparison);
    }
    return usable;
}

static void hand_out(GPtrArray *subjects, gint64 against, Stage stage, const GPtrArray *results)
{
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        if (subject->against != against)
            continue;
        subject->against = 0;
        for (guint j = 0; j < results->len; j++) {
            if (((Comparison *)results->pdata[j])->benchmark != subject->benchmark)
                continue;
            if (!subject->results[stage])
                subject->results[stage] = g_ptr_array_new();
            g_ptr_array_add(subject->results[stage], results->pdata[j]);
        }
    }
}

gboolean track_compare_subjects(Tracker *tracker, GPtrArray *subjects, Stage stage, GError **error)
{
    for (guint first = 0; first < subjects->len; first++) {
        gint64 against = ((Subject *)subjects->pdata[first])->against;
        if (!against)
            continue;
        g_autoptr(GPtrArray) benchmarks = g_ptr_array_new();
        for (guint i = first; i < subjects->len; i++) {
            const Subject *subject = subjects->pdata[i];
            if (subject->against == against)
                g_ptr_array_add(benchmarks, (gpointer)subject->benchmark);
        }
        CompareRequest request = {.benchmarks = benchmarks,
                                  .purpose = purposes[stage],
                                  .side = PAIRED_EITHER,
                                  .threshold = tracker->threshold,
                                  .min_pairs = MIN_PAIRS};
        const GPtrArray *results = track_compare(tracker, against, request, error);
        if (!results)
            return FALSE;
        hand_out(subjects, against, stage, results);
    }
    return TRUE;
}

const Comparison *track_find(const GPtrArray *results, const char *name)
{
    for (guint i = 0; results && i < results->len; i++)
        if (g_str_equal(((Comparison *)results->pdata[i])->name, name))
            return results->pdata[i];
    return NULL;
}

gboolean track_is_change(const Comparison *comparison)
{
    return comparison && comparison->outcome.verdict == PAIRED_CHANGED &&
           comparison->outcome.cause != PLACEMENT_LAYOUT;
}
