/* The options that say what to build and measure. */
#include "cli/settings.h"

#include "model/error.h"
#include "model/text.h"
#include "runner/environment.h"

struct Settings {
    GStrv build, benchmarks, env, events;
    char *suite, *patch, *threshold, *budget, *timeout, *build_timeout;
    Benchmark benchmark; /* what is set here goes for every benchmark */
};

#define OPTION(name, type, member, value, help)                                                    \
    {                                                                                              \
        name, G_OPTION_ARG_##type, offsetof(Settings, member), value, help                         \
    }

/* Read as file names, so that the bytes arrive unchanged in any locale. */
static const struct {
    const char *name;
    GOptionArg type;
    size_t offset;
    const char *value, *help;
} options[] = {
    OPTION("build", FILENAME_ARRAY, build, "CMD", "Build with this; repeat it for alternatives"),
    OPTION("suite", FILENAME, suite, "PATH", "Give every revision your copy of this workload"),
    OPTION("benchmark", FILENAME_ARRAY, benchmarks, "NAME", "Measure only this one; repeatable"),
    OPTION("metric", FILENAME, benchmark.metric, "NAME",
           "time, cpu-time, max-rss, page-faults, or a counter"),
    OPTION("threshold", FILENAME, threshold, "PERCENT", "The smallest change of interest"),
    OPTION("budget", FILENAME, budget, "DURATION", "Measuring time before giving up"),
    OPTION("timeout", FILENAME, timeout, "DURATION", "The limit for one run (10m)"),
    OPTION("build-timeout", FILENAME, build_timeout, "DURATION", "The limit for one build (2h)"),
    OPTION("format", FILENAME, benchmark.format, "NAME", "Read the figures that it prints"),
    OPTION("pattern", FILENAME, benchmark.pattern, "REGEX", "Read the number in the first group"),
    OPTION("output", FILENAME, benchmark.output, "FILE", "Read them from this file instead"),
    OPTION("unit", FILENAME, benchmark.unit, "UNIT", "The unit of a printed figure"),
    OPTION("better", FILENAME, benchmark.better, "higher|lower", "Which way a figure improves"),
    OPTION("setup", FILENAME, benchmark.setup, "CMD", "Run this before each run, untimed"),
    OPTION("stdin", FILENAME, benchmark.input, "FILE", "The benchmark's standard input"),
    OPTION("env", FILENAME_ARRAY, env, "NAME[=VALUE]", "Set a variable, or pass yours on"),
    OPTION("event", FILENAME_ARRAY, events, "NAME", "Record this counter too; repeatable"),
    OPTION("patch", FILENAME, patch, "FILE", "Apply this to every revision"),
};

Settings *settings_new(void)
{
    return g_new0(Settings, 1);
}

void settings_free(Settings *settings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        gpointer value = G_STRUCT_MEMBER(gpointer, settings, options[i].offset);
        if (options[i].type == G_OPTION_ARG_FILENAME_ARRAY)
            g_strfreev(value);
        else
            g_free(value);
    }
    g_free(settings);
}

