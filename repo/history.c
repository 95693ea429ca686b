/* Ranges of the commit graph. */
#include "repo/history.h"

#include "repo/internal.h"

typedef struct {
    const CommitId *tip;
    const CommitId *stop; /* or NULL */
    unsigned sorting;
    gboolean first_parents;
    int limit; /* or 0 */
} Walk;

/* An array of CommitId. The caller holds the lock. */
static GArray *walk_commits(Repo *repo, const Walk *walk, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(CommitId));
    g_autoptr(git_revwalk) walker = NULL;
    git_oid oid = oid_of(walk->tip);
    int status = git_revwalk_new(&walker, repo->git);
    if (status == 0)
        status = git_revwalk_sorting(walker, walk->sorting);
    if (status == 0)
        status = git_revwalk_push(walker, &oid);
    if (status == 0 && walk->stop) {
        oid = oid_of(walk->stop);
        status = git_revwalk_hide(walker, &oid);
    }
    if (status == 0 && walk->first_parents)
        status = git_revwalk_simplify_first_parent(walker);
    while (status == 0 && (!walk->limit || (int)ids->len < walk->limit) &&
           (status = git_revwalk_next(&oid, walker)) == 0) {
        CommitId id = id_of(&oid);
        g_array_append_val(ids, id);
    }
    if (status != 0 && status != GIT_ITEROVER) {
        fail_git(error, PB_ERROR_NOT_FOUND, "read the history of %.12s", walk->tip->hex);
        return NULL;
    }
    return g_steal_pointer(&ids);
}

static gboolean link_parents(Repo *repo, History *history, GError **error)
{
    g_autoptr(GArray) parents = g_array_sized_new(FALSE, FALSE, sizeof(int), history->count);
    for (int node = 0; node < history->count; node++) {
        g_autoptr(git_commit) commit = repo_find_commit(repo, &history->ids[node], error);
        if (!commit)
            return FALSE;
        history->trees[node] = id_of(git_commit_tree_id(commit));
        for (unsigned i = 0; i < git_commit_parentcount(commit); i++) {
            CommitId id = id_of(git_commit_parent_id(commit, i));
            int parent = history_find(history, &id);
            if (parent >= 0 && parent < node)
                g_array_append_val(parents, parent);
        }
        history->first_parent[node + 1] = parents->len;
    }
    history->parents = g_array_steal(parents, NULL);
    return TRUE;
}

/* Every node leads to the last, so any child of the first joins the two. */
static gboolean ends_are_joined(const History *history, const CommitId *newer)
{
    for (int i = 0; i < history->first_parent[history->count]; i++)
        if (history->parents[i] == 0)
            return TRUE;
    return commit_id_equal(&history->ids[0], newer);
}

History *repo_history(Repo *repo, const CommitId *older, const CommitId *newer, GError **error)
{
    REPO_LOCKED(repo);
    Walk walk = {.tip = newer, .stop = older, .sorting = GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE};
    g_autoptr(GArray) ids = walk_commits(repo, &walk, error);
    if (!ids)
        return NULL;
    g_array_prepend_vals(ids, older, 1);

    g_autoptr(History) history = g_new0(History, 1);
    history->count = ids->len;
    history->ids = g_array_steal(ids, NULL);
    history->trees = g_new(CommitId, history->count);
    history->first_parent = g_new0(int, history->count + 1);
    history->nodes = g_hash_table_new(g_str_hash, g_str_equal);
    for (int node = 0; node < history->count; node++)
        g_hash_table_add(history->nodes, &history->ids[node]);
    if (!link_parents(repo, history, error))
        return NULL;
    if (!ends_are_joined(history, newer)) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID, "%.12s is not an ancestor of %.12s.%s",
                    older->hex, newer->hex, repo_shallow_advice(repo));
        return NULL;
    }
    return g_steal_pointer(&history);
}

int history_find(const History *history, const CommitId *id)
{
    const CommitId *found = g_hash_table_lookup(history->nodes, id);
    return found ? (int)(found - history->ids) : -1;
}

void history_free(History *history)
{
    if (!history)
        return;
    g_hash_table_unref(history->nodes);
    g_free(history->ids);
    g_free(history->trees);
    g_free(history->first_parent);
    g_free(history->parents);
    g_free(history);
}

GArray *repo_first_parents(Repo *repo, const CommitId *tip, const CommitId *stop, int limit,
                           GError **error)
{
    REPO_LOCKED(repo);
    Walk walk = {.tip = tip, .stop = stop, .first_parents = TRUE, .limit = limit};
    return walk_commits(repo, &walk, error);
}

GArray *repo_expand(Repo *repo, const char *expression, GError **error)
{
    REPO_LOCKED(repo);
    g_auto(GStrv) ends = g_strsplit(expression, "..", 2);
    CommitId first, last;
    if (g_strv_length(ends) < 2) {
        if (!repo_resolve(repo, expression, &first, error))
            return NULL;
        return g_array_append_val(g_array_new(FALSE, FALSE, sizeof first), first);
    }
    for (int i = 0; i < 2; i++)
        g_strstrip(ends[i]);
    if (!repo_resolve(repo, *ends[0] ? ends[0] : "HEAD", &first, error) ||
        !repo_resolve(repo, *ends[1] ? ends[1] : "HEAD", &last, error))
        return NULL;
    return walk_commits(repo, &(Walk){.tip = &last, .stop = &first}, error);
}
