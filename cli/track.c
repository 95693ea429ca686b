/* perfbisect track: measures a branch's tip, or fills in a range of its history. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/foreground.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "daemon/jobs.h"
#include "daemon/projects.h"
#include "daemon/service.h"
#include "model/error.h"
#include "model/text.h"
#include "repo/refs.h"
#include "store/branches.h"
#include "store/queue.h"
#include "store/requests.h"

/* "A..B", "A.." up to the tip, or one commit. */
static gboolean resolve_range(Repo *repo, const char *range, const CommitId *tip,
                              JobRequest *request, GError **error)
{
    g_auto(GStrv) ends = g_strsplit(range, "..", 2);
    if (!ends[0] || !*ends[0])
        return fail(error, PB_ERROR_INVALID, "A range needs its older end, as in v1.0..main.");
    if (!repo_resolve(repo, ends[0], &request->older, error))
        return FALSE;
    request->newer = ends[1] ? *tip : request->older;
    return !ends[1] || !*ends[1] || repo_resolve(repo, ends[1], &request->newer, error);
}

static Job *prepare(Store *store, const Arguments *arguments, JobRequest *request, GError **error)
{
    Repo *repo = arguments->repo;
    if (!repo_fetch(repo, error) || !(request->project = projects_watch(store, repo, error)))
        return NULL;
    g_autoptr(TrackedBranch) branch = store_branch(store, request->project, request->branch, error);
    if (!branch)
        return NULL;
    const char *range = arguments->operands[0];
    request->older = request->newer = branch->tip;
    Job *job = !range || resolve_range(repo, range, &branch->tip, request, error)
                   ? store_prepare_job(store, request, error)
                   : NULL;
    if (job && !range)
        json_object_object_del(job->options, "fill");
    return job;
}

static void print_report(json_object *report)
{
    json_object *results = json_get(report, "results");
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_at(results, i);
        g_autofree char *ratio = text_ratio(json_number(result, "ratio"));
        say("%s: %s against its reference (%s)\n", json_text(result, "benchmark"), ratio,
            json_text(result, "verdict"));
    }
    say_bold("Commits: %d measured, %d measured before, %d that did not build or run.\n",
             (int)json_int(report, "measured"), (int)json_int(report, "known"),
             (int)json_int(report, "failed"));
    report_print_notes(report);
    report_print_cost(report);
}

static gboolean run_here(Store *store, Repo *repo, Job *job, GError **error)
{
    CommitId workload = commit_id_from(json_text(job->options, "workload"));
    job->state = JOB_INTERRUPTED;
    return jobs_add(store, repo, job, *workload.hex ? &workload : NULL, error) &&
           foreground_run(store, job, NULL, NULL, error);
}

int command_track(int argc, char **argv, GError **error)
{
    g_autofree char *branch = NULL;
    g_auto(GStrv) benchmarks = NULL;
    gboolean queue = FALSE;
    const GOptionEntry options[] = {
        {"branch", 0, 0, G_OPTION_ARG_FILENAME, &branch, "A tracked branch, other than the default",
         "NAME"},
        {"benchmark", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &benchmarks,
         "Measure only this one; repeatable", "NAME"},
        {"queue", 0, 0, G_OPTION_ARG_NONE, &queue, "Leave it to the daemon", NULL},
        {0},
    };
    const Syntax syntax = {.usage = "[A..B]",
                           .summary =
                               "Adds the commits from A to B to a branch's series, coarse to "
                               "fine. Without a range, adds its tip.",
                           .max_operands = 1,
                           .options = options,
                           .json = TRUE,
                           .repo = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autoptr(Store) store = arguments ? store_open(error) : NULL;
    JobRequest request = {.branch = branch,
                          .kind = "track",
                          .benchmarks = (const char *const *)benchmarks,
                          .priority = PRIORITY_HISTORY};
    g_autoptr(Job) job = store ? prepare(store, arguments, &request, error) : NULL;
    if (!job ||
        !(queue ? store_enqueue(store, job, error) : run_here(store, arguments->repo, job, error)))
        return EXIT_ERROR;

    g_autoptr(json_object) queued = json_object_new_object();
    json_set_int(queued, "job", job->id);
    g_autofree char *address = service_find();
    if (arguments->json)
        say_json(queue ? queued : job->report);
    else if (queue)
        say("Queued as job %" G_GINT64_FORMAT ".\n", job->id);
    else
        print_report(job->report);
    complain(address ? "The dashboard is at %s\n"
                     : "Start `perfbisect daemon` to see the series, and to have their steps "
                       "bisected.%s\n",
             address ? address : "");
    gboolean none = !json_int(job->report, "measured") && json_int(job->report, "failed");
    return none ? EXIT_INCONCLUSIVE : EXIT_ANSWERED;
}
