/* What changed between two commits. */
#include "repo/diff.h"

#include "repo/internal.h"

/* Larger files are generated, and slow to compare. */
#define MAX_FILE_BYTES (4 << 20)

git_diff *repo_compare(Repo *repo, const CommitId *older, const CommitId *newer,
                       gboolean with_content, GError **error)
{
    g_autoptr(git_tree) from = repo_tree(repo, older, error);
    g_autoptr(git_tree) to = from ? repo_tree(repo, newer, error) : NULL;
    if (!to || (with_content && !repo_fetch_files(repo, git_tree_id(from), git_tree_id(to), error)))
        return NULL;

    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_INCLUDE_TYPECHANGE;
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

GStrv repo_changed_paths(Repo *repo, const CommitId *older, const CommitId *newer, GError **error)
{
    REPO_LOCKED(repo);
    g_autoptr(git_diff) diff = repo_compare(repo, older, newer, FALSE, error);
    if (!diff)
        return NULL;
    GStrv paths = g_new0(char *, git_diff_num_deltas(diff) + 1);
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++)
        paths[i] = g_strdup(git_diff_get_delta(diff, i)->new_file.path);
    return paths;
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
