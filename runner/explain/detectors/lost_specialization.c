/* lost-specialization: by its own remarks, the optimizer gives up on more on the slow side. */
#include "runner/explain/finding.h"

#include <math.h>

/* A remark with one of these words tells of a refusal; any other, of a success. */
#define REFUSAL "\\b(not|no|never|cannot|can't|unable|refus\\w+|miss(ed|ing)|fail\\w*)\\b"
/* The function that a remark is about: a name in quotes, or the one after the verb. */
#define SUBJECT "(?|['\"`]([\\w.:]+)['\"`]|(?:speciali[sz]|inlin)(?:ed?|ing) +(?!for\\b)([\\w.]+))"
/* Shares of all operations that differ. Below the first, the remarks are about cold code. */
#define LEAST_MOVED 0.005
#define STRONG_MOVED 0.05

/* Adds the remarks of `side` alone that are refusals, or else those that are successes. */
static void collect(const Evidence *evidence, int side, gboolean refusals, GPtrArray *found)
{
    json_object *lines =
        json_get(json_get(evidence->explanation, "remarks"), side ? "added" : "removed");
    for (size_t i = 0; i < json_length(lines); i++) {
        const char *line = json_object_get_string(json_at(lines, i));
        if (g_regex_match_simple(REFUSAL, line, G_REGEX_CASELESS, 0) == refusals)
            g_ptr_array_add(found, (gpointer)line);
    }
}

/* NULL where the remark names none. */
static char *function_of(const char *remark)
{
    g_autoptr(GRegex) subject = g_regex_new(SUBJECT, G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(subject, remark, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

void detect_lost_specialization(Evidence *evidence)
{
    g_autoptr(GPtrArray) lost = g_ptr_array_new();
    collect(evidence, evidence->slow, TRUE, lost);
    guint refusals = lost->len;
    collect(evidence, evidence->fast, FALSE, lost);
    /* As many remarks the other way mean that their wording changed. */
    g_autoptr(GPtrArray) gained = g_ptr_array_new();
    collect(evidence, evidence->slow, FALSE, gained);
    collect(evidence, evidence->fast, TRUE, gained);
    double moved = evidence->operations_moved;
    if (lost->len <= gained->len || moved < LEAST_MOVED)
        return;

    g_autofree char *function = function_of(lost->pdata[0]);
    g_autofree char *summary =
        g_strdup_printf("A specialization%s%s is %s.", function ? " of " : "",
                        function ? function : "", finding_pick(evidence, "lost", "regained"));
    g_autofree char *heat =
        isnan(moved)
            ? g_strdup("Only an op-profile command could show that this code is hot.")
            : g_strdup_printf("%.0f%% of the operations that ran differ too.", 100 * moved);
    g_autofree char *support =
        g_strdup_printf("Only the %s build remarks \"%s\". %s",
                        (refusals ? evidence->slow : evidence->fast) ? "later" : "earlier",
                        (char *)lost->pdata[0], heat);
    Strength strength = moved >= STRONG_MOVED ? STRENGTH_STRONG : STRENGTH_MODERATE;
    json_object *finding = finding_add(evidence, &(Finding){.kind = "lost-specialization",
                                                            .share = NAN,
                                                            .strength = strength,
                                                            .summary = summary,
                                                            .support = support});
    json_set_text(finding, "function", function);
    if (function)
        json_add_text(json_get(finding, "functions"), function);
}
