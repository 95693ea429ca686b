/* Takes a bisection on inside a submodule. */
#include "daemon/submodules.h"

#include "model/error.h"
#include "model/text.h"
#include "repo/unfold.h"

/* What an inner change keeps of the search's own account. The rest speaks of stand-ins. */
static const char *const kept_keys[] = {"direction", "ratio", "interval", "cause"};

static void add_commit(json_object *change, const Unfolding *unfolding, const char *stand_in)
{
    CommitId id = commit_id_from(stand_in);
    const CommitId *original = unfolding_original(unfolding, &id);
    g_autoptr(CommitInfo) info = original ? repo_commit(unfolding->repo, original, NULL) : NULL;
    if (!info)
        return;
    json_add_text(json_set_array(change, "commits"), info->id.hex);
    json_set_text(change, "subject", info->subject);
    json_set_text(change, "author", info->author);
}

static json_object *add_change(json_object *submodule, json_object *measured)
{
    json_object *change = json_add_object(json_get(submodule, "changes"));
    for (size_t i = 0; i < G_N_ELEMENTS(kept_keys); i++)
        json_object_object_add(change, kept_keys[i],
                               json_object_get(json_get(measured, kept_keys[i])));
    return change;
}

/* Copies from the inner `report` what it says of the figure that `outer` is about. */
static void take_changes(json_object *submodule, json_object *outer, json_object *report,
                         const Unfolding *unfolding)
{
    json_object *changes = json_get(report, "changes");
    for (size_t i = 0; i < json_length(changes); i++) {
        json_object *measured = json_at(changes, i), *commits = json_get(measured, "commits");
        if (!g_str_equal(json_text(measured, "benchmark"), json_text(outer, "benchmark")))
            continue;
        json_object *change = add_change(submodule, measured);
        for (size_t j = 0; j < json_length(commits); j++)
            add_commit(change, unfolding, json_object_get_string(json_at(commits, j)));
    }
}

static void note_outcome(Session *session, json_object *outer, json_object *submodule)
{
    const char *path = json_text(submodule, "path"), *benchmark = json_text(outer, "benchmark");
    json_object *changes = json_get(submodule, "changes");
    if (json_length(changes) == 0)
        session_note(session, "For %s, the search inside the submodule %s settled on no commit.",
                     benchmark, path);
    for (size_t i = 0; i < json_length(changes); i++) {
        json_object *change = json_at(changes, i), *commits = json_get(change, "commits");
        size_t count = json_length(commits);
        g_autofree char *ratio = text_ratio(json_number(change, "ratio"));
        session_note(session, "Inside the submodule %s, %s got %s (%s%s) %s %.12s %s (%s).", path,
                     benchmark, json_text(change, "direction"), ratio,
                     g_str_equal(json_text(change, "cause"), "layout") ? ", by layout alone" : "",
                     count > 1 ? "at or before" : "at",
                     count ? json_object_get_string(json_at(commits, count - 1)) : "",
                     json_text(change, "subject"), json_text(change, "author"));
    }
}

static gboolean search_inside(Session *session, json_object *outer, const Unfolding *unfolding,
                              RangeSearch *search, double *budget, GError **error)
{
    g_autoptr(json_object) report = NULL;
    if (unfolding->steps > 1) {
        g_autoptr(GPtrArray) benchmarks = g_ptr_array_new();
        g_ptr_array_add(benchmarks,
                        config_find_benchmark(session->job->config, json_text(outer, "source")));
        if (!(report =
                  search(session, &unfolding->older, &unfolding->newer, benchmarks, budget, error)))
            return FALSE;
    }
    json_object *submodule = json_set_object(outer, "submodule");
    json_set_text(submodule, "path", unfolding->path);
    json_object *changes = json_set_array(submodule, "changes");
    if (report)
        take_changes(submodule, outer, report, unfolding);
    else
        add_commit(add_change(submodule, outer), unfolding, unfolding->newer.hex);
    json_set_text(submodule, "verdict", json_length(changes) ? "found" : "inconclusive");
    note_outcome(session, outer, submodule);
    return TRUE;
}

static gboolean descend(Session *session, json_object *change, RangeSearch *search, double *budget,
                        GError **error)
{
    json_object *commits = json_get(change, "commits");
    if (json_length(commits) != 1 || g_str_equal(json_text(change, "cause"), "layout"))
        return TRUE;
    CommitId base = commit_id_from(json_text(change, "base"));
    CommitId culprit = commit_id_from(json_object_get_string(json_at(commits, 0)));
    g_autoptr(GError) cause = NULL;
    g_autoptr(Unfolding) unfolding = repo_unfold(session->repo, &base, &culprit, &cause);
    if (unfolding)
        search_inside(session, change, unfolding, search, budget, &cause);
    if (!cause)
        return TRUE;
    if (!g_error_matches(cause, PB_ERROR, PB_ERROR_INVALID) &&
        !g_error_matches(cause, PB_ERROR, PB_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    session_note(session, "%.8s only moves a submodule, but the search cannot go on inside it. %s",
                 culprit.hex, cause->message);
    return TRUE;
}

gboolean submodules_descend(Session *session, json_object *report, RangeSearch *search,
                            double *budget, GError **error)
{
    json_object *changes = json_get(report, "changes");
    for (size_t i = 0; i < json_length(changes); i++)
        if (!descend(session, json_at(changes, i), search, budget, error))
            return FALSE;
    return TRUE;
}
