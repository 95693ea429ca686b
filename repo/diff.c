/* What changed between two commits. */
#include "repo/diff.h"

#include "repo/internal.h"

/* Larger files are generated, and slow to compare. */
#define MAX_FILE_BYTES (4 << 20)

static gboolean add_changes(Repo *repo, const char *prefix, const git_tree *const trees[2],
                            GPtrArray *paths, GError **error);

/* The two entries have one name. Either may be NULL; otherwise both or neither are folders. */
static gboolean add_change(Repo *repo, const char *prefix, const git_tree_entry *const entries[2],
                           GPtrArray *paths, GError **error)
{
    if (entries[0] && entries[1] &&
        git_oid_equal(git_tree_entry_id(entries[0]), git_tree_entry_id(entries[1])) &&
        git_tree_entry_filemode(entries[0]) == git_tree_entry_filemode(entries[1]))
        return TRUE;
    const git_tree_entry *entry = entries[0] ? entries[0] : entries[1];
    if (git_tree_entry_type(entry) != GIT_OBJECT_TREE) {
        g_ptr_array_add(paths, g_strconcat(prefix, git_tree_entry_name(entry), NULL));
        return TRUE;
    }
    git_tree *trees[2] = {NULL};
    gboolean ok = TRUE;
    for (int side = 0; side < 2 && ok; side++)
        ok = !entries[side] ||
             (trees[side] = (git_tree *)repo_object(repo, git_tree_entry_id(entries[side]),
                                                    GIT_OBJECT_TREE, error));
    g_autofree char *folder = g_strconcat(prefix, git_tree_entry_name(entry), "/", NULL);
    ok = ok && add_changes(repo, folder, (const git_tree *const *)trees, paths, error);
    git_tree_free(trees[0]);
    git_tree_free(trees[1]);
    return ok;
}

/* Enters only the folders that differ, where libgit2's own comparison visits every file. */
static gboolean add_changes(Repo *repo, const char *prefix, const git_tree *const trees[2],
                            GPtrArray *paths, GError **error)
{
    for (size_t from = 0, to = 0;;) {
        const git_tree_entry *older = trees[0] ? git_tree_entry_byindex(trees[0], from) : NULL;
        const git_tree_entry *newer = trees[1] ? git_tree_entry_byindex(trees[1], to) : NULL;
        if (!older && !newer)
            return TRUE;
        int order = !older ? 1 : !newer ? -1 : git_tree_entry_cmp(older, newer);
        const git_tree_entry *entries[] = {order <= 0 ? older : NULL, order >= 0 ? newer : NULL};
        if (!add_change(repo, prefix, entries, paths, error))
            return FALSE;
        from += order <= 0;
        to += order >= 0;
    }
}

GStrv repo_changed_paths(Repo *repo, const CommitId *older, const CommitId *newer, GError **error)
{
    REPO_LOCKED(repo);
    g_autoptr(git_tree) from = repo_tree(repo, older, error);
    g_autoptr(git_tree) to = from ? repo_tree(repo, newer, error) : NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!to || !add_changes(repo, "", (const git_tree *[]){from, to}, paths, error))
        return NULL;
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_steal(paths, NULL);
}

git_diff *repo_compare(Repo *repo, const CommitId *older, const CommitId *newer,
                       gboolean with_content, GError **error)
{
    g_auto(GStrv) paths = repo_changed_paths(repo, older, newer, error);
    g_autoptr(git_tree) from = paths ? repo_tree(repo, older, error) : NULL;
    g_autoptr(git_tree) to = from ? repo_tree(repo, newer, error) : NULL;
    if (!to || (with_content && !repo_fetch_files(repo, git_tree_id(from), git_tree_id(to), error)))
        return NULL;

    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_DISABLE_PATHSPEC_MATCH;
    options.pathspec = (git_strarray){paths, g_strv_length(paths)};
    options.ignore_submodules = GIT_SUBMODULE_IGNORE_NONE;
    options.max_size = MAX_FILE_BYTES;
    git_diff_find_options renames = {.version = GIT_DIFF_FIND_OPTIONS_VERSION,
                                     .flags = GIT_DIFF_FIND_RENAMES};
    g_autoptr(git_diff) diff = NULL;
    if (git_diff_tree_to_tree(&diff, repo->git, from, to, &options) != 0 ||
        (with_content && git_diff_find_similar(diff, &renames) != 0)) {
        fail_git(error, PB_ERROR_FAILED, "compare %.12s with %.12s", older->hex, newer->hex);
        return NULL;
    }
    return g_steal_pointer(&diff);
}

