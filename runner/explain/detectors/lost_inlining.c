/* lost-inlining: the slow side calls a function that the fast side has inlined. */
#include "runner/explain/finding.h"
#include "runner/explain/hunks.h"

/* Where more of a callee's samples lie on changed lines, it is slower for doing more. */
#define MOST_NEW_WORK 0.5

static const Instruction *find_call(Function *caller, const char *callee)
{
    const GArray *code = code_of(caller);
    for (guint i = 0; i < code->len; i++)
        if (g_strcmp0(code_at(code, i)->callee, callee) == 0)
            return code_at(code, i);
    return NULL;
}

static gboolean does_new_work(const Evidence *evidence, Function *callee)
{
    const Tally *samples = evidence->sides[evidence->slow].profile->samples;
    const GArray *code = code_of(callee);
    double changed = 0;
    for (guint i = 0; i < code->len; i++) {
        Place place = {callee, code_at(code, i)->address};
        SourceLine line = source_line(place);
        /* The entry belongs to the line that declares it, which is where "noinline" goes. */
        gboolean entry = line.line == source_line((Place){callee, code_at(code, 0)->address}).line;
        if (line.file && !entry && !hunks_follow(evidence->request->diff, evidence->slow, &line))
            changed += tally_at(samples, place);
    }
    return changed > MOST_NEW_WORK * tally_in(samples, callee);
}

static gboolean was_inlined(const Evidence *evidence, const Match *caller, const Match *callee)
{
    Function *fast = caller->sides[evidence->fast];
    return caller != callee && caller->differs && fast && caller->seconds[evidence->fast] > 0 &&
           find_call(caller->sides[evidence->slow], callee->name) &&
           !find_call(fast, callee->name) && source_inlines(fast, callee->name);
}

/* `matches` holds the callee, then its callers. */
static void report(Evidence *evidence, const GPtrArray *matches, double share)
{
    const Match *callee = matches->pdata[0], *caller = matches->pdata[1];
    g_autoptr(GPtrArray) callers = g_ptr_array_copy((GPtrArray *)matches, NULL, NULL);
    g_ptr_array_remove_index(callers, 0);
    g_autofree char *subject = finding_subject(callers);
    g_autofree char *summary = g_strdup_printf("%s is %s inlined into %s.", callee->name,
                                               finding_pick(evidence, "no longer", "now"), subject);
    g_autofree char *support = g_strdup_printf(
        "The %s build calls it, and %.0f%% of the change lies in it and around its callers.",
        finding_pick(evidence, "later", "earlier"), 100 * share);
    json_object *finding = finding_add(evidence, &(Finding){.kind = "lost-inlining",
                                                            .share = share,
                                                            .summary = summary,
                                                            .support = support,
                                                            .matches = matches});
    Function *slow = caller->sides[evidence->slow];
    finding_add_site(evidence, finding, "call", evidence->slow,
                     (Place){slow, find_call(slow, callee->name)->address}, 0);
}

void detect_lost_inlining(Evidence *evidence)
{
    const GPtrArray *all = evidence->matches;
    for (guint i = 0; i < all->len; i++) {
        Match *callee = all->pdata[i];
        if (!evidence_is_hot(evidence, callee) || evidence_gain(evidence, callee) <= 0)
            continue;
        g_autoptr(GPtrArray) matches = g_ptr_array_new();
        g_ptr_array_add(matches, callee);
        for (guint j = 0; j < all->len; j++)
            if (was_inlined(evidence, all->pdata[j], callee))
                g_ptr_array_add(matches, all->pdata[j]);
        double share = finding_share(evidence, matches);
        if (matches->len > 1 && share >= FINDING_LEAST_SHARE &&
            !does_new_work(evidence, callee->sides[evidence->slow]))
            report(evidence, matches, share);
    }
}
