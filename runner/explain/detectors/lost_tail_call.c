/* lost-tail-call: what is a jump on the fast side is a call on the slow one. */
#include "runner/explain/finding.h"

/* An epilogue restores six registers, checks a canary and drops the frame, with room to spare. */
#define EPILOGUE_INSTRUCTIONS 16
/* How far from the hottest function others are examined. All of a large program would be slow. */
#define NEARBY_BYTES (256 << 10)

static guint count(const GArray *code, Flow flow, const char *callee)
{
    guint found = 0;
    for (guint i = 0; i < code->len; i++)
        found += code_at(code, i)->flow == flow && strcmp(code_at(code, i)->callee, callee) == 0;
    return found;
}

/* Whether the function returns soon after the call at `index`, with no other call between. */
static gboolean returns_after(const GArray *code, guint index)
{
    for (int i = 0; i < EPILOGUE_INSTRUCTIONS && ++index < code->len; i++) {
        const Instruction *next = code_at(code, index);
        if (next->flow == FLOW_BRANCH && next->mnemonic == ZYDIS_MNEMONIC_JMP)
            index = code_find(code, next->target) - 1;
        else if (next->flow != FLOW_NEXT && next->flow != FLOW_BRANCH)
            return next->flow == FLOW_RETURN;
    }
    return FALSE;
}

/* The call on the slow side that stands for a jump, or NULL. A function's jump to itself is a
 * loop, so there the call is simply new. */
static const Instruction *find_call(const Evidence *evidence, const Match *match)
{
    const GArray *slow = code_of(match->sides[evidence->slow]);
    const GArray *fast = code_of(match->sides[evidence->fast]);
    for (guint i = 0; fast->len && i < slow->len; i++) {
        const Instruction *call = code_at(slow, i);
        if (call->flow != FLOW_CALL || !returns_after(slow, i))
            continue;
        guint calls = count(fast, FLOW_CALL, call->callee);
        gboolean jumped =
            count(slow, FLOW_JUMP, call->callee) < count(fast, FLOW_JUMP, call->callee);
        gboolean looped = !calls && strcmp(call->callee, match->name) == 0;
        if (looped || (jumped && count(slow, FLOW_CALL, call->callee) > calls))
            return call;
    }
    return NULL;
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Function *)a)->name, ((const Function *)b)->name);
}

/* Adds the cold functions with the same fault: one macro often makes them all. */
static void add_cold(Evidence *evidence, GPtrArray *matches)
{
    const Match *first = matches->pdata[0];
    const Function *hot = first->sides[evidence->slow];
    g_autoptr(GList) functions =
        g_list_sort(g_hash_table_get_values(hot->image->functions), by_name);
    for (GList *item = functions; item; item = item->next) {
        Function *function = item->data;
        if (!function->ranges->len || ABS((gint64)(function_entry(function).address -
                                                   function_entry(hot).address)) > NEARBY_BYTES)
            continue;
        Match *match = evidence_find(evidence, evidence->slow, function);
        if (find_call(evidence, match) && !g_ptr_array_find(matches, match, NULL))
            g_ptr_array_add(matches, match);
    }
}

static void add_sites(Evidence *evidence, json_object *finding, const Match *match)
{
    const Instruction *call = find_call(evidence, match);
    Function *fast = match->sides[evidence->fast];
    finding_add_site(evidence, finding, "call", evidence->slow,
                     (Place){match->sides[evidence->slow], call->address}, 0);
    const GArray *code = code_of(fast);
    for (guint i = 0; i < code->len; i++) {
        const Instruction *jump = code_at(code, i);
        if (jump->flow == FLOW_JUMP && strcmp(jump->callee, call->callee) == 0) {
            finding_add_site(evidence, finding, "jump", evidence->fast,
                             (Place){fast, jump->address}, 0);
            return;
        }
    }
}

void detect_lost_tail_call(Evidence *evidence)
{
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    for (guint i = 0; i < evidence->matches->len; i++) {
        Match *match = evidence->matches->pdata[i];
        if (match->differs && evidence_is_hot(evidence, match) && find_call(evidence, match))
            g_ptr_array_add(matches, match);
    }
    guint hot = matches->len;
    double share = finding_share(evidence, matches);
    if (share < FINDING_LEAST_SHARE)
        return;
    add_cold(evidence, matches);

    g_autofree char *subject = finding_subject(matches);
    g_autofree char *summary =
        g_strdup_printf("In %s, %s.", subject,
                        finding_pick(evidence, "a tail call is lost: a jump became a call",
                                     "a tail call is regained: a call became a jump"));
    g_autofree char *support = g_strdup_printf(
        "A call leaves a frame on the stack, and must return. %.0f%% of the change lies in %s.",
        100 * share,
        matches->len == 1 ? "that function"
        : hot == 1        ? "the one hot function"
                          : "the hot ones");
    json_object *finding = finding_add(evidence, &(Finding){.kind = "lost-tail-call",
                                                            .share = share,
                                                            .summary = summary,
                                                            .support = support,
                                                            .matches = matches});
    add_sites(evidence, finding, matches->pdata[0]);
}
