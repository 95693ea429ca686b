/* A move of a submodule, unfolded into the steps that it is made of. */
#include "repo/unfold.h"

#include "repo/history.h"
#include "repo/internal.h"

typedef struct {
    char *path;
    CommitId ends[2];
    git_oid tree; /* of the outer commit that moved it */
} Move;

static void move_clear(Move *move)
{
    g_free(move->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Move, move_clear)

static gboolean find_move(Repo *repo, const CommitId *older, const CommitId *newer, Move *move,
                          GError **error)
{
    REPO_LOCKED(repo);
    g_autoptr(git_diff) diff = repo_compare(repo, older, newer, FALSE, error);
    g_autoptr(git_tree) tree = diff ? repo_tree(repo, newer, error) : NULL;
    if (!tree)
        return FALSE;
    move->tree = *git_tree_id(tree);
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        if (g_str_equal(delta->new_file.path, ".gitmodules"))
            continue;
        if (move->path || delta->old_file.mode != GIT_FILEMODE_COMMIT ||
            delta->new_file.mode != GIT_FILEMODE_COMMIT)
            return FALSE;
        move->path = g_strdup(delta->new_file.path);
        move->ends[0] = id_of(&delta->old_file.id);
        move->ends[1] = id_of(&delta->new_file.id);
    }
    return move->path != NULL;
}

static gboolean write_stand_in(git_repository *writer, const Move *move, const CommitInfo *step,
                               const GArray *parents, CommitId *out, GError **error)
{
    git_tree_update update = {GIT_TREE_UPDATE_UPSERT, oid_of(&step->id), GIT_FILEMODE_COMMIT,
                              move->path};
    g_autoptr(git_tree) outer = NULL;
    git_oid tree;
    if (git_tree_lookup(&outer, writer, &move->tree) != 0 ||
        git_tree_create_updated(&tree, writer, outer, 1, &update) != 0)
        return fail_git(error, PB_ERROR_FAILED, "step through the submodule %s", move->path);
    CommitInfo stand_in = *step;
    stand_in.tree = id_of(&tree);
    stand_in.parents = (CommitId *)parents->data;
    stand_in.parent_count = parents->len;
    return writer_add_commit(writer, &stand_in, out, error);
}

/* Fills `stand_ins`, node for node. The first lies on `base`, so that `git describe` finds tags. */
static gboolean write_stand_ins(Repo *repo, const CommitId *base, const Move *move, Repo *module,
                                const History *history, CommitId *stand_ins, GError **error)
{
    g_autoptr(git_repository) writer = repo_open_writer(repo, error);
    if (!writer)
        return FALSE;
    for (int node = 0; node < history->count; node++) {
        g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(CommitId));
        for (int i = history->first_parent[node]; i < history->first_parent[node + 1]; i++)
            g_array_append_val(parents, stand_ins[history->parents[i]]);
        if (node == 0)
            g_array_append_vals(parents, base, 1);
        g_autoptr(CommitInfo) step = repo_commit(module, &history->ids[node], error);
        if (!step || !write_stand_in(writer, move, step, parents, &stand_ins[node], error))
            return FALSE;
    }
    return TRUE;
}

/* Where the move is one commit that itself only moves a submodule, that one is unfolded instead. */
static History *steps_of(Repo *module, const Move *move, Unfolding **inner, GError **error)
{
    g_autoptr(History) history = repo_history(module, &move->ends[0], &move->ends[1], error);
    if (history && history->count == 2)
        *inner = repo_unfold(module, &move->ends[0], &move->ends[1], NULL);
    return *inner ? repo_history(module, &(*inner)->older, &(*inner)->newer, error)
                  : g_steal_pointer(&history);
}

Unfolding *repo_unfold(Repo *repo, const CommitId *older, const CommitId *newer, GError **error)
{
    g_auto(Move) move = {0};
    if (!find_move(repo, older, newer, &move, error))
        return NULL;
    g_autoptr(Repo) module = submodule_open(repo, newer, move.path, move.ends, 2, error);
    g_autoptr(Unfolding) inner = NULL;
    g_autoptr(History) history = module ? steps_of(module, &move, &inner, error) : NULL;
    if (!history)
        return NULL;
    g_autofree CommitId *stand_ins = g_new(CommitId, history->count);
    if (!write_stand_ins(repo, older, &move, module, history, stand_ins, error))
        return NULL;

    Unfolding *unfolding = g_new0(Unfolding, 1);
    unfolding->path = g_build_filename(move.path, inner ? inner->path : NULL, NULL);
    unfolding->repo = inner ? g_steal_pointer(&inner->repo) : g_steal_pointer(&module);
    unfolding->older = stand_ins[0];
    unfolding->newer = stand_ins[history->count - 1];
    unfolding->steps = history->count - 1;
    unfolding->originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int node = 0; node < history->count; node++) {
        const CommitId *id = &history->ids[node];
        g_hash_table_insert(unfolding->originals, g_strdup(stand_ins[node].hex),
                            g_memdup2(inner ? unfolding_original(inner, id) : id, sizeof *id));
    }
    return unfolding;
}

const CommitId *unfolding_original(const Unfolding *unfolding, const CommitId *stand_in)
{
    return g_hash_table_lookup(unfolding->originals, stand_in->hex);
}

void unfolding_free(Unfolding *unfolding)
{
    if (!unfolding)
        return;
    g_hash_table_unref(unfolding->originals);
    repo_close(unfolding->repo);
    g_free(unfolding->path);
    g_free(unfolding);
}
