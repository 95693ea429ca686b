/* Runs a benchmark, and turns what happened into a sample. */
#include "runner/private.h"

#include "model/error.h"
#include "model/formats/formats.h"
#include "model/paths.h"
#include "runner/environment.h"
#include "runner/events.h"
#include "runner/explain/simulation.h"
#include "runner/workload.h"

#include <glib/gstdio.h>

#define LOG_BYTES (8 << 10)
/* Of output that nothing reads, so much is kept to tell whether it changed. */
#define HASHED_BYTES (1 << 20)

/* The counters of one run, as parallel lists. */
typedef struct {
    GPtrArray *names, *codes;
} Events;

static void events_clear(Events *events)
{
    g_ptr_array_unref(events->names);
    g_ptr_array_unref(events->codes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Events, events_clear)

static void add_events(Events *events, const char *const *names)
{
    for (; names && *names && events->names->len < COUNTERS_MAX; names++) {
        char *code = g_ptr_array_find_with_equal_func(events->names, *names, g_str_equal, NULL)
                         ? NULL
                         : events_encode(*names);
        if (code) {
            g_ptr_array_add(events->names, (gpointer)*names);
            g_ptr_array_add(events->codes, code);
        }
    }
}

static gboolean prints_figures(const Benchmark *benchmark)
{
    return benchmark->format || benchmark->pattern;
}

/* The metric comes first, so that it is the last to go without a hardware counter. */
static Events events_for(const Runner *runner, const Benchmark *benchmark,
                         const RunOptions *options)
{
    Events events = {g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free)};
    if (!benchmark->pattern && !benchmark_is_timed(benchmark))
        add_events(&events, (const char *[]){benchmark->metric, NULL});
    add_events(&events, events_usual);
    add_events(&events, (const char *const *)runner->config->events);
    add_events(&events, options->events);
    return events;
}

static void add_figure(Sample *sample, const char *metric, const char *unit, double value)
{
    if (!figures_find(sample->figures, "", metric))
        figures_add(sample->figures,
                    &(Figure){.metric = (char *)metric, .unit = (char *)unit, .value = value});
}

static void add_process_figures(Sample *sample, const Outcome *outcome, const Events *events)
{
    add_figure(sample, "time", "s", outcome->wall_seconds);
    add_figure(sample, "cpu-time", "s", outcome->user_seconds + outcome->system_seconds);
    add_figure(sample, "user-time", "s", outcome->user_seconds);
    add_figure(sample, "system-time", "s", outcome->system_seconds);
    add_figure(sample, "max-rss", "B", outcome->peak_bytes);
    add_figure(sample, "page-faults", "", outcome->page_faults);
    add_figure(sample, "context-switches", "", outcome->context_switches);
    if (outcome->alone)
        add_figure(sample, "queued-time", "s", outcome->queued_seconds);
    for (guint i = 0; i < events->names->len; i++) {
        gboolean nanoseconds = g_str_has_suffix(events->names->pdata[i], "-clock");
        if (outcome->counted[i])
            add_figure(sample, events->names->pdata[i], nanoseconds ? "s" : "",
                       outcome->counts[i] / (nanoseconds ? 1e9 : 1));
    }
}

/* Confined, the file must lie in the checkout: a link could lead to our secrets. */
static char *output_path(const Runner *runner, const Build *build, const Benchmark *benchmark)
{
    g_autofree char *path =
        benchmark->output ? g_canonicalize_filename(benchmark->output, build->root) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        (runner->sandbox && !paths_is_inside(path, build->root)))
        return NULL;
    return g_steal_pointer(&path);
}

static gboolean read_printed(const Runner *runner, const Build *build, const Benchmark *benchmark,
                             const Process *process, GArray *figures, GError **error)
{
    if (benchmark->output) {
        g_autofree char *path = output_path(runner, build, benchmark);
        if (!path)
            return fail(error, PB_ERROR_INVALID, "It did not write %s.", benchmark->output);
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
        const char *text = file ? g_mapped_file_get_contents(file) : NULL;
        return file && formats_read(benchmark, text ? text : "", g_mapped_file_get_length(file),
                                    figures, error);
    }
    if (process->truncated)
        return fail(error, PB_ERROR_LIMIT, "Its output is over the limit of %d MiB.",
                    FORMATS_MAX_BYTES >> 20);
    const GString *text = formats_uses_stderr(benchmark->format) ? process->err : process->out;
    return formats_read(benchmark, text->str, text->len, figures, error);
}

static Process *launch_for(Runner *runner, const Build *build, const Benchmark *benchmark,
                           Launch launch, const char *scratch, GError **error)
{
    g_auto(GStrv) env =
        environment_merge(runner_environment(runner, build), (const char *const *)benchmark->env);
    launch.env = env;
    launch.cancellable = runner->cancellable;
    return runner_launch(runner, build, launch, (const char *[]){scratch, NULL}, error);
}

