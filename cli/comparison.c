/* What `compare` and `explain` share: a job on two revisions, run in the terminal. */
#include "cli/comparison.h"

#include "cli/commands.h"
#include "cli/explanation.h"
#include "cli/foreground.h"
#include "cli/report.h"
#include "cli/results.h"
#include "cli/terminal.h"
#include "daemon/jobs.h"

static gboolean resolve(Repo *repo, const char *revision, CommitId *commit, GError **error)
{
    return revision ? repo_resolve(repo, revision, commit, error)
                    : repo_snapshot_work_tree(repo, commit, error);
}

Job *comparison_job(const Arguments *arguments, const char *kind, GError **error)
{
    Repo *repo = arguments->repo;
    g_autoptr(Job) job = job_new(repo_location(repo), kind, config_copy(arguments->config));
    const char *older = arguments->operands ? arguments->operands[0] : NULL;
    const char *newer = older ? arguments->operands[1] : NULL;
    /* As `run` takes them. */
    g_auto(GStrv) range = older && !newer ? g_strsplit(older, "..", 2) : NULL;
    if (range && range[0] && range[1] && *range[0] && *range[1] && *range[1] != '.') {
        older = range[0];
        newer = range[1];
    }
    if (!resolve(repo, older, &job->older, error) || !resolve(repo, newer, &job->newer, error))
        return NULL;
    json_set_flag(job->options, "explain", !arguments->no_explain);
    json_set_flag(job->options, "working_tree", !newer);
    return g_steal_pointer(&job);
}

static void show_results(const Job *job, void *shown)
{
    if (!*(gboolean *)shown)
        results_print(job, FALSE);
    *(gboolean *)shown = TRUE;
}

gboolean comparison_run(const Arguments *arguments, Job *job, gboolean markdown, GError **error)
{
    gboolean shown = arguments->json || markdown;
    g_autoptr(Store) store = store_open(error);
    if (!store || !jobs_add(store, arguments->repo, job, NULL, error) ||
        !foreground_run(store, job, show_results, &shown, error))
        return FALSE;
    if (arguments->json) {
        say_json(job->report);
    } else if (markdown) {
        results_print(job, TRUE);
        explanations_print(job->report, TRUE);
    } else {
        explanations_print(job->report, FALSE);
        report_print_notes(job->report);
        report_print_cost(job->report);
    }
    return TRUE;
}

int comparison_status(json_object *report, gboolean gate)
{
    json_object *results = json_get(report, "results");
    gboolean failed = FALSE, open = FALSE;
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_at(results, i);
        if (gate && results_is_regression(result))
            return EXIT_REGRESSION;
        failed |= g_str_equal(json_text(result, "verdict"), "failed");
        open |= g_str_equal(json_text(result, "verdict"), "inconclusive");
    }
    return failed ? EXIT_ERROR : open ? EXIT_INCONCLUSIVE : EXIT_ANSWERED;
}
