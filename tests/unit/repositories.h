/* Real repositories for the tests of repo/, made by shell scripts in a scratch folder. */
#pragma once

#include "model/error.h"
#include "model/paths.h"
#include "repo/checkout.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <unistd.h>

#undef fail
#include <cmocka.h>

/* `new NAME` makes and enters a repository. `save NAME [FILE]` writes NAME to FILE, commits, and
 * tags the commit NAME. */
#define SHELL_HELPERS                                                                              \
    "set -e; new() { git init -q -b main \"$1\"; cd \"$1\"; };"                                    \
    "save() { echo \"$1\" > \"${2:-file}\"; git add -A; git commit -qm \"$1\"; git tag \"$1\"; };" \
    "git_() { git -c protocol.file.allow=always \"$@\"; };"

static inline void expect_output(const char *script, const char *expected)
{
    g_autofree char *whole = g_strconcat(SHELL_HELPERS, script, NULL);
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status;
    assert_true(g_spawn_sync(NULL, (char *[]){"sh", "-c", whole, NULL}, NULL, G_SPAWN_SEARCH_PATH,
                             NULL, NULL, &output, &complaint, &status, NULL));
    if (status != 0)
        fail_msg("%s\n%s", script, complaint);
    if (expected)
        assert_string_equal(g_strchomp(output), expected);
}

static inline void sh(const char *script)
{
    expect_output(script, NULL);
}

static inline void expect_no_error(const GError *error)
{
    if (error)
        fail_msg("%s", error->message);
}

static inline void expect_error(GError **error, int code, const char *words)
{
    assert_non_null(*error);
    if (!g_error_matches(*error, PB_ERROR, code) || !strstr((*error)->message, words))
        fail_msg("code %d: %s", (*error)->code, (*error)->message);
    g_clear_error(error);
}

static inline Repo *opened(const char *location)
{
    GError *error = NULL;
    Repo *repo = repo_open(location, &error);
    expect_no_error(error);
    return repo;
}

static inline CommitId resolved(Repo *repo, const char *revision)
{
    GError *error = NULL;
    CommitId id;
    repo_resolve(repo, revision, &id, &error);
    expect_no_error(error);
    return id;
}

/* Checks a revision out into "out", and runs `script` there. */
static inline void expect_checkout(const char *location, const char *revision, const char *script,
                                   const char *expected)
{
    g_autoptr(Repo) repo = opened(location);
    CommitId id = resolved(repo, revision);
    GError *error = NULL;
    paths_remove("out");
    repo_check_out(repo, &id, "out", &error);
    expect_no_error(error);
    g_autofree char *inside = g_strconcat("cd out; ", script, NULL);
    expect_output(inside, expected);
}

static inline char *file_url(const char *folder)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    return g_strconcat("file://", path, NULL);
}

/* libgit2 reads HOME once, so every test uses the same folder, emptied. */
static inline int enter_scratch(void **state G_GNUC_UNUSED)
{
    static char *folder;
    if (!folder)
        folder = g_dir_make_tmp("perfbisect test é-XXXXXX", NULL);
    g_autofree char *home = g_build_filename(folder, "state", NULL);
    g_setenv("HOME", folder, TRUE);
    g_setenv("XDG_CONFIG_HOME", folder, TRUE);
    g_setenv("PERFBISECT_HOME", home, TRUE);
    if (!paths_make_folder(folder, NULL) || chdir(folder) != 0)
        return -1;
    return !g_file_set_contents(".gitconfig", "[user]\nname = Test\nemail = test@example.org\n", -1,
                                NULL);
}

static inline int leave_scratch(void **state G_GNUC_UNUSED)
{
    int status = chdir("/");
    paths_remove(g_getenv("HOME"));
    return status;
}

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
#define IN_SCRATCH(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)
