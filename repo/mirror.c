/* Bare copies, in the cache, of repositories that are given by URL. */
#include "model/paths.h"
#include "repo/internal.h"
#include "repo/refs.h"

#include <stdio.h>
#include <sys/file.h>

#define BRANCHES "+refs/heads/*:refs/heads/*"
#define TAGS "+refs/tags/*:refs/tags/*"

gboolean is_url(const char *location)
{
    /* As git has it: a colon before any slash, as in https://host/path and user@host:path. */
    return location[0] != '-' && location[strcspn(location, ":/")] == ':' &&
           !g_file_test(location, G_FILE_TEST_EXISTS);
}

char *url_without_login(const char *url)
{
    g_autoptr(GRegex) login = g_regex_new("^([^/]*//)?[^/]*@", G_REGEX_RAW, 0, NULL);
    return g_regex_replace(login, url, -1, 0, "\\1", 0, NULL);
}

gboolean mirror_create(const char *folder, GError **error)
{
    g_autoptr(git_repository) git = NULL;
    g_autoptr(git_config) config = NULL;
    /* Checkouts borrow its objects, and jobs name commits that a forced push has dropped. */
    if (git_repository_init(&git, folder, TRUE) != 0 || git_repository_config(&config, git) != 0 ||
        git_config_set_string(config, "gc.pruneExpire", "never") != 0)
        return fail_git(error, PB_ERROR_FAILED, "create %s", folder);
    return TRUE;
}

int mirror_lock(const char *folder, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *file = g_strconcat(folder, ".lock", NULL);
    return paths_make_folder(parent, error) ? paths_lock(file, LOCK_EX, error) : -1;
}

/* git knows the user's credential helpers, SSH settings and shallow remotes, and libgit2 none of
 * them. By the name "origin", a password in the URL stays out of the list of processes. */
static gboolean fetch_origin(const char *folder, GError **error)
{
    Command command = {.folder = folder};
    if (!command_succeeds(&command,
                          ARGS("git", "fetch", "--quiet", "--prune", "--update-shallow",
                               "--no-write-fetch-head", "origin", BRANCHES, TAGS),
                          error))
        return FALSE;
    g_autofree char *listing =
        command_run(&command, ARGS("git", "ls-remote", "--symref", "origin", "HEAD"), error);
    if (!listing || !g_str_has_prefix(listing, "ref: "))
        return listing != NULL;
    listing[strcspn(listing, "\t")] = '\0';
    return command_succeeds(
        &command, ARGS("git", "symbolic-ref", "--", "HEAD", listing + strlen("ref: ")), error);
}

static gboolean fetch(const char *folder, const char *url, GError **error)
{
    if (fetch_origin(folder, error))
        return TRUE;
    g_autofree char *shown = url_without_login(url);
    g_prefix_error(error, "Cannot fetch %s: ", shown);
    return FALSE;
}

static gboolean set_origin(const char *folder, const char *url, GError **error)
{
    g_autofree char *file = g_build_filename(folder, "config", NULL);
    g_autoptr(git_config) config = NULL;
    return (git_config_open_ondisk(&config, file) == 0 &&
            git_config_set_string(config, "remote.origin.url", url) == 0) ||
           fail_git(error, PB_ERROR_FAILED, "write %s", file);
}

/* The mirror appears whole or not at all. */
static gboolean clone_into(const char *folder, const char *url, GError **error)
{
    g_autofree char *draft = g_strconcat(folder, ".new", NULL);
    paths_remove(draft);
    gboolean ok = mirror_create(draft, error) && set_origin(draft, url, error) &&
                  fetch(draft, url, error) &&
                  (rename(draft, folder) == 0 || fail_errno(error, "create", folder));
    paths_remove(draft);
    return ok;
}

char *mirror_of(const char *name, const char *url, GError **error)
{
    g_autofree char *hash = hashed_name(name);
    g_autofree char *place = g_build_filename("mirrors", hash, NULL);
    g_autofree char *folder = paths_cache(place);
    if (g_file_test(folder, G_FILE_TEST_IS_DIR) && g_str_equal(name, url))
        return g_steal_pointer(&folder);

    int lock = mirror_lock(folder, error);
    if (lock < 0)
        return NULL;
    gboolean ok = g_file_test(folder, G_FILE_TEST_IS_DIR)
                      ? g_str_equal(name, url) || set_origin(folder, url, error)
                      : clone_into(folder, url, error);
    close(lock);
    return ok ? g_steal_pointer(&folder) : NULL;
}

gboolean repo_is_mirror(const Repo *repo)
{
    return repo->mirror;
}

gboolean repo_fetch(Repo *repo, GError **error)
{
    if (!repo->mirror)
        return TRUE;
    int lock = mirror_lock(repo->git_folder, error);
    if (lock < 0)
        return FALSE;
    gboolean ok = fetch(repo->git_folder, repo->origin, error);
    close(lock);
    return ok;
}
