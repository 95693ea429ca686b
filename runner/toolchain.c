/* The compilers that a build would find, and the wrappers that stand in for them. */
#include "runner/toolchain.h"

#include "model/error.h"
#include "model/paths.h"
#include "model/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <gnu/libc-version.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMPILERS "?(*-linux-*-)@(cc|c++|gcc|g++|clang|clang++)?(-+([0-9.]))"
#define OTHER_TOOLS "@(as|ld|ld.*|rustc|go|javac|zig)"
/* The package managers' records, and what `make install` leaves. */
#define INSTALLED_LIBRARIES                                                                        \
    "{/var/lib/{dpkg/status,rpm/rpmdb.sqlite,pacman/local},/usr/local/{lib*/*.a,include/*}}"

/* Notes the first program of each name that matters, as name -> path. */
static void scan(const char *folder, GTree *tools)
{
    g_autoptr(GDir) dir = g_path_is_absolute(folder) ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        /* Extended patterns are slow, and most of the thousands of names cannot match. */
        gboolean possible = strstr(name, "cc") || strstr(name, "++") || strstr(name, "clang");
        if (!(possible && fnmatch(COMPILERS, name, FNM_EXTMATCH) == 0) &&
            fnmatch(OTHER_TOOLS, name, FNM_EXTMATCH) != 0 && !g_str_equal(name, "ccache"))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *real = realpath(path, NULL);
        if (real && !g_tree_lookup(tools, name) && !g_str_has_suffix(real, "/pb-cc") &&
            g_str_has_suffix(real, "/ccache") == g_str_equal(name, "ccache"))
            g_tree_insert(tools, g_strdup(name), g_steal_pointer(&real));
    }
}

static void describe(GString *text, const char *name, const char *path)
{
    struct stat status;
    if (path && stat(path, &status) == 0)
        g_string_append_printf(text, "%s %s %jd %jd\n", name, path, (intmax_t)status.st_size,
                               (intmax_t)status.st_mtime);
}

static void describe_all(GString *text, const char *pattern)
{
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        describe(text, "", found.gl_pathv[i]);
    globfree(&found);
}

/* Were one side built before an upgrade and the other after, a commit would get the blame. */
static char *hash_libraries(char **env)
{
    g_autoptr(GString) text = g_string_new(NULL);
    describe_all(text, INSTALLED_LIBRARIES);
    for (const char *const *name = (const char *[]){"LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH",
                                                    "CPLUS_INCLUDE_PATH", NULL};
         *name; name++) {
        const char *value = g_environ_getenv(env, *name);
        g_auto(GStrv) folders = g_strsplit(value ? value : "", ":", -1);
        for (char **folder = folders; *folder; folder++) {
            g_autofree char *pattern = g_build_filename(*folder, "*.{a,h,hpp}", NULL);
            if (g_path_is_absolute(*folder))
                describe_all(text, pattern);
        }
    }
    return text_hash(text->str);
}

static char *make_wrappers(GTree *tools, const char *toolchain, GError **error)
{
    g_autofree char *wrapper = paths_helper("pb-cc");
    g_autofree char *both = g_strconcat(wrapper, toolchain, NULL);
    g_autofree char *hash = text_hash(both);
    g_autofree char *name = g_build_filename("compilers", hash, NULL);
    g_autofree char *folder = paths_cache(name);
    if (!paths_make_folder(folder, error))
        return NULL;
    for (GTreeNode *node = g_tree_node_first(tools); node; node = g_tree_node_next(node)) {
        g_autofree char *link = g_build_filename(folder, g_tree_node_key(node), NULL);
        if (fnmatch(COMPILERS, g_tree_node_key(node), FNM_EXTMATCH) == 0 &&
            symlink(wrapper, link) != 0 && errno != EEXIST) {
            fail_errno(error, "create", link);
            return NULL;
        }
    }
    return g_steal_pointer(&folder);
}

Toolchain *toolchain_find(char **env, GError **error)
{
    g_autoptr(GTree) tools = g_tree_new_full(text_compare, NULL, g_free, free);
    g_auto(GStrv) folders = g_strsplit(g_environ_getenv(env, "PATH"), ":", -1);
    for (char **folder = folders; *folder; folder++)
        scan(*folder, tools);
    Toolchain *toolchain = g_new0(Toolchain, 1);
    toolchain->ccache = g_strdup(g_tree_lookup(tools, "ccache"));
    g_tree_remove(tools, "ccache");

    g_autoptr(GString) text = g_string_new(gnu_get_libc_version());
    for (GTreeNode *node = g_tree_node_first(tools); node; node = g_tree_node_next(node))
        describe(text, g_tree_node_key(node), g_tree_node_value(node));
    for (const char *const *name = (const char *[]){"CC", "CXX", NULL}; *name; name++) {
        const char *value = g_environ_getenv(env, *name);
        describe(text, *name, value && g_path_is_absolute(value) ? value : NULL);
    }
    toolchain->hash = text_hash(text->str);
    toolchain->libraries = hash_libraries(env);
    toolchain->wrappers = make_wrappers(tools, toolchain->hash, error);
    if (!toolchain->wrappers)
        g_clear_pointer(&toolchain, toolchain_free);
    return toolchain;
}

void toolchain_free(Toolchain *toolchain)
{
    if (!toolchain)
        return;
    g_free(toolchain->hash);
    g_free(toolchain->libraries);
    g_free(toolchain->wrappers);
    g_free(toolchain->ccache);
    g_free(toolchain);
}
