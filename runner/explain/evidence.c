/* Joins the functions of two builds by name, and turns their samples into time. */
#include "runner/explain/evidence.h"

#include "model/job.h"

#include <math.h>

/* Of the slow side's samples. */
#define HOT_SHARE 0.005
/* Standard errors; among some dozens of functions, chance rarely reaches this. */
#define MOVED_ERRORS 3
/* Figures that tell of memory or of the kernel's work, and not of the time in user code. */
#define SIZE_UNITS "^([kmg]i?)?(b|bytes?|allocs?)(/op|/iter)?$"
#define SIZE_METRICS "rss|size|memory|alloc|faults|switches|system-time"

/* A run is cut short at this many times the quickest known, but never before the floor. */
#define CUT_FACTOR 20
#define CUT_FLOOR_SECONDS 10

static double quickest_run(const GPtrArray *pairs)
{
    double seconds = NAN;
    for (guint i = 0; i < pairs->len; i++) {
        for (int side = 0; side < 2; side++) {
            const Sample *sample = ((const SamplePair *)pairs->pdata[i])->samples[side];
            if (sample->status == SAMPLE_OK)
                seconds = fmin(seconds, sample->seconds);
        }
    }
    return seconds;
}

Evidence *evidence_new(const ExplainRequest *request)
{
    double quickest = quickest_run(request->pairs);
    double cut_after = isnan(quickest) ? 0 : MAX(CUT_FLOOR_SECONDS, CUT_FACTOR * quickest);
    Evidence *evidence = g_new0(Evidence, 1);
    evidence->request = request;
    evidence->slow = request->slower ? 1 : 0;
    evidence->fast = !evidence->slow;
    evidence->speed = !g_regex_match_simple(SIZE_UNITS, request->unit, G_REGEX_CASELESS, 0) &&
                      !g_regex_match_simple(SIZE_METRICS, request->metric, G_REGEX_CASELESS, 0);
    evidence->operations_moved = NAN;
    evidence->matches = g_ptr_array_new();
    evidence->matched = g_hash_table_new_full(NULL, NULL, NULL, g_rc_box_release);
    evidence->findings = json_object_new_array();
    evidence->explanation = json_object_new_object();
    for (int i = 0; i < 2; i++) {
        const Build *build = request->builds[i];
        evidence->sides[i] = (Side){
            .subject = {request->runner, build, request->benchmark, images_new(build->root),
                        cut_after},
            .sources = sources_new(build->root),
            .profile = profile_new(),
            .seconds = quickest,
        };
    }
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    for (int i = 0; i < 2; i++) {
        Side *side = &evidence->sides[i];
        g_clear_pointer(&side->trace, trace_free);
        profile_free(side->profile);
        sources_free(side->sources);
        images_free(side->subject.images);
    }
    g_ptr_array_unref(evidence->matches);
    g_hash_table_unref(evidence->matched);
    json_object_put(evidence->findings);
    json_object_put(evidence->explanation);
    g_free(evidence);
}

static Function *counterpart(const Subject *other, const Function *function)
{
    const Image *image = function->image;
    Image *twin = images_find(other->images, image->name);
    if (!twin) {
        g_autofree char *own = g_build_filename(other->build->root, image->name, NULL);
        twin = images_open(other->images, image->own ? own : image->path);
    }
    return g_hash_table_lookup(twin->functions, function->name);
}

Match *evidence_find(Evidence *evidence, int side, Function *function)
{
    Match *match = g_hash_table_lookup(evidence->matched, function);
    if (match)
        return match;
    match = g_rc_box_new0(Match);
    match->name = function->name;
    match->image = function->image;
    match->sides[side] = function;
    Function *other = counterpart(&evidence->sides[!side].subject, function);
    /* Two images of one name cannot both pair with the other side's. */
    match->sides[!side] = g_hash_table_contains(evidence->matched, other) ? NULL : other;
    match->differs = !match->sides[!side] || !code_equal(match->sides[0], match->sides[1]);
    for (int i = 0; i < 2; i++) {
        double samples = tally_in(evidence->sides[i].profile->samples, match->sides[i]);
        match->seconds[i] = evidence_seconds(evidence, i, samples);
        if (match->sides[i])
            g_hash_table_insert(evidence->matched, match->sides[i], g_rc_box_acquire(match));
    }
    g_rc_box_release(match);
    return match;
}