void settings_add_options(Settings *settings, GOptionContext *context)
{
    GOptionEntry entries[G_N_ELEMENTS(options) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        entries[i] = (GOptionEntry){.long_name = options[i].name,
                                    .arg = options[i].type,
                                    .arg_data = G_STRUCT_MEMBER_P(settings, options[i].offset),
                                    .description = options[i].help,
                                    .arg_description = options[i].value};
    g_option_context_add_main_entries(context, entries, NULL);
}

/* From the working tree or, where there is none, from HEAD. */
static Config *load_config(Repo *repo, GError **error)
{
    g_autoptr(GBytes) text = NULL;
    CommitId head;
    if (repo_work_tree(repo)) {
        g_autofree char *path = g_build_filename(repo_work_tree(repo), CONFIG_FILE, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return config_new();
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
        if (!file)
            return NULL;
        text = g_mapped_file_get_bytes(file);
    } else if (repo_resolve(repo, "HEAD", &head, NULL)) {
        text = repo_read_file(repo, &head, CONFIG_FILE, NULL);
    }
    if (!text || g_bytes_get_size(text) == 0)
        return config_new();
    return config_parse(CONFIG_FILE, g_bytes_get_data(text, NULL), g_bytes_get_size(text), error);
}

static void override(char **member, const char *value)
{
    if (value) {
        g_free(*member);
        *member = g_strdup(value);
    }
}

static void override_list(GStrv *member, GStrv value)
{
    if (value) {
        g_strfreev(*member);
        *member = g_strdupv(value);
    }
}

/* A path as the user typed it, from the repository's root if it lies inside. */
static void override_path(char **member, const char *value, Repo *repo)
{
    if (!value)
        return;
    g_autofree char *here = g_file_read_link("/proc/self/cwd", NULL);
    g_autofree char *path = g_canonicalize_filename(value, here);
    g_autofree char *top = g_strconcat(repo_work_tree(repo), "/", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        override(member, value);
    else
        override(member, top && g_str_has_prefix(path, top) ? path + strlen(top) : path);
}

static gboolean override_duration(double *member, const char *name, const char *value,
                                  GError **error)
{
    if (!value || text_parse_duration(value, member, error))
        return TRUE;
    g_prefix_error(error, "--%s: ", name);
    return FALSE;
}

char *settings_join_command(char **words)
{
    if (!words[1] && !g_file_test(words[0], G_FILE_TEST_IS_REGULAR))
        return g_strdup(words[0]);
    GString *text = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        gboolean plain = g_regex_match_simple("\\A[\\w./=:,+@%-]+\\z", *word, G_REGEX_RAW, 0);
        g_autofree char *quoted = plain ? g_strdup(*word) : g_shell_quote(*word);
        g_string_append_printf(text, word == words ? "%s" : " %s", quoted);
    }
    g_string_replace(text, "$PERFBISECT_SUITE", "'\"$PERFBISECT_SUITE\"'", 0);
    return g_string_free(text, FALSE);
}

/* A command takes the place of the file's benchmarks. --benchmark then gives its name or, where it
 * reports on several, picks one. */
static void use_command(const Settings *settings, Config *config, char **command)
{
    g_autofree char *run = settings_join_command(command);
    g_autofree char *program = g_strndup(command[0], strcspn(command[0], " "));
    g_autofree char *name = g_path_get_basename(program);
    const char *given = settings->benchmarks ? settings->benchmarks[0] : NULL;
    g_ptr_array_set_size(config->benchmarks, 0);
    Benchmark *benchmark =
        config_add_benchmark(config, given && !settings->benchmark.format ? given : name);
    benchmark->run = g_steal_pointer(&run);
}

static gboolean apply_to_benchmark(const Benchmark *given, Benchmark *benchmark, GError **error)
{
    if (given->format || given->pattern) {
        g_clear_pointer(&benchmark->format, g_free);
        g_clear_pointer(&benchmark->pattern, g_free);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (options[i].offset >= offsetof(Settings, benchmark)) {
            size_t offset = options[i].offset - offsetof(Settings, benchmark);
            override(G_STRUCT_MEMBER_P(benchmark, offset), G_STRUCT_MEMBER(char *, given, offset));
        }
    return benchmark_check(benchmark, error);
}

static gboolean choose_benchmarks(const Settings *settings, Config *config, char **command,
                                  GError **error)
{
    if (command)
        use_command(settings, config, command);
    if (config->benchmarks->len == 0)
        return fail(error, PB_ERROR_INVALID,
                    "There is nothing to measure. Give the benchmark's command after --, or list "
                    "benchmarks in " CONFIG_FILE " (`perfbisect init` writes one).");
    for (guint i = 0; i < config->benchmarks->len; i++)
        if (!apply_to_benchmark(&settings->benchmark, config->benchmarks->pdata[i], error))
            return FALSE;
    return !settings->benchmarks ||
           config_select(config, (const char *const *)settings->benchmarks, error);
}

Config *settings_apply(const Settings *settings, Repo *repo, char **command, GError **error)
{
    g_autoptr(Config) config = load_config(repo, error);
    if (!config || !choose_benchmarks(settings, config, command, error) ||
        !override_duration(&config->budget, "budget", settings->budget, error) ||
        !override_duration(&config->timeout, "timeout", settings->timeout, error) ||
        !override_duration(&config->build_timeout, "build-timeout", settings->build_timeout,
                           error) ||
        (settings->threshold &&
         !text_parse_percent(settings->threshold, &config->threshold, error)))
        return NULL;
    override_list(&config->build, settings->build);
    override_list(&config->events, settings->events);
    override_path(&config->suite, settings->suite, repo);
    override_path(&config->patch, settings->patch, repo);
    for (char **variable = settings->env; variable && *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        const char *value = !parts[0] || !*parts[0] ? NULL
                            : parts[1]              ? parts[1]
                                                    : g_getenv(parts[0]);
        if (!value) {
            g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                        "--env: \"%s\" is not set here. Write NAME=VALUE.", *variable);
            return NULL;
        }
        config->env = g_environ_setenv(config->env, parts[0], value, TRUE);
    }
    environment_capture(config);
    return g_steal_pointer(&config);
}
