/* perfbisect init: writes a commented config for the build system that it finds, and tries it. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/settings.h"
#include "cli/terminal.h"
#include "daemon/projects.h"
#include "model/error.h"
#include "model/paths.h"
#include "model/text.h"
#include "repo/refs.h"
#include "runner/environment.h"
#include "runner/runner.h"
#include "runner/workload.h"

#include <glib/gstdio.h>

#define MAKE "make -j\"$(nproc)\""

/* The first whose file is committed wins, so generators come before what they generate. */
static const struct {
    const char *file, *name, *command;
} build_systems[] = {
    {"meson.build", "Meson", "meson setup --buildtype=release build && meson compile -C build"},
    {"CMakeLists.txt", "CMake",
     "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j\"$(nproc)\""},
    {"configure", "configure", "./configure && " MAKE},
    {"configure.ac", "Autotools", "autoreconf -i && ./configure && " MAKE},
    {"GNUmakefile", "make", MAKE},
    {"Makefile", "make", MAKE},
    {"makefile", "make", MAKE},
    {"Cargo.toml", "Cargo", "cargo build --release"},
    {"go.mod", "Go", "go build -o build/ ./..."},
};

static const char template[] =
    "# How perfbisect builds this repository, and what it measures. Commands run in the root of a\n"
    "# private checkout of each revision.\n"
    "\n"
    "# The build. If it changed along the history, list the alternatives.\n"
    "%s\n"
    "\n"
    "# The branches that the daemon tracks; * and ? are wildcards.\n"
    "branches: [%s]\n"
    "\n"
    "# A folder of which every revision gets the same copy, as $PERFBISECT_SUITE.\n"
    "#suite: bench\n"
    "\n"
    "# The smallest change of interest. The daemon's default is 3%%.\n"
    "#threshold: 3%%\n"
    "\n"
    "# Each is timed as a whole process. Runs of 50 ms to 1 s give the quickest answers.\n"
    "benchmarks:\n"
    "%s"
    "#  parse:\n"
    "#    run: ./program $PERFBISECT_SUITE/large-input.txt\n"
    "#  micro:\n"
    "#    run: ./bench --benchmark_format=json\n"
    "#    format: google-benchmark\n";

/* `text` as a YAML value: as it is where that is safe, else as JSON. */
static char *yaml_value(const char *text, const char *plain_pattern)
{
    if (g_regex_match_simple(plain_pattern, text, G_REGEX_DOLLAR_ENDONLY, 0))
        return g_strdup(text);
    g_autoptr(json_object) string = json_object_new_string(text);
    return g_strdup(json_dump(string));
}

static char *yaml_line(const char *start, const char *command, const char *end)
{
    g_autofree char *value = yaml_value(command, "^[\\w./][^:#\\n]*$");
    return g_strconcat(start, value, end, NULL);
}

static const char *find_build(Repo *repo, const CommitId *head)
{
    for (size_t i = 0; i < G_N_ELEMENTS(build_systems); i++)
        if (repo_entry_id(repo, head, build_systems[i].file, &(CommitId){{0}})) {
            say("Found %s, for %s.\n", build_systems[i].file, build_systems[i].name);
            return build_systems[i].command;
        }
    say("Found no build system. If there is something to build, set \"build\".\n");
    return NULL;
}

static gboolean write_config(Repo *repo, const char *path, const char *build, const char *command,
                             GError **error)
{
    g_autofree char *name = repo_default_branch(repo);
    g_autofree char *branch = yaml_value(name ? name : "main", "^\\w[\\w./-]*$");
    g_autofree char *build_line =
        build ? yaml_line("build: ", build, "") : g_strdup("#build: make");
    g_autofree char *benchmark =
        command ? yaml_line("  main:\n    run: ", command, "\n") : g_strdup("");
    g_autofree char *text = g_strdup_printf(template, build_line, branch, benchmark);
    if (!g_file_set_contents(path, text, -1, error))
        return FALSE;
    say("Wrote %s.\n", path);
    return TRUE;
}

static gboolean try_benchmark(Runner *runner, const Build *build, const Benchmark *benchmark,
                              GError **error)
{
    const Footprint *footprint = runner_warm_up(runner, build, benchmark, 0, error);
    if (!footprint)
        return FALSE;
    const Sample *sample = footprint->sample;
    if (sample->status != SAMPLE_OK)
        return fail(error, PB_ERROR_INVALID,
                    "Benchmark \"%s\" %s. Mend it in " CONFIG_FILE
                    ", and run `perfbisect init` again.\n%s",
                    benchmark->name, sample->failure, sample->log ? sample->log : "");
    if (footprint->files && !*footprint->files)
        return fail(error, PB_ERROR_INVALID,
                    "Benchmark \"%s\" uses nothing from the checkout, so every revision would run "
                    "the same program. Name the one that is built, as in ./program.",
                    benchmark->name);
    g_autofree char *duration = text_duration(sample->seconds);
    say("Benchmark \"%s\" runs, in %s.\n", benchmark->name, duration);
    return TRUE;
}

