/* Explains the changes of a job's report. */
#include "runner/explain/explain.h"
#include "daemon/drivers.h"
#include "model/error.h"

/* Of the text of a diff. A commit past this is a merge or an import, whose hunks say little. */
#define DIFF_MAX_BYTES (4 << 20)

typedef struct {
    Session *session;
    const char *benchmark;
} Progress;

static gboolean show_step(const char *step, void *data, GError **error)
{
    const Progress *progress = data;
    return session_step(progress->session, error, "explaining %s: %s", progress->benchmark, step);
}

/* A build that debug information breaks, as by a check of the binary's size, is used without. */
static Build *build_side(Session *session, const CommitId *commit, GError **error)
{
    Build *build = session_build(session, &(BuildRequest){.commit = *commit, .debug = TRUE}, error);
    if (!build || build->ok)
        return build;
    build_free(build);
    return session_build(session, &(BuildRequest){.commit = *commit}, error);
}

static GPtrArray *pairs_between(Session *session, const Benchmark *benchmark,
                                const CommitId commits[2], GError **error)
{
    GPtrArray *pairs = session_replay(session, benchmark, error);
    for (guint i = pairs ? pairs->len : 0; i-- > 0;) {
        const SamplePair *pair = pairs->pdata[i];
        if (!commit_id_equal(&pair->commits[0], &commits[0]) ||
            !commit_id_equal(&pair->commits[1], &commits[1]))
            g_ptr_array_remove_index(pairs, i);
    }
    return pairs;
}

static gboolean explain_change(Session *session, json_object *change, GError **error)
{
    json_object *suspects = json_get(change, "commits");
    CommitId commits[2] = {
        commit_id_from(json_text(change, "base")),
        commit_id_from(json_object_get_string(json_at(suspects, json_length(suspects) - 1)))};
    const Benchmark *benchmark =
        config_find_benchmark(session->job->config, json_text(change, "source"));
    Progress progress = {session, json_text(change, "benchmark")};
    if (!show_step("building with debug information", &progress, error))
        return FALSE;
    runner_prefetch(session->runner, &(BuildRequest){.commit = commits[1], .debug = TRUE});
    g_autoptr(Build) older = build_side(session, &commits[0], error);
    g_autoptr(Build) newer = older ? build_side(session, &commits[1], error) : NULL;
    g_autoptr(GPtrArray) pairs = newer ? pairs_between(session, benchmark, commits, error) : NULL;
    g_autoptr(GArray) diff =
        pairs ? repo_diff(session->repo, &commits[0], &commits[1], DIFF_MAX_BYTES, error) : NULL;
    if (!diff)
        return FALSE;

    ExplainRequest request = {.runner = session->runner,
                              .builds = {older, newer},
                              .benchmark = benchmark,
                              .metric = json_text(change, "metric"),
                              .unit = json_text(change, "unit"),
                              .ratio = json_number(change, "ratio"),
                              .slower = g_str_equal(json_text(change, "direction"), "slower"),
                              .layout = g_str_equal(json_text(change, "cause"), "layout"),
                              .diff = diff,
                              .pairs = pairs,
                              .step = show_step,
                              .step_data = &progress};
    return explain_builds(&request, change, error);
}

gboolean explain_changes(Session *session, GError **error)
{
    json_object *report = session->job->report;
    json_object *changes = json_get(report, "changes");
    for (size_t i = 0; i < json_length(changes); i++) {
        json_object *change = json_at(changes, i);
        g_autoptr(GError) failure = NULL;
        if (json_get(change, "explanation") || explain_change(session, change, &failure))
            continue;
        if (g_error_matches(failure, PB_ERROR, PB_ERROR_INTERRUPTED))
            return fail(error, PB_ERROR_INTERRUPTED, "%s", failure->message);
        /* The verdict stands without it. */
        session_note(session, "The change of %s could not be explained: %s",
                     json_text(change, "benchmark"), failure->message);
    }
    return session_publish(session, report, error);
}
