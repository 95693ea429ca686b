/* Opens a repository, and says where its parts are. */
#include "model/paths.h"
#include "repo/internal.h"

#include <git2/sys/repository.h>
#include <glib/gstdio.h>

/* Enough for the trees that neighbouring commits share. libgit2's own limit is 256 MB. */
#define OBJECT_CACHE_BYTES (16 << 20)
/* As in git. */
#define MAX_ALTERNATE_DEPTH 5

static gpointer set_up_libgit2(gpointer unused G_GNUC_UNUSED)
{
    const char *extensions[] = {"worktreeconfig", "partialclone", "preciousobjects",
                                "objectformat"};
    git_libgit2_init();
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, G_N_ELEMENTS(extensions));
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)OBJECT_CACHE_BYTES);
    /* By itself it keeps no tree of over about a hundred entries. */
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_TREE, (size_t)OBJECT_CACHE_BYTES);
    /* A grafted commit does not match its id, and its stored form must not linger in the cache. */
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_COMMIT, (size_t)0);
    /* We index only what we have just checked out, and need not look for it again. */
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
    /* It misreads safe.directory, so check_owner asks git. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    return NULL;
}

void libgit2_start(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, set_up_libgit2, NULL);
}

char *hashed_name(const char *text)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strndup(hash, 20);
}

char *config_value(git_config *config, const char *key)
{
    g_auto(git_buf) value = {0};
    return git_config_get_string_buf(&value, config, key) == 0 ? g_strdup(value.ptr) : NULL;
}

char *repo_setting(Repo *repo, const char *key)
{
    REPO_LOCKED(repo);
    g_autoptr(git_config) config = NULL;
    return git_repository_config(&config, repo->git) == 0 ? config_value(config, key) : NULL;
}

static void explain_refusal(int status, const char *folder, GError **error)
{
    if (status == GIT_ENOTFOUND)
        g_set_error(error, PB_ERROR, PB_ERROR_NOT_FOUND,
                    "%s is not in a git repository that you can read. Go to a clone of the "
                    "project first.",
                    folder);
    else
        fail_git(error, PB_ERROR_INVALID, "open the repository at %s", folder);
}

static gboolean is_ours(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 && status.st_uid == geteuid();
}

/* A repository's settings can name commands, so another user's needs the trust that git asks. */
static gboolean check_owner(const Repo *repo, GError **error)
{
    if ((is_ours(repo->location) && is_ours(repo->git_folder)) ||
        command_succeeds(&(Command){.folder = repo->location},
                         ARGS("git", "rev-parse", "--git-dir"), NULL))
        return TRUE;
    g_autofree char *quoted = g_shell_quote(repo->location);
    return fail(error, PB_ERROR_INVALID,
                "%s belongs to another user. If you trust them, run: "
                "git config --global --add safe.directory %s",
                repo->location, quoted);
}

/* libgit2's own matching of names leaks 20 KB for each one that does not match. */
static int note_promisor(const git_config_entry *entry, void *data)
{
    ((Repo *)data)->partial |= g_pattern_match_simple("remote.*.promisor", entry->name) ||
                               g_str_equal(entry->name, "extensions.partialclone");
    return 0;
}

static gboolean read_settings(Repo *repo, GError **error)
{
    g_autoptr(git_config) config = NULL;
    if (git_repository_config(&config, repo->git) != 0)
        return fail_git(error, PB_ERROR_INVALID, "read the settings of %s", repo->git_folder);

    g_autofree char *hash = config_value(config, "extensions.objectFormat");
    if (hash && !g_str_equal(hash, "sha1"))
        return fail(error, PB_ERROR_INVALID,
                    "%s uses SHA-256 ids, which libgit2 cannot read. Make a SHA-1 copy: "
                    "git init COPY && git fast-export --all | git -C COPY fast-import",
                    repo->git_folder);

    int per_tree = 0;
    g_autofree char *file = g_build_filename(repo->git_folder, "config.worktree", NULL);
    if (git_config_get_bool(&per_tree, config, "extensions.worktreeConfig") == 0 && per_tree &&
        git_config_add_file_ondisk(config, file, GIT_CONFIG_LEVEL_APP, repo->git, 0) != 0)
        return fail_git(error, PB_ERROR_INVALID, "read %s", file);

    int bare = 0;
    if (!git_repository_is_worktree(repo->git))
        git_config_get_bool(&bare, config, "core.bare");
    if (!bare && git_repository_workdir(repo->git))
        repo->work_tree = g_canonicalize_filename(git_repository_workdir(repo->git), NULL);
    repo->location = g_strdup(repo->work_tree ? repo->work_tree : repo->git_folder);
    repo->origin = config_value(config, "remote.origin.url");
    git_config_foreach(config, note_promisor, repo);
    return TRUE;
}

static gboolean add_own_objects(Repo *repo, GError **error)
{
    g_autofree char *name = hashed_name(repo->common_folder);
    g_autofree char *objects = g_build_filename("objects", name, NULL);
    g_autofree char *submodules = g_build_filename("submodules", name, NULL);
    repo->own_objects = paths_state(objects);
    repo->submodules = paths_cache(submodules);

    g_autoptr(git_odb) odb = NULL;
    git_odb_backend *loose = NULL;
    if (git_repository_odb(&odb, repo->git) != 0 ||
        git_odb_backend_loose(&loose, repo->own_objects, -1, 0, 0, 0) != 0 ||
        git_odb_add_alternate(odb, loose, 0) != 0)
        return fail_git(error, PB_ERROR_FAILED, "read the objects of %s", repo->location);
    return TRUE;
}

