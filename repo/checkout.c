/* Private checkouts: a new repository that borrows the user's objects. */
#include "repo/checkout.h"

#include "model/paths.h"
#include "repo/internal.h"

#include <fcntl.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Files are to be the same for everybody, whatever the user's own settings. */
static const char private_settings[] = "[core]\n"
                                       "\trepositoryformatversion = 0\n"
                                       "\tbare = false\n"
                                       "\tfilemode = true\n"
                                       "\tsymlinks = true\n"
                                       "\tignorecase = false\n"
                                       "\tautocrlf = false\n"
                                       "\teol = lf\n"
                                       "\tattributesfile = /dev/null\n"
                                       "[gc]\n"
                                       "\tauto = 0\n";

static gboolean write_part(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, ".git", name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return paths_make_folder(parent, error) &&
           (g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL) ||
            fail_errno(error, "write", path));
}

static gboolean copy_part(const Repo *repo, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(repo->common_folder, name, NULL);
    g_autofree char *text = NULL;
    return !g_file_get_contents(path, &text, NULL, NULL) || write_part(folder, name, text, error);
}

/* The tags and replace refs, as a packed-refs file. */
static char *shared_refs(Repo *repo)
{
    REPO_LOCKED(repo);
    GString *text = g_string_new(NULL);
    const char *globs[] = {"refs/replace/*", "refs/tags/*"};
    for (size_t i = 0; i < G_N_ELEMENTS(globs); i++) {
        git_reference_iterator *refs = NULL;
        if (git_reference_iterator_glob_new(&refs, repo->git, globs[i]) != 0)
            continue;
        for (git_reference *ref; git_reference_next(&ref, refs) == 0; git_reference_free(ref))
            if (git_reference_target(ref))
                g_string_append_printf(text, "%s %s\n", git_oid_tostr_s(git_reference_target(ref)),
                                       git_reference_name(ref));
        git_reference_iterator_free(refs);
    }
    return g_string_free(text, FALSE);
}

static char *alternates(Repo *repo)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_null_terminated(2, g_free, TRUE);
    repo_add_object_folders(repo, folders);
    return g_strjoinv("\n", (char **)folders->pdata);
}

static gboolean create_repository(Repo *repo, const CommitId *commit, const char *folder,
                                  GError **error)
{
    g_autofree char *head = g_strconcat(commit->hex, "\n", NULL);
    g_autofree char *borrowed = alternates(repo);
    g_autofree char *refs = shared_refs(repo);
    g_autofree char *branches = g_build_filename(folder, ".git", "refs", "heads", NULL);
    return paths_make_folder(branches, error) && write_part(folder, "HEAD", head, error) &&
           write_part(folder, "config", private_settings, error) &&
           write_part(folder, "objects/info/alternates", borrowed, error) &&
           write_part(folder, "packed-refs", refs, error) &&
           copy_part(repo, folder, "shallow", error) &&
           copy_part(repo, folder, "info/grafts", error);
}

static gboolean find_tree(Repo *repo, const CommitId *commit, git_oid *out, GError **error)
{
    REPO_LOCKED(repo);
    g_autoptr(git_tree) tree = repo_tree(repo, commit, error);
    if (tree)
        *out = *git_tree_id(tree);
    return tree != NULL;
}

static gboolean has_every_file(git_repository *git, git_index *index)
{
    g_autoptr(git_odb) odb = NULL;
    if (git_repository_odb(&odb, git) != 0)
        return FALSE;
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        if (entry->mode != GIT_FILEMODE_COMMIT && !git_odb_exists(odb, &entry->id))
            return FALSE;
    }
    return TRUE;
}

/* A crafted tree can hold a link and a folder of one name, and so lead out of the checkout. */
static gboolean check_inside(const char *folder, const char *path, GError **error)
{
    g_autofree char *joined = g_build_filename(folder, path, NULL);
    g_autofree char *real = realpath(joined, NULL);
    return g_strcmp0(real, joined) == 0 ||
           fail(error, PB_ERROR_NOT_FOUND, "%s lies behind a link, and was not checked out.", path);
}