Match *evidence_caller(Evidence *evidence, const Match *match, gsize depth,
                       gboolean wanted(const Evidence *evidence, const Match *caller))
{
    Match *found = NULL;
    double heaviest = 0;
    GHashTableIter stacks;
    g_hash_table_iter_init(&stacks, evidence->sides[evidence->slow].profile->stacks);
    for (gpointer stack, weight; g_hash_table_iter_next(&stacks, &stack, &weight);) {
        gsize size;
        Function *const *frames = g_bytes_get_data(stack, &size);
        if (frames[0] != match->sides[evidence->slow])
            continue;
        gsize callers = MIN(size / sizeof *frames - 1, depth);
        for (gsize i = 1; i <= callers && frames[i] && *(double *)weight > heaviest; i++) {
            Match *caller = evidence_find(evidence, evidence->slow, frames[i]);
            if (wanted(evidence, caller)) {
                found = caller;
                heaviest = *(double *)weight;
            }
        }
    }
    return found;
}

static int larger_difference_first(gconstpointer left, gconstpointer right)
{
    const Match *a = *(Match *const *)left, *b = *(Match *const *)right;
    double first = fabs(a->seconds[1] - a->seconds[0]);
    double second = fabs(b->seconds[1] - b->seconds[0]);
    return first != second ? (first < second) - (first > second) : strcmp(a->name, b->name);
}

void evidence_match(Evidence *evidence)
{
    for (int side = 0; side < 2; side++) {
        GHashTableIter sampled;
        g_hash_table_iter_init(&sampled, evidence->sides[side].profile->samples->functions);
        for (gpointer function; g_hash_table_iter_next(&sampled, &function, NULL);)
            if (!g_hash_table_contains(evidence->matched, function))
                g_ptr_array_add(evidence->matches, evidence_find(evidence, side, function));
    }
    g_ptr_array_sort(evidence->matches, larger_difference_first);
}

double evidence_seconds(const Evidence *evidence, int side, double samples)
{
    const Side *of = &evidence->sides[side];
    return samples ? of->seconds * samples / of->profile->samples->total : 0;
}

double evidence_share(const Evidence *evidence, double seconds)
{
    return evidence->change_seconds > 0 ? CLAMP(seconds / evidence->change_seconds, 0, 1) : 0;
}

double evidence_gain(const Evidence *evidence, const Match *match)
{
    return match->seconds[evidence->slow] - match->seconds[evidence->fast];
}

gboolean evidence_is_hot(const Evidence *evidence, const Match *match)
{
    return match->seconds[evidence->slow] > HOT_SHARE * evidence->sides[evidence->slow].seconds;
}

gboolean evidence_moved(const Evidence *evidence, const Match *match)
{
    double variance = 0;
    for (int i = 0; i < 2; i++) {
        double elsewhere = evidence->sides[i].seconds - match->seconds[i];
        variance +=
            match->seconds[i] * elsewhere / MAX(evidence->sides[i].profile->samples->total, 1);
    }
    return fabs(evidence_gain(evidence, match)) > MOVED_ERRORS * sqrt(MAX(variance, 0));
}

void evidence_limit(Evidence *evidence, const char *what, const char *fix, const char *reason, ...)
{
    va_list arguments;
    va_start(arguments, reason);
    g_autofree char *text = g_strdup_vprintf(reason, arguments);
    va_end(arguments);
    json_object *limits = json_set_array(evidence->explanation, "limits");
    for (size_t i = 0; i < json_length(limits); i++)
        if (strcmp(json_text(json_at(limits, i), "what"), what) == 0 &&
            strcmp(json_text(json_at(limits, i), "reason"), text) == 0)
            return;
    json_object *limit = json_add_object(limits);
    json_set_text(limit, "what", what);
    json_set_text(limit, "reason", text);
    json_set_text(limit, "fix", fix);
}
