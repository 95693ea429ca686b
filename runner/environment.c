/* The controlled environment of builds and benchmarks. */
#include "runner/environment.h"

#include "runner/workload.h"

#include <string.h>

/* clang-format off */
static const char *const inherited[] = {
    "PATH", "CC", "CXX", "AR", "LD", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS", "LIBS",
    "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH",
    "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "CMAKE_BUILD_TYPE", "CMAKE_GENERATOR",
    "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUSTFLAGS", "GOROOT", "GOPATH", "GOFLAGS",
    "JAVA_HOME", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "OMP_NUM_THREADS", NULL};
/* clang-format on */

static const char *const search_paths[] = {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", NULL};

static void inherit(Config *config, const char *name)
{
    const char *value = g_getenv(name);
    if (value && !g_str_equal(name, "PWD") && !g_str_has_prefix(name, "PERFBISECT_"))
        config->env = g_environ_setenv(config->env, name, value, FALSE);
}

static void inherit_named(Config *config, const char *command)
{
    g_autoptr(GRegex) variable = g_regex_new("\\$\\{?([A-Za-z_]\\w*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(variable, command ? command : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        inherit(config, name);
    }
}

void environment_capture(Config *config)
{
    for (const char *const *name = inherited; *name; name++)
        inherit(config, *name);
    for (char **command = config->build; command && *command; command++)
        inherit_named(config, *command);
    for (guint i = 0; i < config->benchmarks->len; i++) {
        const Benchmark *benchmark = config->benchmarks->pdata[i];
        inherit_named(config, benchmark->run);
        inherit_named(config, benchmark->setup);
    }
}

GStrv environment_merge(GStrv env, const char *const *settings)
{
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        env = g_environ_setenv(env, parts[0], parts[1] ? parts[1] : "", TRUE);
    }
    return env;
}

/* Otherwise both sides would find the program or library that the user last built. */
static char *lead_into(const char *search_path, const char *work_tree, const char *root)
{
    g_auto(GStrv) folders = g_strsplit(search_path, ":", -1);
    size_t length = strlen(work_tree);
    for (char **folder = folders; *folder; folder++)
        if (g_str_has_prefix(*folder, work_tree) && strchr("/", (*folder)[length])) {
            g_autofree char *original = *folder;
            *folder = g_strconcat(root, original + length, ":", original, NULL);
        }
    return g_strjoinv(":", folders);
}

GStrv environment_for(const Config *config, const char *work_tree, const char *root)
{
    GStrv env = environment_merge(NULL, (const char *[]){"PATH=/usr/local/bin:/usr/bin:/bin",
                                                         "LANG=C.UTF-8", "TZ=UTC", NULL});
    env = g_environ_setenv(env, "HOME", g_get_home_dir(), TRUE);
    env = environment_merge(env, (const char *const *)config->env);
    env = g_environ_setenv(env, "PWD", root, TRUE);

    for (const char *const *name = search_paths; work_tree && *name; name++) {
        const char *value = g_environ_getenv(env, *name);
        g_autofree char *led = value ? lead_into(value, work_tree, root) : NULL;
        if (led)
            env = g_environ_setenv(env, *name, led, TRUE);
    }
    g_autofree char *suite = workload_suite_path(config);
    if (suite) {
        /* Commands leave it unquoted, so it is relative where the cache has spaces in its path. */
        g_autofree char *path =
            strpbrk(root, " \t") ? g_strdup(suite) : g_build_filename(root, suite, NULL);
        env = g_environ_setenv(env, "PERFBISECT_SUITE", path, TRUE);
    }
    return env;
}