typedef struct {
    Repo *repo;
    const CommitId *commit;
    char *folder; /* with no link in it */
    time_t time;  /* of every file */
    git_index *index;
    gboolean filtered; /* it may ask for filters or encodings */
} Checkout;

static gboolean check_out(Repo *repo, const CommitId *commit, const char *folder, time_t time,
                          GError **error);

static gboolean check_out_submodule(const Checkout *checkout, const git_index_entry *entry,
                                    GError **error)
{
    CommitId wanted = id_of(&entry->id);
    g_autoptr(GError) cause = NULL;
    g_autoptr(Repo) module =
        submodule_open(checkout->repo, checkout->commit, entry->path, &wanted, 1, &cause);
    if (cause) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    g_autofree char *inside = g_build_filename(checkout->folder, entry->path, NULL);
    return !module || (check_inside(checkout->folder, entry->path, error) &&
                       check_out(module, &wanted, inside, checkout->time, error));
}

static const char *attribute(const Checkout *checkout, const char *path, const char *name)
{
    const char *value = NULL;
    return checkout->filtered &&
                   git_attr_get(&value, git_index_owner(checkout->index), GIT_ATTR_CHECK_INDEX_ONLY,
                                path, name) == 0 &&
                   git_attr_value(value) == GIT_ATTR_VALUE_STRING
               ? value
               : NULL;
}

static gboolean run_filter(const Checkout *checkout, git_index_entry *entry, GError **error)
{
    gboolean encoded = attribute(checkout, entry->path, "working-tree-encoding") != NULL;
    const char *filter = attribute(checkout, entry->path, "filter");
    if (!filter && !encoded)
        return TRUE;
    /* Without the filter's settings, `git describe --dirty` would see a changed file. */
    entry->flags |= GIT_INDEX_ENTRY_VALID;
    return check_inside(checkout->folder, entry->path, error) &&
           (filter ? filter_smudge(checkout->repo, filter, entry, checkout->folder, error)
                   : filter_encode(entry, checkout->folder, error));
}

/* Left in the order of their writing, files would seem newer than what was generated from them and
 * committed, such as a configure script, and by chance at that. The index learns the new time. */
static gboolean set_time(const Checkout *checkout, git_index_entry *entry, GError **error)
{
    g_autofree char *path = g_build_filename(checkout->folder, entry->path, NULL);
    const struct timespec times[] = {{.tv_sec = checkout->time}, {.tv_sec = checkout->time}};
    struct stat status;
    if (utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW) != 0 || lstat(path, &status) != 0)
        return fail_errno(error, "set the time of", path);
    entry->mtime = (git_index_time){status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    entry->ctime = (git_index_time){status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return git_index_add(checkout->index, entry) == 0 ||
           fail_git(error, PB_ERROR_FAILED, "index %s", path);
}

/* Does what libgit2 silently leaves out: submodules, and filters such as LFS. */
static gboolean complete(const Checkout *checkout, GError **error)
{
    for (size_t i = 0; i < git_index_entrycount(checkout->index); i++) {
        git_index_entry entry = *git_index_get_byindex(checkout->index, i);
        if (entry.mode == GIT_FILEMODE_COMMIT && !check_out_submodule(checkout, &entry, error))
            return FALSE;
        if (S_ISREG(entry.mode) &&
            !(run_filter(checkout, &entry, error) && set_time(checkout, &entry, error)))
            return FALSE;
    }
    return git_index_write(checkout->index) == 0 ||
           fail_git(error, PB_ERROR_FAILED, "write the index in %s", checkout->folder);
}

/* Whether any .gitattributes holds one of `words`. Looking up each file's attributes is slow, and
 * most projects set none that change a file. */
static gboolean attributes_mention(git_index *index, const char *const *words)
{
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        g_autoptr(git_blob) blob = NULL;
        if (!g_str_has_suffix(entry->path, ".gitattributes") ||
            git_blob_lookup(&blob, git_index_owner(index), &entry->id) != 0)
            continue;
        for (const char *const *word = words; *word; word++)
            if (memmem(git_blob_rawcontent(blob), git_blob_rawsize(blob), *word, strlen(*word)))
                return TRUE;
    }
    return FALSE;
}

