/* perfbisect status: the progress or the result of a bisection. */
#include "cli/bisection.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "store/samples.h"

static void print_state(const Job *job)
{
    g_autofree char *progress = progress_describe(job);
    say("Job %" G_GINT64_FORMAT " ", job->id);
    switch (job->state) {
    case JOB_OPEN:
        say("waits for its ends:%s%s.\n", json_get(job->options, "bad") ? "" : " `perfbisect bad`",
            json_get(job->options, "good") ? "" : " `perfbisect good`");
        break;
    case JOB_QUEUED:
        say("waits for `perfbisect daemon`.\n");
        break;
    case JOB_RUNNING:
        say("is running. %s\n", progress);
        break;
    case JOB_INTERRUPTED:
        say("was interrupted (%s). `perfbisect resume` carries on.\n", progress);
        break;
    case JOB_FAILED:
        say("failed: %s\n", job->error);
        break;
    default:
        say("is %s.\n", job_state_names[job->state]);
    }
}

static gboolean print_json(Store *store, const Job *job, GError **error)
{
    g_autoptr(json_object) status = bisection_describe(job);
    if (!job->report) {
        json_object *cost = store_cost(store, job->id, error);
        if (!cost)
            return FALSE;
        json_set_number(cost, "seconds", job->seconds);
        json_object_object_add(status, "cost", cost);
    }
    say_json(status);
    return TRUE;
}

int command_status(int argc, char **argv, GError **error)
{
    gint64 id = 0;
    const Syntax syntax = {.summary = "Shows the progress or the result of the bisection.",
                           .options = (GOptionEntry[]){BISECTION_JOB_OPTION(&id), {0}},
                           .json = TRUE,
                           .repo = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autoptr(Store) store = arguments ? store_open(error) : NULL;
    g_autoptr(Job) job = store ? bisection_find(store, arguments->repo, id, error) : NULL;
    if (!job || (arguments->json && !print_json(store, job, error)))
        return EXIT_ERROR;
    gboolean printable = job->report && g_str_equal(job->kind, "bisect");
    if (!arguments->json && printable)
        bisection_print(job, FALSE, FALSE);
    if (!arguments->json && !job->report)
        report_print_changes(json_get(job->progress, "changes"));
    if (!arguments->json && (job->state != JOB_DONE || !printable))
        print_state(job);
    return job->state == JOB_FAILED ? EXIT_ERROR : bisection_status(job);
}
