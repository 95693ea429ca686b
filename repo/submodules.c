/* Finds the repository that holds a submodule's commits. */
#include "repo/internal.h"

#include <sys/mman.h>

typedef struct {
    char *name;
    char *url;        /* as the commit gives it, or NULL */
    gboolean skipped; /* update = none */
} Module;

static void module_clear(Module *module)
{
    g_free(module->name);
    g_free(module->url);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Module, module_clear)

static char *module_setting(git_config *config, const char *name, const char *setting)
{
    g_autofree char *key = g_strdup_printf("submodule.%s.%s", name, setting);
    return config_value(config, key);
}

static void find_module(git_config *config, const char *path, Module *module)
{
    git_config_iterator *entries = NULL;
    if (git_config_iterator_new(&entries, config) != 0)
        return;
    for (git_config_entry *entry; !module->name && git_config_next(&entry, entries) == 0;) {
        if (!g_pattern_match_simple("submodule.?*.path", entry->name) ||
            g_strcmp0(entry->value, path) != 0)
            continue;
        const char *name = entry->name + strlen("submodule.");
        module->name = g_strndup(name, strlen(name) - strlen(".path"));
    }
    git_config_iterator_free(entries);
    if (!module->name)
        return;
    g_autofree char *update = module_setting(config, module->name, "update");
    module->url = module_setting(config, module->name, "url");
    module->skipped = g_strcmp0(update, "none") == 0;
}

/* Leaves `module` empty where the commit's .gitmodules does not list `path`. libgit2 reads settings
 * only from a file. */
static gboolean read_module(Repo *repo, const CommitId *commit, const char *path, Module *module,
                            GError **error)
{
    CommitId unused;
    if (!repo_entry_id(repo, commit, ".gitmodules", &unused))
        return TRUE;
    g_autoptr(GBytes) listing = repo_read_file(repo, commit, ".gitmodules", error);
    if (!listing)
        return FALSE;
    gsize size;
    const char *text = g_bytes_get_data(listing, &size);
    int fd = memfd_create("gitmodules", MFD_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "read", ".gitmodules");
    g_autofree char *file = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(git_config) config = NULL;
    gboolean ok =
        write(fd, text, size) == (ssize_t)size && git_config_open_ondisk(&config, file) == 0;
    if (ok)
        find_module(config, path, module);
    close(fd);
    return ok || fail_git(error, PB_ERROR_NOT_FOUND, "read .gitmodules of %.12s", commit->hex);
}

/* The first of `wanted` that is not there, or NULL. */
static const CommitId *first_missing(Repo *repo, const CommitId *wanted, int count)
{
    REPO_LOCKED(repo);
    for (int i = 0; i < count; i++) {
        g_autoptr(git_commit) commit = repo_find_commit(repo, &wanted[i], NULL);
        if (!commit)
            return &wanted[i];
    }
    return NULL;
}

static Repo *open_if_complete(const char *parent, const char *name, const CommitId *wanted,
                              int count)
{
    if (!parent || !name)
        return NULL;
    /* The name comes from a commit, and must not lead to some other repository of the user's. */
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    g_autofree char *real = realpath(folder, NULL);
    g_autoptr(Repo) module = g_strcmp0(real, folder) == 0 ? repo_open_exactly(folder, NULL) : NULL;
    return module && !first_missing(module, wanted, count) ? g_steal_pointer(&module) : NULL;
}

static Repo *open_users_copy(Repo *repo, const char *name, const char *path, const CommitId *wanted,
                             int count)
{
    g_autofree char *own = g_build_filename(repo->git_folder, "modules", NULL);
    g_autofree char *shared = g_build_filename(repo->common_folder, "modules", NULL);
    Repo *module = open_if_complete(repo->work_tree, path, wanted, count);
    if (!module)
        module = open_if_complete(own, name, wanted, count);
    return module ? module : open_if_complete(shared, name, wanted, count);
}

