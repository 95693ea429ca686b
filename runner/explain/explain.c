/* Gathers the evidence on a change, part by part, and writes the explanation. */
#include "runner/explain/explain.h"

#include "model/error.h"
#include "runner/explain/counters.h"
#include "runner/explain/difference.h"
#include "runner/explain/finding.h"
#include "runner/explain/hunks.h"
#include "runner/explain/listing.h"
#include "runner/explain/remarks.h"
#include "runner/explain/simulation.h"

#include <math.h>

/* A side's samples: enough to place a change of 10% to within a tenth of itself, and more for a
 * smaller one, by the square. */
#define LEAST_SAMPLES 3000
#define LEAST_SAMPLES_CHANGE 0.1
#define MOST_SAMPLES 30000
/* These end the profiling of a benchmark that hardly computes. */
#define MAX_PROFILE_RUNS 30
#define PROFILE_BUDGET_SECONDS 20

/* The functions that are disassembled: those of the findings, and others with this share. */
#define MAX_LISTED 6
#define LISTED_SHARE 0.05

/* Below this part of a run's time, user code is not what the benchmark measures. */
#define LEAST_USER_SHARE 0.1

#define ALLOW_PTRACE                                                                               \
    "Set kernel.yama.ptrace_scope to 1 or less; in a container, allow the ptrace system call."

static gboolean take_profiles(Evidence *evidence, GError **error)
{
    double size = fabs(evidence->request->ratio - 1) / LEAST_SAMPLES_CHANGE;
    double wanted = CLAMP(LEAST_SAMPLES / (size * size), LEAST_SAMPLES, MOST_SAMPLES);
    gint64 deadline = g_get_monotonic_time() + PROFILE_BUDGET_SECONDS * G_TIME_SPAN_SECOND;
    Side *sides = evidence->sides;
    for (int run = 0; run < MAX_PROFILE_RUNS && g_get_monotonic_time() < deadline; run++) {
        /* In turn, so that a slow spell meets both. */
        for (int i = 0; i < 2; i++)
            if (sides[i].profile->samples->total < wanted &&
                !profile_run(sides[i].profile, &sides[i].subject, error))
                return FALSE;
    }
    const Profile *profile = sides[0].profile;
    if (profile->ptrace_denied)
        evidence_limit(evidence, "profile", EVIDENCE_ALLOW_PERF,
                       "the kernel denies both perf_event_open (%s) and ptrace (%s)",
                       g_strerror(profile->perf_event_denied), g_strerror(profile->ptrace_denied));
    else if (profile->perf_event_denied)
        evidence_limit(evidence, "a finer profile", EVIDENCE_ALLOW_PERF,
                       "the kernel denies perf_event_open (%s), so ptrace took the samples",
                       g_strerror(profile->perf_event_denied));
    return TRUE;
}

/* Profiling runs are as exposed to the machine's moods as any, so a profile gives only shares.
 * The times that they are shares of come from the paired runs. */
static void set_scale(Evidence *evidence)
{
    const ExplainRequest *request = evidence->request;
    Side *sides = evidence->sides;
    json_object *user = counters_find(evidence, "user-time");
    double wall = json_pair_at(counters_find(evidence, "time"), "values", 0);
    double ratio = (request->ratio > 1) == request->slower ? request->ratio : 1 / request->ratio;
    /* Without counters, all that is known is the quickest run, which was the fast side's. */
    double base = user ? json_pair_at(user, "values", 0) : sides[0].seconds / MIN(ratio, 1);

    /* The measured ratio is the more exact, unless user code evidently does not follow it. It is
     * also the only one where a benchmark runs for a fixed time and prints its speed. */
    gboolean idle = base < LEAST_USER_SHARE * wall;
    gboolean apart =
        ratio < json_pair_at(user, "interval", 0) || ratio > json_pair_at(user, "interval", 1);
    gboolean elsewhere = idle || (apart && strcmp(request->metric, "time") == 0);
    sides[0].seconds = base;
    sides[1].seconds = base * ratio;
    if (elsewhere || (user && !evidence->speed) || (apart && json_flag(user, "changed")))
        sides[1].seconds = json_flag(user, "zeros") ? json_pair_at(user, "values", 1)
                                                    : base * json_number(user, "ratio");
    evidence->change_seconds = fabs(sides[1].seconds - base);
    if (elsewhere)
        evidence->change_seconds = MAX(evidence->change_seconds, wall * fabs(ratio - 1));
}

static void note_image_limits(Evidence *evidence, const Match *match)
{
    const Image *image = match->image;
    Function *function = match->sides[evidence->slow];
    if (!image->own || !image->elf)
        return;
    if (image->stripped)
        evidence_limit(evidence, "function names and source lines",
                       "Leave the strip step out of the build command.", "%s is stripped",
                       image->name);
    else if (function->ranges->len && !source_unit(function_entry(function)))
        evidence_limit(evidence, "source lines",
                       "Compile with -g, or call the compiler by a name on PATH.",
                       "%s has code without debug information", image->name);
    if (!image->x86_64)
        evidence_limit(evidence, "disassembly, call stacks and machine-code findings",
                       "Explain the same two revisions in an x86-64 build.",
                       "%s is not x86-64 code", image->name);
}