static gboolean try_in(const RunnerOptions *options, const CommitId *commit, GError **error)
{
    g_autoptr(Runner) runner = runner_open(options, error);
    complain("Trying it in a private checkout...\n");
    g_autoptr(Build) build =
        runner ? runner_build(runner, &(BuildRequest){.commit = *commit, .retry = TRUE}, error)
               : NULL;
    if (!build)
        return FALSE;
    if (!build->ok)
        return fail(error, PB_ERROR_INVALID,
                    "It does not build: %s (log: %s). Mend \"build\" in " CONFIG_FILE
                    ", and run `perfbisect init` again.",
                    build->failure, build->log);
    g_autofree char *duration = text_duration(build->seconds);
    if (options->config->build)
        say("It builds, in %s.\n", duration);
    workload_drop_products(options->snapshot, build);
    for (guint i = 0; i < options->config->benchmarks->len; i++)
        if (!try_benchmark(runner, build, options->config->benchmarks->pdata[i], error))
            return FALSE;
    return TRUE;
}

static gboolean try_config(Repo *repo, const CommitId *head, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize length;
    g_autoptr(Config) config = g_file_get_contents(path, &text, &length, error)
                                   ? config_parse(CONFIG_FILE, text, length, error)
                                   : NULL;
    if (!config)
        return FALSE;
    environment_capture(config);
    g_autofree char *name = g_uuid_string_random();
    g_autofree char *snapshot = workload_folder(name);
    g_autoptr(GCancellable) never = g_cancellable_new();
    gboolean ok =
        workload_from_work_tree(snapshot, repo, config, (CommitId[]){*head, *head}, error) &&
        try_in(&(RunnerOptions){repo, config, snapshot, .cancellable = never}, head, error);
    paths_remove(snapshot);
    if (ok && config->benchmarks->len == 0)
        say("Next: add a benchmark to " CONFIG_FILE ", and run `perfbisect init` to try it.\n");
    else if (ok)
        say("Next: commit " CONFIG_FILE ". Then bisect with `perfbisect run GOOD..BAD`, or track "
            "every commit with\n`perfbisect hook install` and `perfbisect daemon`.\n");
    return ok;
}

static gboolean set_up(Repo *repo, const char *build, const char *command, GError **error)
{
    if (!repo_work_tree(repo))
        return fail(error, PB_ERROR_INVALID,
                    "There is no working tree to write to. Run `perfbisect init` in a clone and "
                    "push the file; here, run `perfbisect hook install`.");
    CommitId head;
    if (!repo_resolve(repo, "HEAD", &head, NULL))
        return fail(error, PB_ERROR_INVALID, "There is no commit yet. Make one, and try again.");
    g_autofree char *path = g_build_filename(repo_work_tree(repo), CONFIG_FILE, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (build || command)
            return fail(error, PB_ERROR_INVALID, "%s exists. Edit it, or remove it first.", path);
        say("Keeping %s.\n", path);
    } else if (!write_config(repo, path, build ? build : find_build(repo, &head), command, error)) {
        return FALSE;
    }
    g_autoptr(Store) store = store_open(error);
    return store && try_config(repo, &head, path, error) && projects_watch(store, repo, error);
}

int command_init(int argc, char **argv, GError **error)
{
    g_autofree char *build = NULL;
    const GOptionEntry options[] = {
        {"build", 0, 0, G_OPTION_ARG_FILENAME, &build, "The build command, in place of a guess",
         "CMD"},
        {0},
    };
    const Syntax syntax = {.usage = "[-- COMMAND...]",
                           .summary =
                               "Writes " CONFIG_FILE " with COMMAND as its benchmark, unless "
                               "it exists, and tries it.",
                           .options = options,
                           .repo = TRUE};
    int own = 0;
    while (own < argc && !g_str_equal(argv[own], "--"))
        own++;
    g_autofree char *command = own + 1 < argc ? settings_join_command(argv + own + 1) : NULL;
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, own, argv, error);
    return arguments && set_up(arguments->repo, build, command, error) ? EXIT_ANSWERED : EXIT_ERROR;
}
