/* Puts a job's snapshot of its workload into checkouts. */
#include "runner/workload.h"

#include "model/paths.h"
#include "repo/checkout.h"
#include "runner/copy.h"
#include "runner/footprint.h"

char *workload_folder(const char *name)
{
    g_autofree char *path = g_build_filename("workloads", name, NULL);
    return paths_state(path);
}

static GStrv list_part(const char *snapshot, const char *part)
{
    g_autofree char *folder = g_build_filename(snapshot, part, NULL);
    return copy_list(folder);
}

static gboolean exists(const char *folder, const char *part, const char *path)
{
    g_autofree char *whole = g_build_filename(folder, part, path, NULL);
    return g_file_test(whole, G_FILE_TEST_EXISTS);
}

char *workload_hash(const char *snapshot)
{
    g_autofree char *inputs = g_build_filename(snapshot, "inputs", NULL);
    g_auto(GStrv) files = copy_list(inputs);
    return g_strdup_printf("%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x",
                           footprint_identity(inputs, (const char *const *)files, ""),
                           footprint_identity(snapshot, (const char *[]){"patch", NULL}, ""));
}

gboolean workload_holds(const char *snapshot, const char *path)
{
    return exists(snapshot, "inputs", path) || exists(snapshot, "files", path);
}

static gboolean copy_part(const char *snapshot, const char *part, const char *path,
                          const char *root, GError **error)
{
    g_autofree char *from = g_build_filename(snapshot, part, path, NULL);
    return copy_into(from, root, path, NULL, NULL, error);
}

gboolean workload_prepare(const char *snapshot, const Config *config, const char *root,
                          GError **error)
{
    g_autofree char *path = g_build_filename(snapshot, "patch", NULL);
    g_autoptr(GMappedFile) file = config->patch ? g_mapped_file_new(path, FALSE, error) : NULL;
    g_autoptr(GBytes) patch = file ? g_mapped_file_get_bytes(file) : NULL;
    if (config->patch && !(patch && repo_apply_patch(root, patch, error)))
        return FALSE;

    /* The suite replaces the revision's own as a whole. */
    g_autofree char *suite = workload_suite_path(config);
    g_autofree char *inside = g_strconcat(suite, "/", NULL);
    if (suite && !copy_part(snapshot, "inputs", suite, root, error))
        return FALSE;
    g_auto(GStrv) inputs = list_part(snapshot, "inputs");
    for (char **input = inputs; *input; input++)
        if (!(suite && (g_str_equal(*input, suite) || g_str_has_prefix(*input, inside))) &&
            !copy_part(snapshot, "inputs", *input, root, error))
            return FALSE;
    return TRUE;
}

/* A build's "workload" file names the snapshot that is installed, and then the files that came with
 * it, a line each. The name is empty while that is under way. */
static GStrv read_installed(const Build *build)
{
    g_autofree char *path = g_build_filename(build->folder, "workload", NULL);
    g_autofree char *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) && *text ? text : "\n", "\n",
                      -1);
}

static gboolean write_installed(const Build *build, const char *snapshot, char **files,
                                GError **error)
{
    g_autofree char *path = g_build_filename(build->folder, "workload", NULL);
    g_autofree char *lines = g_strjoinv("\n", files);
    g_autofree char *text = g_strconcat(snapshot, "\n", lines, NULL);
    return paths_write(path, text, -1, error);
}

/* Whether the revision or its build has `path`. */
static gboolean is_own(const Build *build, char **installed, const char *path)
{
    return exists(build->root, "", path) && !g_strv_contains((const char **)installed + 1, path);
}

void workload_drop_products(const char *snapshot, const Build *build)
{
    g_auto(GStrv) installed = read_installed(build);
    g_auto(GStrv) files = list_part(snapshot, "files");
    for (char **file = files; *file; file++)
        if (is_own(build, installed, *file)) {
            g_autofree char *path = g_build_filename(snapshot, "files", *file, NULL);
            paths_remove(path);
        }
}

gboolean workload_install(const char *snapshot, const Build *build, GError **error)
{
    g_auto(GStrv) installed = read_installed(build);
    if (g_str_equal(installed[0], snapshot))
        return TRUE;
    g_auto(GStrv) all = list_part(snapshot, "files");
    if (!*all && !*installed[1])
        return TRUE;
    for (char **file = installed + 1; *file && **file; file++) {
        g_autofree char *path = g_build_filename(build->root, *file, NULL);
        if (paths_is_inside(path, build->root))
            paths_remove(path);
    }

    g_autoptr(GStrvBuilder) missing = g_strv_builder_new();
    for (char **file = all; *file; file++)
        if (!exists(build->root, "", *file) && !strchr(*file, '\n'))
            g_strv_builder_add(missing, *file);
    g_auto(GStrv) files = g_strv_builder_end(missing);
    if (!write_installed(build, "", files, error))
        return FALSE;
    for (char **file = files; *file; file++)
        if (!copy_part(snapshot, "files", *file, build->root, error))
            return FALSE;
    return write_installed(build, snapshot, files, error);
}
