/* perfbisect resume: carries on after an interruption, or with more time. */
#include "cli/bisection.h"
#include "cli/commands.h"
#include "daemon/bisect.h"
#include "model/error.h"
#include "model/text.h"

static gboolean check_resumable(const Job *job, GError **error)
{
    if (job->state == JOB_OPEN)
        return fail(
            error, PB_ERROR_INVALID,
            "The bisection lacks an end. Mark it with `perfbisect good` or `perfbisect bad`.");
    if (!g_str_equal(job->kind, "bisect"))
        return fail(error, PB_ERROR_INVALID, "That job is no bisection. Run `perfbisect %s` again.",
                    job->kind);
    /* Its commands may have come from a push, and were meant for the sandbox. */
    if (job->for_daemon)
        return fail(error, PB_ERROR_INVALID,
                    "That job is the daemon's, which carries on with it by itself. To search here "
                    "instead, use `perfbisect run %.8s..%.8s`.",
                    job->older.hex, job->newer.hex);
    return TRUE;
}

int command_resume(int argc, char **argv, GError **error)
{
    gint64 id = 0;
    g_autofree char *budget = NULL;
    const GOptionEntry options[] = {BISECTION_JOB_OPTION(&id),
                                    {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget,
                                     "Add this much measuring time", "DURATION"},
                                    {0}};
    const Syntax syntax = {.summary = "Carries on with an interrupted or inconclusive bisection.",
                           .options = options,
                           .json = TRUE,
                           .repo = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autoptr(Store) store = arguments ? store_open(error) : NULL;
    g_autoptr(Job) job = store ? bisection_find(store, arguments->repo, id, error) : NULL;
    double seconds = 0;
    if (!job || !check_resumable(job, error) ||
        (budget && !text_parse_duration(budget, &seconds, error)))
        return EXIT_ERROR;

    gboolean in_doubt =
        bisection_status(job) == EXIT_INCONCLUSIVE || json_get(job->report, "remaining");
    if (job->state == JOB_DONE && !in_doubt)
        return bisection_print(job, arguments->json, FALSE);
    if (budget || job->state == JOB_DONE)
        bisect_extend_budget(job, seconds);
    return bisection_run(store, job, arguments->json, error);
}
