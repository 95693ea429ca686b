/* hot-function: the change lies in a function or in what it calls, by no mechanism that we know. */
#include "model/text.h"
#include "runner/explain/finding.h"

/* It says less than other findings, so it must account for more. */
#define LEAST_SHARE 0.2
#define MAX_FINDINGS 3

static gboolean differs(const Evidence *evidence G_GNUC_UNUSED, const Match *caller)
{
    return caller->differs;
}

/* A function that differs, and the unchanged ones whose time moved with it. */
typedef struct {
    GPtrArray *matches; /* of Match: itself, then those, largest difference first */
    double seconds[2];
    double share;
} Group;

static void group_free(gpointer group)
{
    g_ptr_array_unref(((Group *)group)->matches);
    g_free(group);
}

static Group *group_of(GPtrArray *groups, Match *head)
{
    for (guint i = 0; i < groups->len; i++)
        if (((Group *)groups->pdata[i])->matches->pdata[0] == head)
            return groups->pdata[i];
    Group *group = g_new(Group, 1);
    *group = (Group){g_ptr_array_new(), {head->seconds[0], head->seconds[1]}, 0};
    g_ptr_array_add(group->matches, head);
    g_ptr_array_add(groups, group);
    return group;
}

static int larger_share_first(gconstpointer a, gconstpointer b)
{
    double left = (*(Group *const *)a)->share, right = (*(Group *const *)b)->share;
    return (left < right) - (left > right);
}

static void report(Evidence *evidence, const Group *group)
{
    const Match *head = group->matches->pdata[0];
    const Match *callee = group->matches->len > 1 ? group->matches->pdata[1] : NULL;
    g_autofree char *before = text_duration(group->seconds[0]);
    g_autofree char *after = text_duration(group->seconds[1]);
    g_autofree char *summary =
        callee ? g_strdup_printf("The time in %s and what it calls goes from %s to %s.", head->name,
                                 before, after)
        : !head->sides[0] ? g_strdup_printf("%s is new, and takes %s.", head->name, after)
        : !head->sides[1]
            ? g_strdup_printf("%s took %s, and is gone.", head->name, before)
            : g_strdup_printf("The time in %s goes from %s to %s.", head->name, before, after);
    g_autoptr(GString) support = g_string_new(NULL);
    g_string_printf(support, "That is %.0f%% of the change, and its code differs.",
                    100 * group->share);
    if (callee)
        g_string_append_printf(support, " Unchanged code below it, above all %s, takes %s time.",
                               callee->name, finding_pick(evidence, "more", "less"));
    finding_add(evidence, &(Finding){.kind = "hot-function",
                                     .share = group->share,
                                     .summary = summary,
                                     .support = support->str,
                                     .matches = group->matches});
}

void detect_hot_function(Evidence *evidence)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
    for (guint i = 0; i < evidence->matches->len; i++) {
        Match *match = evidence->matches->pdata[i];
        if (match->explained || evidence_gain(evidence, match) <= 0 ||
            !evidence_moved(evidence, match))
            continue;
        /* Where a function is the same on both sides, a caller may be giving it more to do. */
        Match *head = match->differs ? match : evidence_caller(evidence, match, G_MAXSIZE, differs);
        if (!head || head->explained)
            continue;
        Group *group = group_of(groups, head);
        if (head != match) {
            g_ptr_array_add(group->matches, match);
            group->seconds[0] += match->seconds[0];
            group->seconds[1] += match->seconds[1];
        }
        group->share = evidence_share(evidence, group->seconds[evidence->slow] -
                                                    group->seconds[evidence->fast]);
    }
    g_ptr_array_sort(groups, larger_share_first);
    for (guint i = 0; i < MIN(groups->len, MAX_FINDINGS); i++)
        if (((Group *)groups->pdata[i])->share >= LEAST_SHARE)
            report(evidence, groups->pdata[i]);
}