static gboolean check_out(Repo *repo, const CommitId *commit, const char *folder, time_t time,
                          GError **error)
{
    git_oid tree_id;
    if (!find_tree(repo, commit, &tree_id, error) ||
        !create_repository(repo, commit, folder, error))
        return FALSE;

    /* The index comes first, so that every .gitattributes is in force from the first file on. */
    g_autoptr(git_repository) git = NULL;
    g_autoptr(git_index) index = NULL;
    g_autoptr(git_tree) tree = NULL;
    if (git_repository_open_ext(&git, folder, GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) != 0 ||
        git_repository_index(&index, git) != 0 || git_tree_lookup(&tree, git, &tree_id) != 0 ||
        git_index_read_tree(index, tree) != 0)
        return fail_git(error, PB_ERROR_NOT_FOUND, "check out %.12s", commit->hex);
    if (repo->partial && !has_every_file(git, index) &&
        !repo_fetch_files(repo, NULL, &tree_id, error))
        return FALSE;

    git_checkout_options options;
    git_checkout_options_init(&options, GIT_CHECKOUT_OPTIONS_VERSION);
    options.checkout_strategy =
        GIT_CHECKOUT_FORCE | GIT_CHECKOUT_NO_REFRESH | GIT_CHECKOUT_DONT_WRITE_INDEX;
    options.disable_filters = !attributes_mention(index, ARGS("crlf", "ident"));
    if (git_checkout_index(git, index, &options) != 0)
        return fail_git(error, PB_ERROR_NOT_FOUND, "check out %.12s", commit->hex);
    g_autofree char *real = g_canonicalize_filename(git_repository_workdir(git), NULL);
    gboolean filtered = attributes_mention(index, ARGS("filter=", "working-tree-encoding="));
    return complete(&(Checkout){repo, commit, real, time, index, filtered}, error);
}

gboolean repo_check_out(Repo *repo, const CommitId *commit, const char *folder, GError **error)
{
    /* In the past, so that whatever is patched or built from now on is newer. */
    return check_out(repo, commit, folder, time(NULL) - 2, error);
}

/* A patch of a file with CRLF has them only in its hunks. Where a "+++" line ends so too, an
 * editor has changed them all. */
static GBytes *as_git_wrote_it(GBytes *patch)
{
    gsize size;
    const char *data = g_bytes_get_data(patch, &size);
    GString *text = g_string_new_len(data, size);
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
    if (g_regex_match_simple("(*LF)^\\+\\+\\+ .*\r$", text->str, G_REGEX_RAW | G_REGEX_MULTILINE,
                             0))
        g_string_replace(text, "\r\n", "\n", 0);
    if (!g_str_has_suffix(text->str, "\n"))
        g_string_append_c(text, '\n');
    return g_string_free_to_bytes(text);
}

gboolean repo_apply_patch(const char *folder, GBytes *patch, GError **error)
{
    /* libgit2 applies a hunk only at its stated line. Exact context is tried before loose context,
     * which could apply again what is there already. */
    const char *const *attempts[] = {
        ARGS("git", "apply", "--whitespace=nowarn"),
        ARGS("git", "apply", "--reverse", "--check"),
        ARGS("git", "apply", "--reverse", "--check", "--ignore-whitespace", "-C1"),
        ARGS("git", "apply", "--whitespace=nowarn", "--ignore-whitespace", "-C1"),
    };
    g_autoptr(GBytes) clean = as_git_wrote_it(patch);
    Command command = {.folder = folder, .input = clean, .code = PB_ERROR_INVALID};
    g_autoptr(GError) cause = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++) {
        g_clear_error(&cause);
        if (command_succeeds(&command, attempts[i], &cause))
            return TRUE;
        if (cause->code != PB_ERROR_INVALID)
            break;
    }
    return fail(error, cause->code, "The patch does not apply: %s", cause->message);
}