static void hunk_clear(gpointer data)
{
    DiffHunk *hunk = data;
    g_free(hunk->function);
    g_free(hunk->text);
}

static void file_clear(gpointer data)
{
    DiffFile *file = data;
    g_free(file->path);
    g_free(file->old_path);
    g_array_unref(file->hunks);
}

static void add_hunk(GArray *hunks, git_patch *patch, size_t index)
{
    const git_diff_hunk *source;
    size_t line_count;
    if (git_patch_get_hunk(&source, &line_count, patch, index) != 0)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    const git_diff_line *line;
    for (size_t i = 0; i < line_count; i++) {
        if (git_patch_get_line_in_hunk(&line, patch, index, i) != 0 || !strchr(" +-", line->origin))
            continue;
        g_string_append_c(text, line->origin);
        g_string_append_len(text, line->content, line->content_len);
        if (text->str[text->len - 1] != '\n')
            g_string_append_c(text, '\n');
    }
    const char *end = strstr(source->header, " @@");
    DiffHunk hunk = {
        .old_start = source->old_start,
        .old_lines = source->old_lines,
        .new_start = source->new_start,
        .new_lines = source->new_lines,
        .function = g_strstrip(g_utf8_make_valid(end ? end + strlen(" @@") : "", -1)),
        .text = g_utf8_make_valid(text->str, text->len),
    };
    g_array_append_val(hunks, hunk);
}

static GArray *hunks_new(void)
{
    GArray *hunks = g_array_new(FALSE, FALSE, sizeof(DiffHunk));
    g_array_set_clear_func(hunks, hunk_clear);
    return hunks;
}

GArray *diff_texts(const char *older, const char *newer)
{
    libgit2_start();
    git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                .flags = GIT_DIFF_PATIENCE | GIT_DIFF_FORCE_TEXT};
    g_autoptr(git_patch) patch = NULL;
    GArray *hunks = hunks_new();
    if (git_patch_from_buffers(&patch, older, strlen(older), NULL, newer, strlen(newer), NULL,
                               &options) == 0)
        for (size_t i = 0; i < git_patch_num_hunks(patch); i++)
            add_hunk(hunks, patch, i);
    return hunks;
}

/* Takes the size of the hunks that it adds off `room`. */
static gboolean read_hunks(git_diff *diff, size_t index, DiffFile *file, size_t *room)
{
    g_autoptr(git_patch) patch = NULL;
    if (git_patch_from_diff(&patch, diff, index) != 0)
        return FALSE;
    size_t size = 0;
    for (size_t i = 0; patch && i < git_patch_num_hunks(patch); i++)
        add_hunk(file->hunks, patch, i);
    for (guint i = 0; i < file->hunks->len; i++)
        size += strlen(g_array_index(file->hunks, DiffHunk, i).text);

    const git_diff_delta *delta = git_diff_get_delta(diff, index);
    file->truncated =
        size > *room || MAX(delta->old_file.size, delta->new_file.size) > MAX_FILE_BYTES;
    if (file->truncated)
        g_array_set_size(file->hunks, 0);
    else
        *room -= size;
    return TRUE;
}

GArray *repo_diff(Repo *repo, const CommitId *older, const CommitId *newer, size_t max_bytes,
                  GError **error)
{
    REPO_LOCKED(repo);
    g_autoptr(git_diff) diff = repo_compare(repo, older, newer, TRUE, error);
    if (!diff)
        return NULL;
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(DiffFile));
    g_array_set_clear_func(files, file_clear);
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        DiffFile file = {.path = g_strdup(delta->new_file.path),
                         .old_path = g_strdup(delta->old_file.path),
                         .status = git_diff_status_char(delta->status),
                         .hunks = hunks_new()};
        gboolean ok = read_hunks(diff, i, &file, &max_bytes);
        g_array_append_val(files, file);
        if (!ok) {
            fail_git(error, PB_ERROR_FAILED, "compare the two forms of %s", file.path);
            return NULL;
        }
    }
    return g_steal_pointer(&files);
}
