/* lost-tail-call: what is a jump on the fast side is a call on the slow one, made by the function
 * itself or by a trampoline to which it returns. */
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

static guint count_returns(const GArray *code)
{
    guint found = 0;
    for (guint i = 0; i < code->len; i++)
        found += code_at(code, i)->flow == FLOW_RETURN;
    return found;
}

/* Whether a handler that only ever jumps on, on the fast side, returns on the slow one. */
static gboolean bounces(const Evidence *evidence, const Match *match)
{
    const GArray *slow = code_of(match->sides[evidence->slow]);
    const GArray *fast = code_of(match->sides[evidence->fast]);
    return !count_returns(fast) && count_returns(slow) &&
           count(slow, FLOW_JUMP, CALLEE_INDIRECT) < count(fast, FLOW_JUMP, CALLEE_INDIRECT);
}

static const Instruction *indirect_call(Function *function)
{
    const GArray *code = code_of(function);
    for (guint i = 0; i < code->len; i++)
        if (code_at(code, i)->flow == FLOW_CALL &&
            strcmp(code_at(code, i)->callee, CALLEE_INDIRECT) == 0)
            return code_at(code, i);
    return NULL;
}

static gboolean calls_through_pointer(const Evidence *evidence, const Match *caller)
{
    return indirect_call(caller->sides[evidence->slow]) != NULL;
}

static gboolean lost_jump(const Evidence *evidence, const Match *match)
{
    return find_call(evidence, match) || bounces(evidence, match);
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
        if (lost_jump(evidence, match) && !g_ptr_array_find(matches, match, NULL))
            g_ptr_array_add(matches, match);
    }
}

static void add_sites(Evidence *evidence, json_object *finding, const Match *match,
                      const Match *trampoline)
{
    Function *caller = (trampoline ? trampoline : match)->sides[evidence->slow];
    const Instruction *call = trampoline ? indirect_call(caller) : find_call(evidence, match);
    Function *fast = match->sides[evidence->fast];
    finding_add_site(evidence, finding, "call", evidence->slow, (Place){caller, call->address}, 0);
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

static void report(Evidence *evidence, GPtrArray *matches, const Match *trampoline, double share)
{
    guint hot = matches->len;
    add_cold(evidence, matches);
    g_autofree char *subject = finding_subject(matches);
    g_autofree char *call =
        trampoline ? g_strdup_printf("a return to %s, which calls on", trampoline->name)
                   : g_strdup("a call");
    g_autofree char *summary =
        evidence->slow
            ? g_strdup_printf("In %s, a tail call is lost: a jump became %s.", subject, call)
            : g_strdup_printf("In %s, a tail call is regained: a jump replaces %s.", subject, call);
    g_autofree char *support =
        g_strdup_printf("A call and its return cost more than a jump, and %.0f%% of the change "
                        "lies in %s.",
                        100 * share,
                        matches->len == 1 ? "that code"
                        : hot == 1        ? "the one that is hot"
                                          : "those that are hot");
    json_object *finding = finding_add(evidence, &(Finding){.kind = "lost-tail-call",
                                                            .share = share,
                                                            .summary = summary,
                                                            .support = support,
                                                            .matches = matches});
    add_sites(evidence, finding, matches->pdata[0], trampoline);
}

void detect_lost_tail_call(Evidence *evidence)
{
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    Match *trampoline = NULL;
    for (guint i = 0; i < evidence->matches->len; i++) {
        Match *match = evidence->matches->pdata[i];
        if (!match->differs || !evidence_is_hot(evidence, match))
            continue;
        gboolean calls = find_call(evidence, match) != NULL;
        if (!calls && !trampoline && bounces(evidence, match))
            trampoline = evidence_caller(evidence, match, 1, calls_through_pointer);
        if (calls || (trampoline && bounces(evidence, match)))
            g_ptr_array_add(matches, match);
    }
    g_autoptr(GPtrArray) involved = g_ptr_array_copy(matches, NULL, NULL);
    if (trampoline && !g_ptr_array_find(involved, trampoline, NULL))
        g_ptr_array_add(involved, trampoline);
    double share = finding_share(evidence, involved);
    if (share < FINDING_LEAST_SHARE)
        return;
    if (trampoline)
        trampoline->explained = TRUE;
    report(evidence, matches, find_call(evidence, matches->pdata[0]) ? NULL : trampoline, share);
}
