/* store-forwarding: a load waits, because it spans a recent narrower store. */
#include "runner/explain/finding.h"

/* The timer's interrupt is taken once the waiting load retires, so its samples fall on it or on
 * the next few instructions. */
#define SKID_INSTRUCTIONS 3
/* A stall is on both sides unless the fast side has it this many times more rarely. */
#define RARER 4

typedef struct {
    const Stall *stall;
    double samples;
} Suspect;

static double samples_behind(const Tally *samples, Place load)
{
    double sum = 0;
    Decoded decoded;
    for (int i = 0; i <= SKID_INSTRUCTIONS && code_decode(load, &decoded); i++) {
        sum += tally_at(samples, load);
        ZydisInstructionCategory category = decoded.instruction.meta.category;
        if (category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_RET)
            break;
        load.address += decoded.instruction.length;
    }
    return sum;
}

/* What names a stall in both builds: its line's text, which survives inlining, or its function. */
static char *signature(const Side *side, const Stall *stall)
{
    g_autofree char *text = sources_text(side->sources, source_line(stall->load));
    return g_strdup_printf("%d %d %s", stall->load_width, stall->store_width,
                           text ? text : stall->load.function->name);
}

static double rate(const Side *side, const char *wanted)
{
    double count = 0;
    for (guint i = 0; i < side->trace->stalls->len; i++) {
        const Stall *stall = &g_array_index(side->trace->stalls, Stall, i);
        g_autofree char *own = signature(side, stall);
        count += strcmp(own, wanted) == 0 ? stall->count : 0;
    }
    return count / MAX(side->trace->steps->total, 1);
}

static gboolean is_new(Evidence *evidence, const Stall *stall)
{
    const Side *slow = &evidence->sides[evidence->slow], *fast = &evidence->sides[evidence->fast];
    if (!evidence_find(evidence, evidence->slow, stall->load.function)->differs &&
        !evidence_find(evidence, evidence->slow, stall->store.function)->differs)
        return FALSE;
    g_autofree char *name = signature(slow, stall);
    return rate(fast, name) * RARER < rate(slow, name);
}

static int more_samples_first(gconstpointer a, gconstpointer b)
{
    double left = ((const Suspect *)a)->samples, right = ((const Suspect *)b)->samples;
    return (left < right) - (left > right);
}

static void report(Evidence *evidence, const GArray *suspects)
{
    const Side *slow = &evidence->sides[evidence->slow];
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    double samples = 0;
    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        Match *match = evidence_find(evidence, evidence->slow, suspect->stall->load.function);
        if (!g_ptr_array_find(matches, match, NULL))
            g_ptr_array_add(matches, match);
        samples += suspect->samples;
    }
    double share =
        MIN(evidence_share(evidence, evidence_seconds(evidence, evidence->slow, samples)),
            finding_share(evidence, matches));
    if (share < FINDING_LEAST_SHARE)
        return;

    const Stall *worst = g_array_index(suspects, Suspect, 0).stall;
    g_autofree char *subject = finding_subject(matches);
    g_autofree char *summary = g_strdup_printf(
        "A store-forwarding stall in %s is %s: a load of %d bytes %s for a store of %d, made %d "
        "instruction%s before.",
        subject, finding_pick(evidence, "new", "cured"), worst->load_width,
        finding_pick(evidence, "waits", "waited"), worst->store_width, worst->distance,
        worst->distance == 1 ? "" : "s");
    g_autofree char *support = g_strdup_printf(
        "It shows in %u of %u traced windows of the %s build, and %.0f%% of that build's samples "
        "fall on or just after such loads.",
        worst->windows, slow->trace->windows, finding_pick(evidence, "later", "earlier"),
        100 * samples / slow->profile->samples->total);
    json_object *finding = finding_add(evidence, &(Finding){.kind = "store-forwarding",
                                                            .share = share,
                                                            .summary = summary,
                                                            .support = support,
                                                            .matches = matches});
    finding_add_site(evidence, finding, "load", evidence->slow, worst->load, worst->load_width);
    finding_add_site(evidence, finding, "store", evidence->slow, worst->store, worst->store_width);
}

void detect_store_forwarding(Evidence *evidence)
{
    const Side *slow = &evidence->sides[evidence->slow];
    if (!slow->trace || !evidence->sides[evidence->fast].trace)
        return;
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    for (guint i = 0; i < slow->trace->stalls->len; i++) {
        const Stall *stall = &g_array_index(slow->trace->stalls, Stall, i);
        Suspect suspect = {stall, samples_behind(slow->profile->samples, stall->load)};
        if (evidence_is_hot(evidence,
                            evidence_find(evidence, evidence->slow, stall->load.function)) &&
            suspect.samples && is_new(evidence, stall))
            g_array_append_val(suspects, suspect);
    }
    g_array_sort(suspects, more_samples_first);
    if (suspects->len)
        report(evidence, suspects);
}
