/* The working tree as a commit.
 *
 * git itself stages the files, into an index and an object folder of ours: libgit2 knows neither
 * sparse checkouts nor clean filters, and would take the files that they hide for changes. */
#include "model/paths.h"
#include "repo/internal.h"

#include <gio/gio.h>

/* We read our own objects only loose, and from one index file. */
#define GIT_STAGING                                                                                \
    "git", "-c", "core.splitIndex=false", "-c", "core.bigFileThreshold=1024g", "-c",               \
        "core.hooksPath=/dev/null", "-c", "core.safecrlf=false"

/* The copy keeps its time, by which git tells the entries that it cannot trust. */
static gboolean copy_index(const Repo *repo, const char *copy, GError **error)
{
    g_autoptr(GFile) from = g_file_new_build_filename(repo->git_folder, "index", NULL);
    g_autoptr(GFile) to = g_file_new_for_path(copy);
    g_autoptr(GError) cause = NULL;
    return g_file_copy(from, to, G_FILE_COPY_ALL_METADATA, NULL, NULL, NULL, &cause) ||
           g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) ||
           fail(error, PB_ERROR_FAILED, "%s.", cause->message);
}

/* Our own state is no part of the project, even where it lies in the working tree. */
static gboolean stage_files(Repo *repo, const Command *staging, GError **error)
{
    g_autofree char *state = paths_state("");
    g_autofree char *inside = g_strconcat(repo->work_tree, "/", NULL);
    g_autofree char *exclude = NULL;
    if (g_str_has_prefix(state, inside) && !repo_is_ignored(repo, state + strlen(inside)))
        exclude = g_strconcat(":(exclude,literal)", state + strlen(inside), NULL);
    return command_succeeds(staging, ARGS(GIT_STAGING, "add", "--all", "--", ".", exclude), error);
}

static gboolean stage_submodule(Repo *repo, const Command *staging, const char *path,
                                GError **error)
{
    g_autofree char *folder = g_build_filename(repo->work_tree, path, NULL);
    g_autoptr(Repo) module = repo_open_exactly(folder, NULL);
    CommitId id;
    if (!module)
        return TRUE;
    return repo_snapshot_work_tree(module, &id, error) &&
           command_succeeds(
               staging, ARGS(GIT_STAGING, "update-index", "--cacheinfo", "160000", id.hex, path),
               error);
}

/* git stages a submodule's HEAD, without the edits inside it. */
static gboolean stage_submodules(Repo *repo, const Command *staging, GError **error)
{
    g_autofree char *listing =
        command_run(staging, ARGS(GIT_STAGING, "ls-files", "--stage"), error);
    if (!listing)
        return FALSE;
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *name = strchr(*line, '\t');
        if (!name++ || !g_str_has_prefix(*line, "160000 "))
            continue;
        if (*name == '"')
            *strrchr(name++, '"') = '\0';
        g_autofree char *path = g_strcompress(name);
        if (!stage_submodule(repo, staging, path, error))
            return FALSE;
    }
    return TRUE;
}

static char *write_tree(Repo *repo, const char *scratch, GError **error)
{
    g_autofree char *index = g_build_filename(scratch, "index", NULL);
    g_autofree char *objects = g_build_filename(repo->common_folder, "objects", NULL);
    g_autofree char *use_index = g_strconcat("GIT_INDEX_FILE=", index, NULL);
    g_autofree char *write_to = g_strconcat("GIT_OBJECT_DIRECTORY=", repo->own_objects, NULL);
    g_autofree char *read_from = command_alternates(objects);
    Command staging = {.folder = repo->work_tree, .env = ARGS(use_index, write_to, read_from)};
    if (!copy_index(repo, index, error) || !stage_files(repo, &staging, error) ||
        !stage_submodules(repo, &staging, error))
        return NULL;
    return command_run(&staging, ARGS(GIT_STAGING, "write-tree", "--missing-ok"), error);
}

gboolean repo_snapshot_work_tree(Repo *repo, CommitId *out, GError **error)
{
    if (!repo->work_tree)
        return fail(error, PB_ERROR_INVALID, "%s has no working tree. Name a revision instead.",
                    repo->location);
    g_autoptr(CommitInfo) head =
        repo_resolve(repo, "HEAD", out, error) ? repo_commit(repo, out, error) : NULL;
    if (!head || !paths_make_folder(repo->own_objects, error))
        return FALSE;

    g_autofree char *scratch = g_build_filename(repo->own_objects, "staging-XXXXXX", NULL);
    if (!g_mkdtemp(scratch))
        return fail_errno(error, "create", scratch);
    g_autofree char *tree = write_tree(repo, scratch, error);
    paths_remove(scratch);
    if (!tree) {
        g_prefix_error(error, "Cannot take a snapshot of %s: ", repo->work_tree);
        return FALSE;
    }
    if (g_str_equal(tree, head->tree.hex))
        return TRUE;

    /* With the time of HEAD, the id depends on the content alone. */
    CommitInfo snapshot = {.tree = commit_id_from(tree),
                           .subject = "Uncommitted changes",
                           .author = "perfbisect",
                           .time = head->time,
                           .parents = &head->id,
                           .parent_count = 1};
    g_autoptr(git_repository) writer = repo_open_writer(repo, error);
    return writer && writer_add_commit(writer, &snapshot, out, error);
}
