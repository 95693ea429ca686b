/* register-spill: a hot function has a larger frame and saves more registers on the slow side. */
#include "runner/explain/finding.h"

/* One more register is a push and a pop in each call. */
#define LEAST_EXTRA_UPKEEP 1.5
/* Of the further instructions in a call. Below it, the frame is a by-product of new work. */
#define LEAST_UPKEEP_SHARE 0.33

/* Instructions that one call executes, callees aside. */
typedef struct {
    double all, upkeep;
} Cost;

static Cost cost_of_call(const Trace *trace, Function *function)
{
    const GArray *code = code_of(function);
    double calls = tally_at(trace->steps, (Place){function, code_at(code, 0)->address});
    Cost cost = {0};
    for (guint i = 0; calls && i < code->len; i++) {
        double runs = tally_at(trace->steps, (Place){function, code_at(code, i)->address}) / calls;
        cost.all += runs;
        cost.upkeep += code_at(code, i)->upkeep ? runs : 0;
    }
    return cost;
}

/* Only a trace tells whether the saves lie on the hot path: compilers often move them off it. */
static gboolean spills(const Evidence *evidence, const Match *match, double *extra_upkeep)
{
    Function *slow = match->sides[evidence->slow], *fast = match->sides[evidence->fast];
    if (!code_of(fast)->len || code_frame(slow).saved_registers <= code_frame(fast).saved_registers)
        return FALSE;
    Cost more = cost_of_call(evidence->sides[evidence->slow].trace, slow);
    Cost less = cost_of_call(evidence->sides[evidence->fast].trace, fast);
    *extra_upkeep = more.upkeep - less.upkeep;
    return *extra_upkeep >= LEAST_EXTRA_UPKEEP &&
           *extra_upkeep >= LEAST_UPKEEP_SHARE * (more.all - less.all);
}

static void report(Evidence *evidence, const GPtrArray *matches, double share)
{
    const Match *first = matches->pdata[0];
    double extra_upkeep = 0;
    spills(evidence, first, &extra_upkeep);
    Frame before = code_frame(first->sides[0]), after = code_frame(first->sides[1]);
    g_autofree char *subject = finding_subject(matches);
    g_autofree char *summary = g_strdup_printf(
        "The stack frame of %s %s: saved registers go from %d to %d, other bytes from %d to %d.",
        subject, finding_pick(evidence, "grew", "shrank"), before.saved_registers,
        after.saved_registers, before.bytes, after.bytes);
    g_autofree char *support =
        g_strdup_printf("A traced call spends %.0f %s instructions on its frame, and %.0f%% of the "
                        "change lies there or just after.",
                        extra_upkeep, finding_pick(evidence, "more", "fewer"), 100 * share);
    json_object *finding = finding_add(evidence, &(Finding){.kind = "register-spill",
                                                            .share = share,
                                                            .summary = summary,
                                                            .support = support,
                                                            .matches = matches});
    Function *slow = first->sides[evidence->slow];
    const GArray *code = code_of(slow);
    for (guint i = 0; i < code->len; i++) {
        Place place = {slow, code_at(code, i)->address};
        if (code_at(code, i)->saves &&
            tally_at(evidence->sides[evidence->slow].trace->steps, place))
            finding_add_site(evidence, finding, "save", evidence->slow, place, 0);
    }
}

void detect_register_spill(Evidence *evidence)
{
    if (!evidence->sides[0].trace || !evidence->sides[1].trace)
        return;
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    for (guint i = 0; i < evidence->matches->len; i++) {
        Match *match = evidence->matches->pdata[i];
        double extra_upkeep;
        if (match->differs && !match->explained && evidence_is_hot(evidence, match) &&
            spills(evidence, match, &extra_upkeep))
            g_ptr_array_add(matches, match);
    }
    double share = finding_share(evidence, matches);
    if (share >= FINDING_LEAST_SHARE)
        report(evidence, matches, share);
}
