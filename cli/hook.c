/* perfbisect hook: installs or removes the git hooks that tell the daemon of new commits.
 *
 * A shell hook that is there already gets our lines after its first. Any other is renamed, and run
 * by ours. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "daemon/projects.h"
#include "daemon/service.h"
#include "daemon/spool.h"
#include "model/error.h"
#include "repo/refs.h"
#include "store/branches.h"
#include "store/jobs.h"

#include <glib/gstdio.h>

#define SHEBANG "#!/bin/sh\n"
/* The folder is asked of git, since one hooks folder can serve many repositories. With `set -C`
 * the file is created only where nothing has that name, so no link is followed. */
#define BLOCK                                                                                      \
    "# perfbisect: asks the daemon to look for new commits. Remove with `perfbisect hook "         \
    "remove`.\n"                                                                                   \
    "(set -C; true >\"$(git rev-parse --git-common-dir)/" SPOOL_FOLDER "/" SPOOL_REQUEST           \
    "\") </dev/null 2>/dev/null || true\n"
#define RENAMED ".before-perfbisect"
#define RUN_RENAMED "exec \"$0" RENAMED "\" \"$@\"\n"

static const char *const work_tree_hooks[] = {"post-commit", "post-merge", "post-rewrite", NULL};
static const char *const bare_hooks[] = {"post-receive", NULL};

static gboolean write_hook(const char *path, const char *text, int mode, GError **error)
{
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, mode, error) &&
           (g_chmod(path, mode) == 0 || fail_errno(error, "change", path));
}

static gboolean is_shell_script(const char *text, gsize length)
{
    return strlen(text) == length &&
           g_regex_match_simple("\\A#! *\\S*/(env +)?(ba|da|k|z)?sh( [^\\r\\n]*)?\\n", text, 0, 0);
}

static gboolean install(const char *path, GError **error)
{
    GStatBuf status;
    if (g_lstat(path, &status) != 0)
        return write_hook(path, SHEBANG BLOCK, 0755, error);
    g_autofree char *text = NULL;
    gsize length = 0;
    g_file_get_contents(path, &text, &length, NULL);
    gboolean active = g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
    if (text && active && strstr(text, BLOCK))
        return TRUE;
    if (S_ISREG(status.st_mode) && text && active && is_shell_script(text, length)) {
        g_autoptr(GString) joined = g_string_new(text);
        g_string_insert(joined, strchr(text, '\n') + 1 - text, BLOCK);
        return write_hook(path, joined->str, (int)(status.st_mode & ALLPERMS), error);
    }
    g_autofree char *renamed = g_strconcat(path, RENAMED, NULL);
    if (g_lstat(renamed, &status) == 0)
        return fail(error, PB_ERROR_INVALID, "Both %s and %s exist. Remove one, and try again.",
                    path, renamed);
    return (g_rename(path, renamed) == 0 || fail_errno(error, "rename", path)) &&
           write_hook(path, active ? SHEBANG BLOCK RUN_RENAMED : SHEBANG BLOCK, 0755, error);
}

static gboolean uninstall(const char *path, GError **error)
{
    GStatBuf status;
    g_autofree char *text = NULL;
    if (g_lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !g_file_get_contents(path, &text, NULL, NULL) || !strstr(text, BLOCK))
        return TRUE;
    g_autoptr(GString) rest = g_string_new(text);
    g_string_replace(rest, BLOCK, "", 0);
    if (!g_str_equal(rest->str, SHEBANG) && !g_str_equal(rest->str, SHEBANG RUN_RENAMED))
        return write_hook(path, rest->str, (int)(status.st_mode & ALLPERMS), error);
    g_autofree char *renamed = g_strconcat(path, RENAMED, NULL);
    return (g_lstat(renamed, &status) == 0 ? g_rename(renamed, path) : g_remove(path)) == 0 ||
           fail_errno(error, "remove", path);
}