/* libgit2 looks for attributes in the index, and cannot read a split or a sparse one. */
static gboolean ignore_index(Repo *repo, GError **error)
{
    g_autoptr(git_index) empty = NULL;
    return (git_index_new(&empty) == 0 && git_repository_set_index(repo->git, empty) == 0) ||
           fail_git(error, PB_ERROR_FAILED, "open %s", repo->location);
}

static Repo *open_folder(const char *folder, unsigned flags, GError **error)
{
    g_autoptr(Repo) repo = g_new0(Repo, 1);
    g_rec_mutex_init(&repo->lock);
    int status = git_repository_open_ext(&repo->git, folder, flags, NULL);
    if (status != 0) {
        explain_refusal(status, folder, error);
        return NULL;
    }
    repo->git_folder = g_canonicalize_filename(git_repository_path(repo->git), NULL);
    repo->common_folder = g_canonicalize_filename(git_repository_commondir(repo->git), NULL);
    if (!read_settings(repo, error) || !check_owner(repo, error) || !add_own_objects(repo, error) ||
        !ignore_index(repo, error) || !grafts_install(repo, error))
        return NULL;
    return g_steal_pointer(&repo);
}

Repo *repo_open_exactly(const char *folder, GError **error)
{
    return open_folder(folder, GIT_REPOSITORY_OPEN_NO_SEARCH, error);
}

static Repo *open_url(const char *location, GError **error)
{
    g_autofree char *url = g_strdup(location);
    while (g_str_has_suffix(url, "/"))
        url[strlen(url) - 1] = '\0';
    /* A location is stored and shown, so a login stays in the mirror's own settings. */
    g_autofree char *name = g_str_has_prefix(url, "http") ? url_without_login(url) : g_strdup(url);
    g_autofree char *folder = mirror_of(name, url, error);
    Repo *repo = folder ? repo_open_exactly(folder, error) : NULL;
    if (!repo)
        return NULL;
    repo->mirror = TRUE;
    g_free(repo->location);
    repo->location = g_steal_pointer(&name);
    return repo;
}

Repo *repo_open(const char *location, GError **error)
{
    libgit2_start();
    if (is_url(location))
        return open_url(location, error);
    g_autofree char *folder = g_canonicalize_filename(location, NULL);
    return open_folder(folder, 0, error);
}

void repo_close(Repo *repo)
{
    if (!repo)
        return;
    git_repository_free(repo->git);
    g_rec_mutex_clear(&repo->lock);
    g_free(repo->location);
    g_free(repo->work_tree);
    g_free(repo->git_folder);
    g_free(repo->common_folder);
    g_free(repo->own_objects);
    g_free(repo->submodules);
    g_free(repo->origin);
    g_free(repo->shallow_advice);
    g_free(repo);
}

void repo_distrust_commits(Repo *repo)
{
    repo->distrusted = TRUE;
}

const char *repo_location(const Repo *repo)
{
    return repo->location;
}

const char *repo_work_tree(const Repo *repo)
{
    return repo->work_tree;
}

const char *repo_shallow_advice(const Repo *repo)
{
    return repo->shallow_advice ? repo->shallow_advice : "";
}

gboolean repo_is_ignored(Repo *repo, const char *path)
{
    REPO_LOCKED(repo);
    int ignored = 0;
    return repo->work_tree && git_ignore_path_is_ignored(&ignored, repo->git, path) == 0 && ignored;
}

static void add_with_alternates(GPtrArray *folders, const char *objects, int depth)
{
    if (depth > MAX_ALTERNATE_DEPTH || !g_file_test(objects, G_FILE_TEST_IS_DIR) ||
        g_ptr_array_find_with_equal_func(folders, objects, g_str_equal, NULL))
        return;
    g_ptr_array_add(folders, g_strdup(objects));

    g_autofree char *file = g_build_filename(objects, "info", "alternates", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(file, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *alternate = g_canonicalize_filename(*line, objects);
        /* A sandbox shows these folders, so one that holds no objects stays out. */
        g_autofree char *packs = g_build_filename(alternate, "pack", NULL);
        if (g_file_test(packs, G_FILE_TEST_IS_DIR))
            add_with_alternates(folders, alternate, depth + 1);
    }
}

void repo_add_object_folders(Repo *repo, GPtrArray *folders)
{
    g_autofree char *objects = g_build_filename(repo->common_folder, "objects", NULL);
    add_with_alternates(folders, objects, 0);
    add_with_alternates(folders, repo->own_objects, 0);
}

static void add_with_submodules(Repo *repo, GPtrArray *folders);

/* A submodule's name may have slashes, so its git folder can lie at any depth. */
static void add_modules(const char *folder, GPtrArray *folders)
{
    g_autoptr(Repo) module = repo_open_exactly(folder, NULL);
    if (module) {
        add_with_submodules(module, folders);
        return;
    }
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *child = g_build_filename(folder, name, NULL);
        if (!g_file_test(child, G_FILE_TEST_IS_SYMLINK))
            add_modules(child, folders);
    }
}

static void add_with_submodules(Repo *repo, GPtrArray *folders)
{
    repo_add_object_folders(repo, folders);
    g_autofree char *shared = g_build_filename(repo->common_folder, "modules", NULL);
    g_autofree char *own = g_build_filename(repo->git_folder, "modules", NULL);
    add_modules(shared, folders);
    if (!g_str_equal(own, shared))
        add_modules(own, folders);
}

GStrv repo_object_folders(Repo *repo)
{
    GPtrArray *folders = g_ptr_array_new();
    add_with_submodules(repo, folders);
    /* Mirrors of submodules appear only as checkouts need them. */
    if (paths_make_folder(repo->submodules, NULL))
        g_ptr_array_add(folders, g_strdup(repo->submodules));
    g_ptr_array_add(folders, NULL);
    return (GStrv)g_ptr_array_free(folders, FALSE);
}
