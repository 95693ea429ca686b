/* hot-function: the change lies in a function, by no mechanism that we know. */
#include "model/text.h"
#include "runner/explain/finding.h"

/* It says less than other findings, so it must account for more. */
#define LEAST_SHARE 0.2
#define MAX_FINDINGS 3

/* The nearest caller that differs, in the heaviest of the stacks that end in `match` and have one.
 * Where a function is the same on both sides, that caller may be giving it more to do. */
static const Match *changed_caller(Evidence *evidence, const Match *match)
{
    const Match *found = NULL;
    double heaviest = 0;
    GHashTableIter stacks;
    g_hash_table_iter_init(&stacks, evidence->sides[evidence->slow].profile->stacks);
    for (gpointer stack, weight; g_hash_table_iter_next(&stacks, &stack, &weight);) {
        gsize size;
        Function *const *frames = g_bytes_get_data(stack, &size);
        if (frames[0] != match->sides[evidence->slow])
            continue;
        for (gsize i = 1; i < size / sizeof *frames && frames[i] && *(double *)weight > heaviest;
             i++) {
            const Match *caller = evidence_find(evidence, evidence->slow, frames[i]);
            if (caller->differs) {
                found = caller;
                heaviest = *(double *)weight;
            }
        }
    }
    return found;
}

static void report(Evidence *evidence, Match *match, const Match *caller, double share)
{
    g_autofree char *before = text_duration(match->seconds[0]);
    g_autofree char *after = text_duration(match->seconds[1]);
    g_autofree char *summary =
        !match->sides[0] ? g_strdup_printf("%s is new, and takes %s.", match->name, after)
        : !match->sides[1]
            ? g_strdup_printf("%s took %s, and is gone.", match->name, before)
            : g_strdup_printf("The time in %s goes from %s to %s.", match->name, before, after);
    g_autofree char *support =
        caller
            ? g_strdup_printf("That is %.0f%% of the change. Its code is the same, but that of "
                              "its caller %s differs.",
                              100 * share, caller->name)
            : g_strdup_printf("That is %.0f%% of the change, and its code differs.", 100 * share);
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    g_ptr_array_add(matches, match);
    if (caller)
        g_ptr_array_add(matches, (gpointer)caller);
    finding_add(evidence, &(Finding){.kind = "hot-function",
                                     .share = share,
                                     .summary = summary,
                                     .support = support,
                                     .matches = matches});
}

void detect_hot_function(Evidence *evidence)
{
    for (guint i = 0, found = 0; i < evidence->matches->len && found < MAX_FINDINGS; i++) {
        Match *match = evidence->matches->pdata[i];
        double share = evidence_share(evidence, evidence_gain(evidence, match));
        if (match->explained || share < LEAST_SHARE || !evidence_moved(evidence, match))
            continue;
        const Match *caller = match->differs ? NULL : changed_caller(evidence, match);
        if (match->differs || caller) {
            report(evidence, match, caller, share);
            found++;
        }
    }
}
