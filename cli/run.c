/* perfbisect run: a whole bisection in one line. */
#include "cli/bisection.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "daemon/bisect.h"
#include "daemon/jobs.h"
#include "model/error.h"
#include "store/queue.h"

/* "GOOD..BAD", in which a missing end is HEAD, or the two as separate words. */
static gboolean resolve_ends(Repo *repo, char **operands, CommitId ends[2], GError **error)
{
    g_auto(GStrv) names = operands[1]
                              ? g_strdupv(operands)
                              : g_regex_split_simple("\\.\\.\\.?", operands[0], G_REGEX_RAW, 0);
    if (g_strv_length(names) != 2)
        return fail(error, PB_ERROR_INVALID,
                    "\"%s\" is not a range. Name both ends, as in v1.0..HEAD.", operands[0]);
    return repo_resolve(repo, *names[0] ? names[0] : "HEAD", &ends[0], error) &&
           repo_resolve(repo, *names[1] ? names[1] : "HEAD", &ends[1], error);
}

int command_run_range(int argc, char **argv, GError **error)
{
    gboolean queue = FALSE;
    const GOptionEntry options[] = {
        {"queue", 0, 0, G_OPTION_ARG_NONE, &queue, "Leave it to the daemon, and return", NULL},
        {0}};
    const Syntax syntax = {.usage = "GOOD..BAD",
                           .summary = "Finds the commits that made a benchmark slower or faster.",
                           .min_operands = 1,
                           .max_operands = 2,
                           .options = options,
                           .json = TRUE,
                           .measures = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    CommitId ends[2];
    if (!arguments || !resolve_ends(arguments->repo, arguments->operands, ends, error))
        return EXIT_ERROR;

    g_autoptr(Job) job = bisection_new(arguments);
    job->state = queue ? JOB_QUEUED : JOB_INTERRUPTED;
    job->for_daemon = queue;
    if (!bisect_set_ends(job, arguments->repo, &ends[0], &ends[1], error))
        return EXIT_ERROR;
    g_autoptr(Store) store = store_open(error);
    if (!store || (queue && !store_queue_has_room(store, error)) ||
        !jobs_copy_workload(arguments->repo, job, NULL, error) || !bisection_add(store, job, error))
        return EXIT_ERROR;
    if (!queue)
        return bisection_run(store, job, arguments->json, error);
    g_autoptr(json_object) status = bisection_describe(job);
    if (arguments->json)
        say_json(status);
    else
        say("Queued as job %" G_GINT64_FORMAT " for `perfbisect daemon`. Follow it with "
            "`perfbisect status`.\n",
            job->id);
    return EXIT_ANSWERED;
}
