/* counter: an event that costs time is more frequent on the slow side, by enough to matter. */
#include "model/text.h"
#include "runner/explain/counters.h"
#include "runner/explain/finding.h"

#include <math.h>

/* Rough costs on a 3 GHz core. They only tell 10 more page faults from a million more, so a finding
 * that rests on one is never strong. */
static const struct {
    const char *name;
    double seconds;
} costs[] = {
    {"system-time", 1},         {"page-faults", 0.5e-6},
    {"context-switches", 5e-6}, {"ld_blocks.store_forward", 4e-9},
    {"branch-misses", 5e-9},    {"cache-misses", 30e-9},
    {"instructions", 0.15e-9},  {"bad_status_2.stli_other", 4e-9},
};

/* From this estimated share of the change, a finding is moderate. */
#define MODERATE_SHARE 0.5

static void report(Evidence *evidence, json_object *row, double share, gboolean estimated)
{
    const char *name = json_text(row, "name"), *unit = json_text(row, "unit");
    g_autofree char *before = text_quantity(json_pair_at(row, "values", 0), unit);
    g_autofree char *after = text_quantity(json_pair_at(row, "values", 1), unit);
    g_autofree char *summary = g_strdup_printf("%s goes from %s to %s.", name, before, after);
    g_autofree char *support =
        isnan(share) ? g_strdup("It moves the same way as the metric.")
                     : g_strdup_printf("%s %.0f%% of the change.",
                                       estimated ? "At its usual cost, that is roughly" : "That is",
                                       100 * share);
    Strength strength = !estimated && !isnan(share) ? STRENGTH_BY_SHARE
                        : share >= MODERATE_SHARE   ? STRENGTH_MODERATE
                                                    : STRENGTH_WEAK;
    json_object *finding = finding_add(evidence, &(Finding){.kind = "counter",
                                                            .share = share,
                                                            .strength = strength,
                                                            .summary = summary,
                                                            .support = support});
    json_set_text(finding, "counter", name);
}

void detect_counter(Evidence *evidence)
{
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++) {
        json_object *row = counters_find(evidence, costs[i].name);
        double more = json_pair_at(row, "values", evidence->slow) -
                      json_pair_at(row, "values", evidence->fast);
        if (!json_flag(row, "changed") || more <= 0 ||
            strcmp(costs[i].name, evidence->request->metric) == 0)
            continue;
        double share = evidence->speed ? evidence_share(evidence, more * costs[i].seconds) : NAN;
        if (isnan(share) || share >= FINDING_LEAST_SHARE)
            report(evidence, row, share, costs[i].seconds != 1);
    }
}