/* "../lib" is relative to where the parent was cloned from. */
static char *absolute_url(const Repo *repo, const char *url)
{
    if (!g_str_has_prefix(url, "./") && !g_str_has_prefix(url, "../"))
        return g_strdup(url);
    g_autoptr(GString) base = g_string_new(repo->origin ? repo->origin : repo->location);
    if (!g_str_has_suffix(base->str, "/"))
        g_string_append_c(base, '/');
    for (; g_str_has_prefix(url, "./") || g_str_has_prefix(url, "../");
         url = strchr(url, '/') + 1) {
        if (url[1] != '.' || base->len == 0)
            continue;
        do
            g_string_truncate(base, base->len - 1);
        while (base->len > 0 && !strchr("/:", base->str[base->len - 1]));
    }
    return g_strconcat(base->str, url, NULL);
}

/* Fetches the branches and tags, then by its id each commit that none of them holds. */
static gboolean fetch_commits(const char *folder, const char *url, gboolean from_user,
                              const CommitId *wanted, int count, GError **error)
{
    /* As in git, a URL that a commit gives cannot name a local folder. */
    Command command = {
        .folder = folder,
        .env = ARGS(from_user ? "GIT_PROTOCOL_FROM_USER=1" : "GIT_PROTOCOL_FROM_USER=0"),
        .code = PB_ERROR_NOT_FOUND};
    g_autofree char *refspec = g_strdup("+refs/heads/*:refs/heads/*");
    for (int round = 0; round <= count; round++) {
        g_autoptr(Repo) mirror = repo_open_exactly(folder, error);
        if (!mirror)
            return FALSE;
        const CommitId *missing = first_missing(mirror, wanted, count);
        if (!missing)
            return TRUE;
        if (round > 0) {
            g_free(refspec);
            refspec = g_strdup_printf("%s:refs/kept/%s", missing->hex, missing->hex);
        }
        if (!command_succeeds(&command,
                              ARGS("git", "fetch", "--quiet", "--force", "--tags",
                                   "--no-write-fetch-head", "--", url, refspec),
                              error))
            return FALSE;
    }
    return TRUE;
}

static Repo *open_mirror(Repo *repo, const Module *module, const CommitId *wanted, int count,
                         GError **error)
{
    g_autofree char *key = g_strdup_printf("submodule.%s.url", module->name);
    g_autofree char *chosen = repo_setting(repo, key);
    if (!chosen && repo->distrusted) {
        g_set_error(
            error, PB_ERROR, PB_ERROR_NOT_FOUND,
            "Without leave to use the network, an address from .gitmodules is not fetched.");
        return NULL;
    }
    g_autofree char *url = absolute_url(repo, chosen ? chosen : module->url ? module->url : "");
    g_autofree char *name = hashed_name(url);
    g_autofree char *folder = g_build_filename(repo->submodules, name, NULL);

    int lock = mirror_lock(folder, error);
    if (lock < 0)
        return NULL;
    gboolean ok = mirror_create(folder, error) &&
                  fetch_commits(folder, url, chosen != NULL, wanted, count, error);
    close(lock);
    Repo *mirror = ok ? repo_open_exactly(folder, error) : NULL;
    if (mirror) {
        mirror->origin = g_steal_pointer(&url);
        g_free(mirror->location);
        mirror->location = url_without_login(mirror->origin);
    }
    return mirror;
}

Repo *submodule_open(Repo *repo, const CommitId *commit, const char *path, const CommitId *wanted,
                     int count, GError **error)
{
    g_auto(Module) module = {0};
    if (!read_module(repo, commit, path, &module, error))
        return NULL;
    Repo *found = open_users_copy(repo, module.name, path, wanted, count);
    if (!found && (!module.name || module.skipped))
        return NULL;

    g_autoptr(GError) cause = NULL;
    if (!found)
        found = open_mirror(repo, &module, wanted, count, &cause);
    if (!found) {
        g_autofree char *folder = g_shell_quote(repo->git_folder);
        g_set_error(error, PB_ERROR, cause->code,
                    "Cannot get commit %.12s of the submodule %s: %s To say where it is, run: "
                    "git -C %s config submodule.%s.url URL",
                    wanted[count - 1].hex, path, cause->message, folder, module.name);
        return NULL;
    }
    /* All mirrors of one project lie in one folder, which a sandbox can show. */
    g_free(found->submodules);
    found->submodules = g_strdup(repo->submodules);
    found->distrusted = repo->distrusted;
    return found;
}
