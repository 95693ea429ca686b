/* perfbisect good, bad and skip: what the user knows of a revision. */
#include "cli/bisection.h"
#include "cli/commands.h"
#include "cli/settings.h"
#include "cli/terminal.h"
#include "daemon/bisect.h"
#include "daemon/jobs.h"
#include "model/error.h"
#include "repo/history.h"
#include "store/jobs.h"

static GArray *resolve_all(Repo *repo, char **operands, gboolean ranges, GError **error)
{
    g_autoptr(GArray) commits = g_array_new(FALSE, FALSE, sizeof(CommitId));
    for (char **name = *operands ? operands : (char *[]){"HEAD", NULL}; *name; name++) {
        if (!ranges && strstr(*name, "..")) {
            g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                        "Mark one revision, not a range. Or use `perfbisect run %s`.", *name);
            return NULL;
        }
        g_autoptr(GArray) named = repo_expand(repo, *name, error);
        if (!named)
            return NULL;
        g_array_append_vals(commits, named->data, named->len);
    }
    return g_steal_pointer(&commits);
}

/* Whether `commit` lies between the job's ends, so that a mark on it narrows that search. */
static gboolean is_inside(Repo *repo, const Job *job, const CommitId *commit)
{
    return repo_is_ancestor(repo, commit, &job->newer) && !commit_id_equal(commit, &job->newer) &&
           !repo_is_ancestor(repo, commit, &job->older);
}

/* The job that a mark is for: the current one, unless that is over or the mark lies outside it. */
static Job *job_for(Store *store, Arguments *arguments, const CommitId *end, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(Job) current = bisection_find(store, arguments->repo, 0, &cause);
    if (!current && !g_error_matches(cause, PB_ERROR, PB_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    gboolean answered =
        current && (current->state == JOB_CANCELLED ||
                    (current->state == JOB_DONE && !json_get(current->report, "remaining")));
    if (current && (current->state == JOB_OPEN || !end ||
                    (!answered && is_inside(arguments->repo, current, end))))
        return g_steal_pointer(&current);

    /* A new bisection keeps a command that was typed, and otherwise reads the file afresh. */
    arguments->typed = current && json_flag(current->options, "typed");
    g_autoptr(Settings) settings = settings_new();
    arguments->config = arguments->typed ? config_copy(current->config)
                                         : settings_apply(settings, arguments->repo, NULL, error);
    if (!arguments->config)
        return NULL;
    g_autoptr(Job) job = bisection_new(arguments);
    if (current && current->state == JOB_FAILED) {
        /* Most likely one end was of no use, and the other still stands. */
        gboolean reversed = json_flag(current->options, "older_is_bad");
        json_set_text(job->options, "good", (reversed ? current->newer : current->older).hex);
        json_set_text(job->options, "bad", (reversed ? current->older : current->newer).hex);
    }
    return bisection_add(store, job, error) ? g_steal_pointer(&job) : NULL;
}

/* Notes an end of an open job, and closes the job once it has both. */
static gboolean mark_end(Repo *repo, Job *job, const char *kind, const CommitId *commit,
                         GError **error)
{
    json_set_text(job->options, kind, commit->hex);
    CommitId good = commit_id_from(json_text(job->options, "good"));
    CommitId bad = commit_id_from(json_text(job->options, "bad"));
    if (!*good.hex || !*bad.hex)
        return TRUE;
    job->state = JOB_INTERRUPTED;
    return bisect_set_ends(job, repo, &good, &bad, error) &&
           jobs_copy_workload(repo, job, NULL, error);
}

static gboolean store_marks_of(Store *store, Job *job, const GArray *commits, const char *kind,
                               GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    if (!transaction)
        return FALSE;
    for (guint i = 0; i < commits->len; i++)
        if (!store_add_mark(store, job->id, &g_array_index(commits, CommitId, i), kind, error))
            return FALSE;
    return (job->state == JOB_RUNNING || job->state == JOB_QUEUED ||
            store_save_job(store, job, error)) &&
           transaction_commit(transaction, error);
}

static void print_marked(const Job *job, const char *kind, const GArray *commits, gboolean json)
{
    g_autoptr(json_object) status = bisection_describe(job);
    const char *next = job->state == JOB_RUNNING ? "The running search heeds it once it is resumed."
                       : job->state != JOB_OPEN  ? "`perfbisect resume` searches with that."
                       : !json_get(job->options, "bad") ? "Now mark a bad revision."
                                                        : "Now mark a good revision.";
    if (json)
        say_json(status);
    else if (commits->len == 1)
        say("Marked %.8s: %s. %s\n", g_array_index(commits, CommitId, 0).hex, kind, next);
    else
        say("Marked %u commits: %s. %s\n", commits->len, kind, next);
}

int command_mark(int argc, char **argv, GError **error)
{
    const char *kind = argv[0];
    gboolean skip = g_str_equal(kind, "skip"), no_explain = FALSE;
    const GOptionEntry options[] = {
        {"no-explain", 0, 0, G_OPTION_ARG_NONE, &no_explain, "Stop at the verdict", NULL}, {0}};
    const Syntax syntax = {
        .usage = skip ? "[REV|A..B]..." : "[REV]",
        .summary = skip ? "Keeps revisions from being measured."
                        : "Marks a revision, or HEAD. The mark that completes the pair of ends "
                          "starts the search.",
        .max_operands = skip ? G_MAXINT : 1,
        .options = skip ? NULL : options,
        .json = TRUE,
        .repo = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autoptr(GArray) commits =
        arguments ? resolve_all(arguments->repo, arguments->operands, skip, error) : NULL;
    g_autoptr(Store) store = commits ? store_open(error) : NULL;
    const CommitId *end = store && !skip ? &g_array_index(commits, CommitId, 0) : NULL;
    g_autoptr(Job) job = store ? job_for(store, arguments, end, error) : NULL;
    if (!job)
        return EXIT_ERROR;

    if (no_explain)
        json_set_flag(job->options, "explain", FALSE);
    if (skip && job->state == JOB_DONE)
        job->state = JOB_INTERRUPTED;
    if ((end && job->state == JOB_OPEN && !mark_end(arguments->repo, job, kind, end, error)) ||
        !store_marks_of(store, job, commits, kind, error))
        return EXIT_ERROR;
    if (end && !job->for_daemon && job->state != JOB_OPEN && job->state != JOB_RUNNING)
        return bisection_run(store, job, arguments->json, error);
    print_marked(job, kind, commits, arguments->json);
    return EXIT_ANSWERED;
}