/* The sample of a process that failed, or NULL with `error` where the disk is to blame. */
static Sample *failed_sample(const Process *process, const Build *build, const char *failure,
                             GError **error)
{
    if (!process_check_disk(process, build->root, error))
        return NULL;
    Sample *sample = sample_new();
    sample->status = process->outcome.timed_out ? SAMPLE_TIMED_OUT : SAMPLE_FAILED;
    sample->seconds = process->outcome.wall_seconds;
    sample->failure = g_strdup(failure);
    sample->log = process_log(process, LOG_BYTES);
    return sample;
}

/* Gets the checkout ready for a run. Sets `*failed` where the set-up command fails. */
static gboolean set_up(Runner *runner, const Build *build, const Benchmark *benchmark,
                       Sample **failed, GError **error)
{
    /* A run that writes nothing must not pass for the one before it. */
    g_autofree char *stale = output_path(runner, build, benchmark);
    if (stale)
        g_unlink(stale);
    if (!benchmark->setup)
        return TRUE;
    Launch launch = {
        .command = benchmark->setup, .limit = runner->config->timeout, .keep = LOG_BYTES};
    g_autoptr(Process) process = launch_for(runner, build, benchmark, launch, NULL, error);
    g_autofree char *failure = process ? process_failure(process) : NULL;
    if (!failure)
        return process != NULL;
    g_autofree char *whole = g_strconcat("has a set-up step that ", failure, NULL);
    *failed = failed_sample(process, build, whole, error);
    return FALSE;
}

/* The supervisor opens the input, with no shell to expand the suite's name. */
static char *input_path(const Runner *runner, const Benchmark *benchmark)
{
    g_autofree char *suite = workload_suite_path(runner->config);
    if (!benchmark->input || !suite)
        return g_strdup(benchmark->input);
    GString *path = g_string_new(benchmark->input);
    g_string_replace(path, "$PERFBISECT_SUITE", suite, 0);
    return g_string_free(path, FALSE);
}

Sample *measure_run(Runner *runner, const Build *build, Task *task, const int *cpu, GError **error)
{
    const Benchmark *benchmark = task->pair.benchmark;
    g_autoptr(Sample) sample = NULL;
    if (!set_up(runner, build, benchmark, &sample, error))
        return g_steal_pointer(&sample);

    RunOptions own = task->pair.options;
    const RunOptions *options = &own;
    g_autoptr(Simulation) simulation = NULL;
    if (simulation_is_wanted(benchmark) && !own.tool &&
        !(simulation = simulation_begin(&own, error)))
        return NULL;
    gboolean may_cut = options->cut_after > 0 && options->cut_after < runner->config->timeout;
    g_auto(Events) events = events_for(runner, benchmark, options);
    g_autofree char *input = input_path(runner, benchmark);
    Launch launch = {.command = benchmark->run,
                     .tool = options->tool,
                     .input = input,
                     .limit = may_cut ? options->cut_after : runner->config->timeout,
                     .keep = prints_figures(benchmark) ? FORMATS_MAX_BYTES : HASHED_BYTES,
                     .events = events.codes,
                     .cpu = cpu,
                     .look_for_parallel = task->watch};
    g_autoptr(Process) process =
        launch_for(runner, build, benchmark, launch, options->scratch, error);
    if (!process)
        return NULL;
    task->parallel = process->outcome.parallel;

    sample = sample_new();
    sample->seconds = process->outcome.wall_seconds;
    if (may_cut && process->outcome.timed_out) {
        sample->status = SAMPLE_CUT;
        sample->failure = g_strdup("was cut short");
        return g_steal_pointer(&sample);
    }
    g_autofree char *failure = process_failure(process);
    g_autoptr(GError) unread = NULL;
    if (!failure && prints_figures(benchmark) &&
        !read_printed(runner, build, benchmark, process, sample->figures, &unread))
        failure = g_strdup_printf("gave no usable figure (%s)", unread->message);
    if (failure)
        return failed_sample(process, build, failure, error);

    add_process_figures(sample, &process->outcome, &events);
    if (simulation)
        simulation_finish(simulation, sample);
    sample->output_hash =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)process->out->str, process->out->len);
    return g_steal_pointer(&sample);
}

gboolean measure_capture(Runner *runner, Task *task, GError **error)
{
    const Build *build = task->pair.builds[0];
    g_autofree char *input = input_path(runner, task->pair.benchmark);
    Launch launch = {.command = task->command,
                     .input = input,
                     .limit = runner->config->timeout,
                     .keep = FORMATS_MAX_BYTES};
    g_autoptr(Process) process =
        launch_for(runner, build, task->pair.benchmark, launch, NULL, error);
    if (!process)
        return FALSE;
    g_autofree char *failure = process_failure(process);
    if (failure || process->truncated)
        return fail(error, PB_ERROR_INVALID, "`%s` %s.", task->command,
                    failure ? failure : "printed more than the limit");
    task->text = g_utf8_make_valid(process->out->str, (gssize)process->out->len);
    return TRUE;
}
