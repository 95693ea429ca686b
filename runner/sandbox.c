/* Confines builds and benchmarks with bubblewrap. */
#include "runner/sandbox.h"

#include "model/error.h"
#include "model/paths.h"

#include <glob.h>
#include <stdlib.h>

/* Of /etc, only what programs need: the rest may hold secrets. */
static const char system_paths[] =
    "{/usr,/bin,/sbin,/lib*,/opt,/sys,"
    "/etc/{alternatives,ld.so.*,passwd,group,nsswitch.conf,hosts,resolv.conf,localtime,os-release,"
    "ssl/certs,fonts,perl,python*,java*,clang}}";

static void show(GStrvBuilder *argv, const char *how, const char *const *paths)
{
    for (; paths && *paths; paths++)
        g_strv_builder_add_many(argv, how, *paths, *paths, NULL);
}

/* Shows `paths`, without those of `secrets` that lie inside, by whatever links either is named. */
static void show_without(GStrvBuilder *argv, const char *const *paths, const char *const *secrets)
{
    show(argv, "--ro-bind-try", paths);
    for (; *secrets; secrets++) {
        g_autofree char *secret = realpath(*secrets, NULL);
        for (const char *const *path = paths; secret && path && *path; path++) {
            g_autofree char *real = realpath(*path, NULL);
            g_autofree char *inside = real && paths_is_inside(secret, real)
                                          ? g_build_filename(*path, secret + strlen(real), NULL)
                                          : NULL;
            if (inside)
                g_strv_builder_add_many(argv, "--tmpfs", inside, NULL);
        }
    }
}

void sandbox_wrap(const Sandbox *sandbox, const char *const *readable, const char *const *writable,
                  GStrvBuilder *argv)
{
    g_strv_builder_add_many(argv, "bwrap", "--unshare-all", "--as-pid-1", "--cap-drop", "ALL",
                            "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", NULL);
    if (sandbox->network)
        g_strv_builder_add(argv, "--share-net");
    /* A system account may have / or /usr/sbin as its home, which holds nothing of its own. */
    const char *home = g_get_home_dir();
    if (g_regex_match_simple("^(/usr)?(/s?bin)?/?$", home, 0, 0))
        home = NULL;
    if (home)
        g_strv_builder_add_many(argv, "--tmpfs", home, NULL);
    g_autofree char *state = paths_state("");
    g_autofree char *cache = paths_cache("");
    glob_t found = {0};
    glob(system_paths, GLOB_BRACE, NULL, &found);
    show_without(argv, (const char *const *)found.gl_pathv,
                 (const char *[]){state, cache, home, NULL});
    globfree(&found);
    show_without(argv, (const char *const *)sandbox->readable,
                 (const char *[]){state, cache, NULL});

    g_autofree char *supervisor = paths_helper("pb-supervise");
    g_autofree char *helpers = g_path_get_dirname(supervisor);
    g_autofree char *pattern = g_build_filename(helpers, "pb-*", NULL);
    glob_t programs = {0};
    glob(pattern, 0, NULL, &programs);
    show(argv, "--ro-bind", (const char *const *)programs.gl_pathv);
    globfree(&programs);
    show(argv, "--ro-bind-try", readable);
    show(argv, "--bind-try", writable);
    g_strv_builder_add(argv, "--");
}

gboolean sandbox_check(GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    sandbox_wrap(&(Sandbox){0}, NULL, NULL, builder);
    g_strv_builder_add(builder, "/bin/true");
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *message = NULL;
    int status;
    if (!g_spawn_sync("/", argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &message, &status,
                      NULL))
        return fail(error, PB_ERROR_FAILED,
                    "bubblewrap is missing. Install the package bubblewrap.");
    return status == 0 || fail(error, PB_ERROR_FAILED,
                               "bubblewrap cannot run here (%s). Allow unprivileged user "
                               "namespaces: sysctl kernel.unprivileged_userns_clone=1.",
                               g_strchomp(message));
}
