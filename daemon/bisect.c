/* The driver of a bisection: runs a search for each benchmark, within one budget. */
#include "daemon/bisect.h"

#include "daemon/bisect_report.h"
#include "daemon/drivers.h"
#include "daemon/submodules.h"
#include "model/error.h"

#define DEFAULT_THRESHOLD 1.0
#define DEFAULT_BUDGET (30 * 60)

gboolean bisect_set_ends(Job *job, Repo *repo, const CommitId *good, const CommitId *bad,
                         GError **error)
{
    CommitId base;
    if (commit_id_equal(good, bad))
        return fail(error, PB_ERROR_INVALID,
                    "Both ends are %.8s. Name an older and a newer revision, as in v1.0..main.",
                    good->hex);
    if (!repo_merge_base(repo, good, bad, &base))
        return fail(error, PB_ERROR_INVALID,
                    "%.8s and %.8s share no history, so no commit lies between them. Choose two "
                    "revisions of one branch, or measure these with `perfbisect compare`.%s",
                    good->hex, bad->hex, repo_shallow_advice(repo));
    gboolean reversed = commit_id_equal(&base, bad);
    job->older = reversed ? *bad : *good;
    job->newer = reversed ? *good : *bad;
    json_set_flag(job->options, "older_is_bad", reversed);
    return TRUE;
}

double bisect_threshold(const Job *job)
{
    return job->config->threshold > 0 ? job->config->threshold : DEFAULT_THRESHOLD;
}

static double first_budget(const Job *job)
{
    return job->config->budget > 0 ? job->config->budget : DEFAULT_BUDGET;
}

static double whole_budget(const Job *job)
{
    return json_get(job->options, "budget") ? json_number(job->options, "budget")
                                            : first_budget(job);
}

void bisect_extend_budget(Job *job, double seconds)
{
    double spent = json_number(json_get(job->report, "cost"), "measuring_seconds");
    double used = spent > whole_budget(job) ? spent : whole_budget(job);
    json_set_number(job->options, "budget", used + (seconds > 0 ? seconds : first_budget(job)));
}

/* A search that is on the track of a change goes first. The others take turns, so that one noisy
 * benchmark does not use up the budget of all. */
static gboolean comes_before(const Search *a, const Search *b)
{
    gboolean a_found = a->step && a->step->phase != SEARCH_PHASE_ENDS;
    gboolean b_found = b->step && b->step->phase != SEARCH_PHASE_ENDS;
    return a_found != b_found ? a_found : a->spent < b->spent;
}

static gboolean run_searches(Session *session, GPtrArray *searches, double *budget, GError **error)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (guint i = 0; i < searches->len; i++) {
        g_ptr_array_add(open, searches->pdata[i]);
        *budget -= ((Search *)searches->pdata[i])->spent;
    }
    while (open->len > 0) {
        Search *search = open->pdata[0];
        for (guint i = 1; i < open->len; i++)
            if (comes_before(open->pdata[i], search))
                search = open->pdata[i];

        search_plan(search, *budget);
        bisect_describe_progress(search, session_progress(session));
        double before = search->spent;
        gboolean finished = FALSE;
        if (!search_advance(search, &finished, error))
            return FALSE;
        *budget -= search->spent - before;
        if (finished)
            g_ptr_array_remove(open, search);
    }
    return TRUE;
}

static Ends *build_ends(Session *session, Graph *graph, GError **error)
{
    BuildRequest requests[] = {graph_request(graph, 0, 0),
                               graph_request(graph, graph->count - 1, 0)};
    if (!ends_try_debug(session, requests, error))
        return NULL;
    for (int side = 0; side < 2; side++)
        graph->profiled[side] = requests[side].debug;
    return ends_build(session, requests, error);
}

/* The report on the range from `older` to `newer`. Takes what it measures off `*budget`. */
static json_object *bisect_range(Session *session, const CommitId *older, const CommitId *newer,
                                 const GPtrArray *benchmarks, double *budget, GError **error)
{
    g_autoptr(Graph) graph = graph_load(session, older, newer, error);
    if (!graph)
        return NULL;
    g_autoptr(Ends) ends = build_ends(session, graph, error);
    if (!ends)
        return NULL;
    g_autoptr(GPtrArray) searches = g_ptr_array_new_with_free_func((GDestroyNotify)search_free);
    for (guint i = 0; i < benchmarks->len; i++) {
        Search *search =
            search_open(session, graph, ends, benchmarks->pdata[i], benchmarks->len, error);
        if (!search)
            return NULL;
        g_ptr_array_add(searches, search);
    }
    return run_searches(session, searches, budget, error) ? bisect_report(searches) : NULL;
}

/* Where the ends lie on two branches, the change may be on either. */
static json_object *bisect_ends(Session *session, double *budget, GError **error)
{
    const Job *job = session->job;
    CommitId base = job->older;
    repo_merge_base(session->repo, &job->older, &job->newer, &base);
    json_object *report =
        bisect_range(session, &base, &job->newer, job->config->benchmarks, budget, error);
    if (!report || commit_id_equal(&base, &job->older))
        return report;

    session_note(session,
                 "The ends lie on two branches, so the search began where they fork, at %.8s.",
                 base.hex);
    if (!g_str_equal(json_text(report, "verdict"), "no-change"))
        return report;
    json_object_put(report);
    session_note(session, "Nothing changed from there to %.8s. This result is for the way to %.8s.",
                 job->newer.hex, job->older.hex);
    return bisect_range(session, &base, &job->older, job->config->benchmarks, budget, error);
}

gboolean bisect_run(Session *session, GError **error)
{
    double budget = whole_budget(session->job);
    json_object *report = bisect_ends(session, &budget, error);
    if (report && !submodules_descend(session, report, bisect_range, &budget, error))
        g_clear_pointer(&report, json_object_put);
    runner_stop_prefetching(session->runner);
    if (!report || !session_publish(session, report, error))
        return FALSE;
    if (!json_flag(session->job->options, "explain") ||
        json_length(json_get(report, "changes")) == 0)
        return TRUE;
    return explain_changes(session, error);
}
