/* Branches, hooks and the remote. */
#include "repo/refs.h"

#include "repo/internal.h"

#define LOCAL "refs/heads/"
#define ORIGIN "refs/remotes/origin/"

static void branch_clear(gpointer branch)
{
    g_free(((Branch *)branch)->name);
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Branch *)a)->name, ((const Branch *)b)->name);
}

GArray *repo_branches(Repo *repo, GError **error)
{
    REPO_LOCKED(repo);
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(Branch));
    g_array_set_clear_func(branches, branch_clear);
    git_reference_iterator *refs = NULL;
    int status = git_reference_iterator_glob_new(&refs, repo->git, LOCAL "*");
    const char *name;
    while (status == 0 && (status = git_reference_next_name(&name, refs)) == 0) {
        git_oid tip;
        if (git_reference_name_to_id(&tip, repo->git, name) != 0)
            continue;
        Branch branch = {g_strdup(name + strlen(LOCAL)), id_of(&tip)};
        g_array_append_val(branches, branch);
    }
    git_reference_iterator_free(refs);
    if (status != GIT_ITEROVER) {
        fail_git(error, PB_ERROR_FAILED, "list the branches of %s", repo->location);
        return NULL;
    }
    g_array_sort(branches, by_name);
    return g_steal_pointer(&branches);
}

/* What follows `prefix` in the name that `symbolic` points to, or NULL. */
static char *pointed_to(Repo *repo, const char *symbolic, const char *prefix)
{
    g_autoptr(git_reference) ref = NULL;
    if (git_reference_lookup(&ref, repo->git, symbolic) != 0)
        return NULL;
    const char *target = git_reference_symbolic_target(ref);
    return target && g_str_has_prefix(target, prefix) ? g_strdup(target + strlen(prefix)) : NULL;
}

char *repo_default_branch(Repo *repo)
{
    REPO_LOCKED(repo);
    g_autofree char *origin = pointed_to(repo, ORIGIN "HEAD", ORIGIN);
    g_autofree char *current = pointed_to(repo, "HEAD", LOCAL);
    const char *names[] = {origin, repo->work_tree ? NULL : current, "main", "master", current};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(git_reference) branch = NULL;
        if (names[i] && git_branch_lookup(&branch, repo->git, names[i], GIT_BRANCH_LOCAL) == 0)
            return g_strdup(names[i]);
    }
    return NULL;
}

char *repo_hooks_folder(Repo *repo)
{
    REPO_LOCKED(repo);
    if (repo->mirror)
        return NULL;
    g_autoptr(git_config) config = NULL;
    g_auto(git_buf) path = {0};
    if (git_repository_config(&config, repo->git) == 0 &&
        git_config_get_path(&path, config, "core.hooksPath") == 0)
        return g_canonicalize_filename(path.ptr, repo->location);
    return g_build_filename(repo->common_folder, "hooks", NULL);
}

const char *repo_common_folder(const Repo *repo)
{
    return repo->common_folder;
}

char *repo_web_url(Repo *repo)
{
    /* A port counts only where the URL is a web address already. */
    static const struct {
        const char *pattern, *replacement;
    } forms[] = {
        {"^(https?://[^/]+)/(.+?)(?:\\.git)?/*$", "\\1/\\2"},
        {"^(?:ssh|git|git\\+ssh)://([^/:]+)(?::\\d+)?/(.+?)(?:\\.git)?/*$", "https://\\1/\\2"},
        {"^([^/:]+):(?!/)(.+?)(?:\\.git)?/*$", "https://\\1/\\2"},
    };
    if (!repo->origin)
        return NULL;
    g_autofree char *url = url_without_login(repo->origin);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GRegex) regex = g_regex_new(forms[i].pattern, G_REGEX_RAW, 0, NULL);
        if (g_regex_match(regex, url, 0, NULL))
            return g_regex_replace(regex, url, -1, 0, forms[i].replacement, 0, NULL);
    }
    return NULL;
}