/* Windows are worth their time only where hot code that we can decode differs. */
static gboolean take_traces(Evidence *evidence, GError **error)
{
    gboolean worthwhile = FALSE;
    for (guint i = 0; i < evidence->matches->len; i++) {
        const Match *match = evidence->matches->pdata[i];
        if (evidence_is_hot(evidence, match)) {
            note_image_limits(evidence, match);
            worthwhile |= match->differs && match->image->x86_64;
        }
    }
    for (int i = 0; worthwhile && evidence->speed && !evidence->request->layout && i < 2; i++) {
        Side *side = &evidence->sides[i];
        /* The tracer goes by the clock, which also runs while the benchmark waits for a core. */
        double seconds = json_pair_at(counters_find(evidence, "time"), "values", i) +
                         fmax(json_pair_at(counters_find(evidence, "queued-time"), "values", i), 0);
        side->trace = trace_run(&side->subject, fmin(seconds, side->profile->run_seconds), error);
        if (!side->trace)
            return FALSE;
        if (side->trace->denied) {
            evidence_limit(evidence, "store-forwarding and register-spill findings", ALLOW_PTRACE,
                           "the kernel denies ptrace (%s)", g_strerror(side->trace->denied));
            g_clear_pointer(&side->trace, trace_free);
            break;
        }
    }
    return TRUE;
}

static gboolean compare_profiles(Evidence *evidence, GError **error)
{
    set_scale(evidence);
    if (!take_profiles(evidence, error))
        return FALSE;
    evidence_match(evidence);
    if (evidence->matches->len)
        difference_report(evidence);
    return TRUE;
}

static gboolean is_named(const Evidence *evidence, const Match *match)
{
    for (size_t i = 0; i < json_length(evidence->findings); i++) {
        json_object *finding = json_at(evidence->findings, i);
        json_object *sites = json_get(finding, "sites");
        if (g_strcmp0(json_text(finding, "function"), match->name) == 0)
            return TRUE;
        for (size_t j = 0; j < json_length(sites); j++)
            if (strcmp(json_text(json_at(sites, j), "function"), match->name) == 0)
                return TRUE;
    }
    return FALSE;
}

/* Those that findings point to, then the others that differ and gained or lost time. */
static GPtrArray *functions_to_show(const Evidence *evidence)
{
    GPtrArray *shown = g_ptr_array_new();
    for (int named = 1; named >= 0; named--) {
        for (guint i = 0; i < evidence->matches->len && shown->len < MAX_LISTED; i++) {
            Match *match = evidence->matches->pdata[i];
            double share = evidence_share(evidence, fabs(evidence_gain(evidence, match)));
            gboolean moved = share >= LISTED_SHARE && evidence_moved(evidence, match);
            if (is_named(evidence, match) == named &&
                (named || (match->differs && (moved || match->explained))))
                g_ptr_array_add(shown, match);
        }
    }
    return shown;
}

static char *summary(const Evidence *evidence)
{
    if (evidence->request->layout)
        return g_strdup("The change comes from where the linker placed the code, not from what "
                        "the code does.");
    if (json_length(evidence->findings))
        return g_strdup(json_text(json_at(evidence->findings, 0), "summary"));
    const Match *first = evidence->matches->len ? evidence->matches->pdata[0] : NULL;
    double share = first ? evidence_share(evidence, evidence_gain(evidence, first)) : 0;
    if (first && evidence->speed && share >= FINDING_LEAST_SHARE && evidence_moved(evidence, first))
        return g_strdup_printf("The cause is unknown. The largest part of the change, %.0f%%, lies "
                               "in %s, whose code %s.",
                               100 * share, first->name,
                               first->differs ? "differs" : "is the same on both sides");
    return g_strdup("The cause is unknown: nothing that was seen accounts for the change.");
}

static const struct {
    const char *step, *what;
    gboolean (*gather)(Evidence *evidence, GError **error);
} parts[] = {
    {"reading counters", "counters", counters_report},
    {"profiling", "profile", compare_profiles},
    {"tracing", "trace", take_traces},
    {NULL, "remarks", remarks_report},
    {NULL, "op profile", operations_report},
};

gboolean explain_builds(const ExplainRequest *given, json_object *change, GError **error)
{
    gint64 start = g_get_monotonic_time();
    /* Under the simulator there would be nothing to see but the simulator. */
    Benchmark benchmark = *given->benchmark;
    if (simulation_is_wanted(&benchmark))
        benchmark.metric = NULL;
    ExplainRequest request = *given;
    request.benchmark = &benchmark;
    g_autoptr(Evidence) evidence = evidence_new(&request);

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autoptr(GError) failure = NULL;
        if (parts[i].step && !request.step(parts[i].step, request.step_data, error))
            return FALSE;
        if (parts[i].gather(evidence, &failure))
            continue;
        if (g_error_matches(failure, PB_ERROR, PB_ERROR_INTERRUPTED))
            return fail(error, PB_ERROR_INTERRUPTED, "%s", failure->message);
        evidence_limit(evidence, parts[i].what,
                       failure->code == PB_ERROR_LIMIT
                           ? "Give the benchmark less work."
                           : "Check that the command works on both revisions.",
                       "%s", failure->message);
    }
    findings_detect(evidence);
    g_autoptr(GPtrArray) shown = functions_to_show(evidence);
    listing_report(evidence, shown);
    hunks_report(evidence, shown);

    g_autofree char *sentence = summary(evidence);
    json_set_text(evidence->explanation, "summary", sentence);
    json_set_number(evidence->explanation, "seconds",
                    (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND);
    json_object_object_add(change, "findings", json_object_get(evidence->findings));
    json_object_object_add(change, "explanation", json_object_get(evidence->explanation));
    return TRUE;
}
