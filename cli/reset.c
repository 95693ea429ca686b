/* perfbisect reset: puts the current bisection aside. */
#include "cli/bisection.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "store/jobs.h"

static gboolean put_aside(Store *store, Repo *repo, gint64 *id, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    if (!transaction || !store_current_job(store, repo_location(repo), id, error))
        return FALSE;
    if (!*id)
        return TRUE;
    g_autoptr(Job) job = store_job(store, *id, error);
    if (job && job->state != JOB_DONE && job->state != JOB_FAILED)
        job->state = JOB_CANCELLED;
    return job && store_save_job(store, job, error) &&
           store_set_current_job(store, job->repository, 0, error) &&
           transaction_commit(transaction, error);
}

int command_reset(int argc, char **argv, GError **error)
{
    const Syntax syntax = {
        .summary = "Puts the bisection aside, and stops it if it runs. What it measured is kept.",
        .repo = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autoptr(Store) store = arguments ? store_open(error) : NULL;
    gint64 id;
    if (!store || !put_aside(store, arguments->repo, &id, error))
        return EXIT_ERROR;
    if (id)
        say("Put aside. `perfbisect log --job %" G_GINT64_FORMAT "` still shows it.\n", id);
    else
        say("There is no bisection in this repository.\n");
    return EXIT_ANSWERED;
}