static gboolean each_hook(const char *folder, const char *const *names,
                          gboolean (*act)(const char *path, GError **error), GError **error)
{
    for (; *names; names++) {
        g_autofree char *path = g_build_filename(folder, *names, NULL);
        if (!act(path, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean print_branches(Store *store, gint64 project, GError **error)
{
    g_autoptr(json_object) branches = store_branches(store, project, error);
    for (size_t i = 0; i < json_length(branches); i++) {
        json_object *branch = json_at(branches, i);
        if (json_text(branch, "problem"))
            say("Not measured yet: %s\n", json_text(branch, "problem"));
        else
            say("Tracking %s.\n", json_text(branch, "name"));
    }
    g_autofree char *address = service_find();
    if (!address)
        say("No daemon is running. New commits wait until you start `perfbisect daemon`.\n");
    return branches != NULL;
}

static const char *const *hooks_of(const Repo *repo)
{
    return repo_work_tree(repo) ? work_tree_hooks : bare_hooks;
}

static gboolean install_hooks(Store *store, const char *location, GError **error)
{
    g_autoptr(Repo) repo = repo_open(location, error);
    g_autofree char *folder = repo ? repo_hooks_folder(repo) : NULL;
    if (!folder)
        return repo &&
               fail(error, PB_ERROR_INVALID,
                    "A URL has no hooks. List it under \"repositories\" in " OPERATOR_FILE ".");
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_errno(error, "create", folder);
    if (!spool_create(repo, error) || !each_hook(folder, hooks_of(repo), install, error))
        return FALSE;
    g_autofree char *list = g_strjoinv(", ", (char **)hooks_of(repo));
    say("Installed %s in %s.\n", list, folder);
    gint64 project = projects_watch(store, repo, error);
    return project && print_branches(store, project, error);
}

static gboolean remove_hooks(Store *store, const char *location, GError **error)
{
    /* A repository that is gone has no hooks left, and is known by its path alone. */
    g_autofree char *path = g_canonicalize_filename(location, NULL);
    gint64 project;
    if (!store_find_project(store, path, &project, error))
        return FALSE;
    g_autoptr(Repo) repo = project ? projects_open(path, NULL) : repo_open(location, error);
    if (!project && !(repo && (project = store_project(store, repo_location(repo), error))))
        return FALSE;
    g_autofree char *folder = repo ? repo_hooks_folder(repo) : NULL;
    if (folder) {
        if (!each_hook(folder, hooks_of(repo), uninstall, error))
            return FALSE;
        spool_remove(repo);
        g_autofree char *list = g_strjoinv(", ", (char **)hooks_of(repo));
        say("Removed our part of %s in %s.\n", list, folder);
    }
    if (!store_unwatch(store, project, error))
        return FALSE;
    say("The daemon no longer watches this repository, and keeps its results.\n");
    return TRUE;
}

int command_hook(int argc, char **argv, GError **error)
{
    g_autofree char *location = NULL;
    const GOptionEntry options[] = {
        {"repo", 'C', 0, G_OPTION_ARG_FILENAME, &location, "Work on this repository", "PATH|URL"},
        {0},
    };
    const Syntax syntax = {.usage = "install|remove",
                           .summary =
                               "Has git tell the daemon of new commits. Hooks that exist are kept.",
                           .min_operands = 1,
                           .max_operands = 1,
                           .options = options};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    if (!arguments)
        return EXIT_ERROR;
    const char *action = arguments->operands[0];
    gboolean wanted = g_str_equal(action, "install");
    if (!wanted && !g_str_equal(action, "remove")) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID, "Say install or remove, not \"%s\".",
                    action);
        return EXIT_ERROR;
    }
    g_autoptr(Store) store = store_open(error);
    return store && (wanted ? install_hooks : remove_hooks)(store, location ? location : ".", error)
               ? EXIT_ANSWERED
               : EXIT_ERROR;
}
