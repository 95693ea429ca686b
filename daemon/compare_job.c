/* The drivers of `compare` and `explain`: two revisions, all benchmarks, one report. */
#include "daemon/compare.h"
#include "daemon/drivers.h"
#include "daemon/ends.h"
#include "daemon/vary.h"
#include "model/error.h"

#include <math.h>

#define DEFAULT_THRESHOLD_PERCENT 3
#define DEFAULT_BUDGET_SECONDS 600

static int larger_first(const void *a, const void *b)
{
    double order = fabs(log(json_number(*(json_object *const *)b, "ratio"))) -
                   fabs(log(json_number(*(json_object *const *)a, "ratio")));
    return (order > 0) - (order < 0);
}

static void add_result(Session *session, const Comparison *comparison, json_object *report)
{
    const Job *job = session->job;
    json_object_array_add(json_set_array(report, "results"), comparison_to_json(comparison));
    if (comparison->error || comparison->outcome.verdict != PAIRED_CHANGED)
        return;
    json_object *change = comparison_to_json(comparison);
    json_object_object_del(change, "verdict");
    json_add_text(json_set_array(change, "commits"), job->newer.hex);
    json_object_array_add(json_set_array(change, "details"),
                          session_describe(session, &job->newer));
    json_set_flag(change, "working_tree", json_flag(job->options, "working_tree"));
    json_set_text(change, "base", job->older.hex);
    json_set_array(change, "findings");
    json_object_array_add(json_get(report, "changes"), change);
}

static gboolean compare_revisions(Session *session, const CompareRequest *request,
                                  json_object *report, GError **error)
{
    g_autoptr(GPtrArray) comparisons = compare_builds(session, request, error);
    for (guint i = 0; comparisons && i < comparisons->len; i++)
        add_result(session, comparisons->pdata[i], report);
    json_object_array_sort(json_get(report, "changes"), larger_first);
    return comparisons != NULL;
}

/* Fails where no benchmark could be measured at all. */
static gboolean set_verdict(json_object *report, GError **error)
{
    json_object *results = json_get(report, "results");
    size_t failed = 0;
    gboolean found = FALSE, open = FALSE;
    for (size_t i = 0; i < json_length(results); i++) {
        const char *verdict = json_text(json_at(results, i), "verdict");
        failed += g_str_equal(verdict, "failed");
        found |= g_str_equal(verdict, "found");
        open |= g_str_equal(verdict, "inconclusive");
    }
    if (failed && failed == json_length(results))
        return fail(error, PB_ERROR_INVALID, "%s", json_text(json_at(results, 0), "error"));
    json_set_text(report, "verdict",
                  found            ? "found"
                  : open || failed ? "inconclusive"
                                   : "no-change");
    return TRUE;
}

/* An explanation needs builds with debug information, whose code is the same. Unless the plain ones
 * are at hand, measuring those saves two builds. */
static gboolean choose_builds(Session *session, BuildRequest sides[2], GError **error)
{
    g_autoptr(Build) older = runner_find_build(session->runner, &sides[0]);
    g_autoptr(Build) newer = runner_find_build(session->runner, &sides[1]);
    sides[0].debug = sides[1].debug = !older || !newer;
    return ends_try_debug(session, sides, error);
}

static gboolean run(Session *session, PairedSide side, gboolean explain, GError **error)
{
    const Job *job = session->job;
    const Config *config = job->config;
    double percent = config->threshold ? config->threshold : DEFAULT_THRESHOLD_PERCENT;
    CompareRequest request = {.sides = {{.commit = job->older}, {.commit = job->newer}},
                              .benchmarks = config->benchmarks,
                              .purpose = "compare",
                              .side = side,
                              .threshold = percent / 100,
                              .budget = config->budget ? config->budget : DEFAULT_BUDGET_SECONDS};
    if (side == PAIRED_EITHER && !choose_builds(session, request.sides, error))
        return FALSE;
    g_autoptr(json_object) report = json_object_new_object();
    json_set_text(report, "verdict", "running");
    json_set_array(report, "changes");
    json_set_number(report, "threshold", percent);

    json_object *settings = json_get(job->options, "vary");
    gboolean measured = settings ? vary_compare(session, settings, &request, report, error)
                                 : compare_revisions(session, &request, report, error);
    if (!measured || !set_verdict(report, error))
        return FALSE;
    explain &= json_length(json_get(report, "changes")) > 0;
    return session_publish(session, g_steal_pointer(&report), error) &&
           (!explain || explain_changes(session, error));
}

gboolean compare_run(Session *session, GError **error)
{
    return run(session, PAIRED_WORSE, json_flag(session->job->options, "explain"), error);
}

gboolean explain_run(Session *session, GError **error)
{
    return run(session, PAIRED_EITHER, TRUE, error);
}
