/* Finds a job's workload, and takes the snapshot of it. */
#include "runner/workload.h"

#include "model/error.h"
#include "model/paths.h"
#include "repo/checkout.h"
#include "runner/copy.h"
#include "runner/footprint.h"

/* Where a suite from outside the repository goes in a checkout. */
#define OUTSIDE_SUITE ".perfbisect-suite"

/* `path` without "./" and the like; NULL unless it leads below the folder that it starts from. */
static char *path_below(const char *path)
{
    /* No real folder has this name, so no path can leave it and come back. */
    static const char top[] = "/\001/";
    g_autofree char *whole = g_canonicalize_filename(path, top);
    return g_str_has_prefix(whole, top) ? g_strdup(whole + strlen(top)) : NULL;
}

char *workload_suite_path(const Config *config)
{
    char *path = config->suite ? path_below(config->suite) : NULL;
    if (path || !config->suite)
        return path;
    g_autofree char *name = g_path_get_basename(config->suite);
    return g_build_filename(OUTSIDE_SUITE, g_str_equal(name, "..") ? "suite" : name, NULL);
}

static void add_words(GStrvBuilder *paths, const char *command)
{
    g_auto(GStrv) words = NULL;
    if (!command || !g_shell_parse_argv(command, NULL, &words, NULL))
        return;
    for (char **word = words; *word; word++) {
        /* The whole word, and its parts: it may be `--input=FILE`, `<FILE` or text for `sh -c`. */
        g_autofree char *both = g_strconcat(*word, "\n", *word, NULL);
        g_strdelimit(both + strlen(*word), " \t=<>;|&()'\",", '\n');
        g_auto(GStrv) parts = g_strsplit(both, "\n", -1);
        for (char **part = parts; *part; part++) {
            g_autofree char *path = path_below(*part);
            if (path && (part == parts || !g_str_equal(*part, *word)))
                g_strv_builder_add(paths, path);
        }
    }
}

GStrv workload_benchmark_words(const Benchmark *benchmark)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autofree char *input = benchmark->input ? g_shell_quote(benchmark->input) : NULL;
    const char *commands[] = {benchmark->run, benchmark->setup, input, benchmark->remarks,
                              benchmark->op_profile};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        add_words(paths, commands[i]);
    for (char **variable = benchmark->env; variable && *variable; variable++)
        add_words(paths, *variable);
    return g_strv_builder_end(paths);
}

/* What the user compiled must never stand in for a revision's own build. */
static gboolean is_compiled(const char *path, void *data G_GNUC_UNUSED)
{
    return footprint_is_binary(path) || g_str_has_suffix(path, ".a") ||
           g_str_has_suffix(path, "/__pycache__");
}

static gboolean is_compiled_here(const char *path, void *data)
{
    Repo *repo = data;
    const char *top = repo_work_tree(repo);
    return top && g_str_has_prefix(path, top) && is_compiled(path, NULL) &&
           repo_is_ignored(repo, path + strlen(top) + 1);
}

static gboolean take_named(const char *snapshot, const char *part, const char *path,
                           const char *top, const char *name, Repo *repo, GError **error)
{
    g_autofree char *from = g_canonicalize_filename(name, top);
    g_autofree char *folder = g_build_filename(snapshot, part, NULL);
    if (!g_file_test(from, G_FILE_TEST_EXISTS))
        return fail(error, PB_ERROR_NOT_FOUND,
                    "There is no %s. Name the suite and the patch from the repository's root.",
                    name);
    if (paths_is_inside(top, from))
        return fail(error, PB_ERROR_INVALID,
                    "%s holds the whole repository. Name only the workload's file or folder.",
                    name);
    return copy_into(from, folder, path, is_compiled_here, repo, error);
}

static gboolean take_suite_and_patch(const char *snapshot, Repo *repo, const Config *config,
                                     const char *top, GError **error)
{
    g_autofree char *suite = workload_suite_path(config);
    return paths_make_folder(snapshot, error) &&
           (!suite || take_named(snapshot, "inputs", suite, top, config->suite, repo, error)) &&
           (!config->patch || take_named(snapshot, "", "patch", top, config->patch, repo, error));
}

/* The user's file or folder that `word` names, where neither end has it; else NULL. */
static char *find_untracked(Repo *repo, const CommitId ends[2], const char *word)
{
    CommitId id;
    if (g_str_equal(word, ".git") || repo_entry_id(repo, &ends[0], word, &id) ||
        repo_entry_id(repo, &ends[1], word, &id))
        return NULL;
    g_autofree char *here = g_get_current_dir();
    const char *folders[] = {repo_work_tree(repo), here};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = folders[i] ? g_build_filename(folders[i], word, NULL) : NULL;
        /* An ignored folder is most likely where the user builds. */
        if (path && (g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
                     (g_file_test(path, G_FILE_TEST_IS_DIR) && !repo_is_ignored(repo, word))))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static gboolean take_build_inputs(const char *snapshot, Repo *repo, const Config *config,
                                  const CommitId ends[2], GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **command = config->build; command && *command; command++)
        add_words(builder, *command);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *inputs = g_build_filename(snapshot, "inputs", NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *path = find_untracked(repo, ends, *word);
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR) && !is_compiled(path, NULL) &&
            !repo_is_ignored(repo, *word) && !copy_into(path, inputs, *word, NULL, NULL, error))
            return FALSE;
    }
    return TRUE;
}

gboolean workload_from_work_tree(const char *snapshot, Repo *repo, const Config *config,
                                 const CommitId ends[2], GError **error)
{
    g_autofree char *here = g_get_current_dir();
    const char *top = repo_work_tree(repo) ? repo_work_tree(repo) : here;
    if (!take_suite_and_patch(snapshot, repo, config, top, error) ||
        !take_build_inputs(snapshot, repo, config, ends, error))
        return FALSE;
    g_autofree char *files = g_build_filename(snapshot, "files", NULL);
    for (guint i = 0; i < config->benchmarks->len; i++) {
        const Benchmark *benchmark = config->benchmarks->pdata[i];
        g_auto(GStrv) words = workload_benchmark_words(benchmark);
        for (char **word = words; *word; word++) {
            g_autofree char *path = find_untracked(repo, ends, *word);
            if (path && g_strcmp0(*word, benchmark->output) != 0 &&
                !workload_holds(snapshot, *word) &&
                !copy_into(path, files, *word, is_compiled, NULL, error))
                return FALSE;
        }
    }
    return TRUE;
}

/* A pushed config must not reach the daemon's own files, by a path or through a link. */
static gboolean check_inside(const char *name, const char *root, GError **error)
{
    g_autofree char *path = name ? g_canonicalize_filename(name, root) : NULL;
    return !name || paths_is_inside(path, root) ||
           fail(error, PB_ERROR_NOT_FOUND,
                "%s is not in the repository. Commit it, or mend its name in " CONFIG_FILE ".",
                name);
}

gboolean workload_from_commit(const char *snapshot, Repo *repo, const Config *config,
                              const CommitId *commit, GError **error)
{
    if (!config->suite && !config->patch)
        return paths_make_folder(snapshot, error);
    g_autofree char *root = g_build_filename(snapshot, "checkout", NULL);
    paths_remove(root);
    gboolean ok = paths_make_folder(root, error) && repo_check_out(repo, commit, root, error) &&
                  check_inside(config->suite, root, error) &&
                  check_inside(config->patch, root, error) &&
                  take_suite_and_patch(snapshot, repo, config, root, error);
    paths_remove(root);
    return ok;
}
