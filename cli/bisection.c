/* What the subcommands that act on a repository's current bisection share. */
#include "cli/bisection.h"

#include "cli/commands.h"
#include "cli/explanation.h"
#include "cli/foreground.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "model/error.h"
#include "store/jobs.h"

Job *bisection_new(Arguments *arguments)
{
    Job *job =
        job_new(repo_location(arguments->repo), "bisect", g_steal_pointer(&arguments->config));
    json_set_flag(job->options, "explain", !arguments->no_explain);
    json_set_flag(job->options, "typed", arguments->typed);
    return job;
}

gboolean bisection_add(Store *store, Job *job, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    return transaction && store_add_job(store, job, error) &&
           store_set_current_job(store, job->repository, job->id, error) &&
           transaction_commit(transaction, error);
}

Job *bisection_find(Store *store, Repo *repo, gint64 id, GError **error)
{
    if (!id && !store_current_job(store, repo_location(repo), &id, error))
        return NULL;
    if (!id) {
        g_set_error_literal(error, PB_ERROR, PB_ERROR_NOT_FOUND,
                            "There is no bisection in this repository. Begin one with `perfbisect "
                            "run GOOD..BAD`, or `perfbisect start`.");
        return NULL;
    }
    Job *job = store_job(store, id, error);
    if (job && job->state == JOB_RUNNING && !job_is_held(id)) {
        /* It may have ended between the two looks. */
        job_free(job);
        job = store_job(store, id, error);
        if (job && job->state == JOB_RUNNING)
            job->state = JOB_INTERRUPTED;
    }
    return job;
}

static void show_verdict(const Job *job, void *shown)
{
    if (!*(gboolean *)shown)
        report_print_verdict(job->report);
    *(gboolean *)shown = TRUE;
}

int bisection_status(const Job *job)
{
    return g_strcmp0(json_text(job->report, "verdict"), "inconclusive") == 0 ? EXIT_INCONCLUSIVE
                                                                             : EXIT_ANSWERED;
}

int bisection_print(const Job *job, gboolean json, gboolean verdict_shown)
{
    if (json)
        say_json(job->report);
    if (!json && !verdict_shown)
        report_print_verdict(job->report);
    if (!json)
        explanations_print(job->report, FALSE);
    return bisection_status(job);
}

int bisection_run(Store *store, Job *job, gboolean json, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!foreground_run(store, job, json ? NULL : show_verdict, &(gboolean){FALSE}, &cause)) {
        gboolean resumable = job->state == JOB_INTERRUPTED || cause->code == PB_ERROR_FAILED;
        g_set_error(error, cause->domain, cause->code, "%s%s", cause->message,
                    resumable ? " Nothing is lost: `perfbisect resume` carries on." : "");
        return EXIT_ERROR;
    }
    return bisection_print(job, json, TRUE);
}

json_object *bisection_describe(const Job *job)
{
    json_object *json = NULL;
    if (job->report) {
        json_object_deep_copy(job->report, &json, NULL);
    } else {
        json = json_object_new_object();
        gboolean stopped = job->state == JOB_FAILED || job->state == JOB_CANCELLED;
        json_set_text(json, "verdict", stopped ? "inconclusive" : "running");
        json_set_array(json, "changes");
        json_set_int(json, "job", job->id);
        json_set_text(json, "step", json_text(job->progress, "step"));
        if (json_get(job->progress, "candidates"))
            json_set_int(json, "candidates", json_int(job->progress, "candidates"));
    }
    json_set_text(json, "state", job_state_names[job->state]);
    json_set_text(json, "error", job->error);
    return json;
}
