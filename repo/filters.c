/* Smudge filters, LFS above all, and encodings: what libgit2 leaves undone in a checked-out file.
 */
#include "repo/internal.h"

#include <gio/gio.h>

/* The LFS specification's limit. */
#define MAX_POINTER_BYTES 1024

/* Where the user's repository keeps the content of an LFS pointer; NULL for any other text. */
static char *lfs_object(Repo *repo, const char *text, gsize size)
{
    g_autoptr(GRegex) regex = g_regex_new("\\Aversion .*\\Roid sha256:([0-9a-f]{64})\\R",
                                          G_REGEX_RAW, G_REGEX_MATCH_DEFAULT, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (size > MAX_POINTER_BYTES || !g_regex_match(regex, text, 0, &match))
        return NULL;
    g_autofree char *oid = g_match_info_fetch(match, 1);
    return g_strdup_printf("%s/lfs/objects/%.2s/%.2s/%s", repo->common_folder, oid, oid + 2, oid);
}

static gboolean copy_content(const char *from, const char *to, GError **error)
{
    g_autoptr(GFile) source = g_file_new_for_path(from);
    g_autoptr(GFile) target = g_file_new_for_path(to);
    g_autoptr(GError) cause = NULL;
    return g_file_copy(source, target, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, &cause) ||
           fail(error, PB_ERROR_FAILED, "Cannot write %s: %s.", to, cause->message);
}

/* The user's command for the filter, or NULL. */
static char *smudge_command(Repo *repo, const char *name, const char *path)
{
    g_autofree char *key = g_strdup_printf("filter.%s.smudge", name);
    g_autofree char *setting = repo_setting(repo, key);
    if (!setting || !*setting)
        return NULL;
    g_autofree char *quoted = g_shell_quote(path);
    GString *command = g_string_new(setting);
    g_string_replace(command, "%f", quoted, 0);
    return g_string_free(command, FALSE);
}

/* Runs where the user's settings and keys are, and replaces `file` by what it prints. */
static gboolean run_filter(Repo *repo, const char *const *argv, GBytes *stored, const char *file,
                           GError **error)
{
    if (truncate(file, 0) != 0)
        return fail_errno(error, "write", file);
    Command command = {.folder = repo->work_tree ? repo->work_tree : repo->git_folder,
                       .env = ARGS("GIT_LFS_SKIP_SMUDGE=0", "GIT_LFS_SKIP_DOWNLOAD_ERRORS=0"),
                       .input = stored,
                       .output_file = file,
                       .code = PB_ERROR_NOT_FOUND};
    return command_succeeds(&command, argv, error);
}

/* Whether git-lfs could take its server from the .lfsconfig of HEAD, which lfs.url overrides. */
static gboolean commit_names_server(Repo *repo)
{
    g_autofree char *chosen = repo_setting(repo, "lfs.url");
    CommitId head, unused;
    return !chosen && repo_resolve(repo, "HEAD", &head, NULL) &&
           repo_entry_id(repo, &head, ".lfsconfig", &unused);
}

static gboolean smudge_lfs(Repo *repo, GBytes *stored, const char *path, const char *file,
                           GError **error)
{
    gsize size;
    const char *text = g_bytes_get_data(stored, &size);
    g_autofree char *object = lfs_object(repo, text ? text : "", size);
    if (!object)
        return TRUE;
    if (g_file_test(object, G_FILE_TEST_IS_REGULAR))
        return copy_content(object, file, error);
    if (repo->distrusted && commit_names_server(repo))
        return fail(error, PB_ERROR_NOT_FOUND,
                    "Without leave to use the network, an address from .lfsconfig is not fetched. "
                    "Set lfs.url in %s/config.",
                    repo->common_folder);

    /* The user's own settings could leave the pointer in place, without a word. */
    g_autofree char *remote = g_strconcat("remote.origin.url=", repo->origin, NULL);
    return run_filter(repo,
                      ARGS("git", "-c", "lfs.fetchinclude=", "-c", "lfs.fetchexclude=", "-c",
                           "lfs.skipdownloaderrors=false", "-c",
                           repo->origin ? remote : "lfs.fetchinclude=", "lfs", "smudge", "--",
                           path),
                      stored, file, error);
}

/* Has git write the file again, with `env` (or NULL) added to its environment. */
static gboolean write_with_git(const git_index_entry *entry, const char *folder,
                               const char *const *env, GError **error)
{
    g_autofree char *file = g_build_filename(folder, entry->path, NULL);
    g_autofree char *object = g_strconcat("HEAD:", entry->path, NULL);
    Command command = {
        .folder = folder, .env = env, .output_file = file, .code = PB_ERROR_NOT_FOUND};
    if (truncate(file, 0) != 0)
        return fail_errno(error, "write", file);
    if (command_succeeds(&command, ARGS("git", "cat-file", "--filters", object), error))
        return TRUE;
    g_prefix_error(error, "Cannot get the content of %s: ", entry->path);
    return FALSE;
}

gboolean filter_encode(const git_index_entry *entry, const char *folder, GError **error)
{
    return write_with_git(entry, folder, NULL, error);
}

/* A filter that has only a `process` command speaks a protocol that git knows. */
static gboolean smudge_by_process(Repo *repo, const char *name, const git_index_entry *entry,
                                  const char *folder, GError **error)
{
    g_autofree char *key = g_strdup_printf("filter.%s.process", name);
    g_autofree char *process = repo_setting(repo, key);
    if (!process || !*process)
        return TRUE;
    g_autofree char *set_key = g_strconcat("GIT_CONFIG_KEY_0=", key, NULL);
    g_autofree char *set_value = g_strconcat("GIT_CONFIG_VALUE_0=", process, NULL);
    g_autofree char *require = g_strdup_printf("GIT_CONFIG_KEY_1=filter.%s.required", name);
    return write_with_git(
        entry, folder,
        ARGS("GIT_CONFIG_COUNT=2", set_key, set_value, require, "GIT_CONFIG_VALUE_1=true"), error);
}

gboolean filter_smudge(Repo *repo, const char *name, const git_index_entry *entry,
                       const char *folder, GError **error)
{
    gboolean lfs = g_str_equal(name, "lfs");
    g_autofree char *script = lfs ? NULL : smudge_command(repo, name, entry->path);
    if (!lfs && !script)
        return smudge_by_process(repo, name, entry, folder, error);

    g_autofree char *file = g_build_filename(folder, entry->path, NULL);
    char *text;
    gsize size;
    if (!g_file_get_contents(file, &text, &size, NULL))
        return fail_errno(error, "read", file);
    g_autoptr(GBytes) stored = g_bytes_new_take(text, size);
    if (!(lfs ? smudge_lfs(repo, stored, entry->path, file, error)
              : run_filter(repo, ARGS("sh", "-c", script), stored, file, error))) {
        g_prefix_error(error, "Cannot get the content of %s from git's %s filter: ", entry->path,
                       name);
        return FALSE;
    }
    return chmod(file, entry->mode & 0777) == 0 || fail_errno(error, "write", file);
}
