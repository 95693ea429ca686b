/* Puts each kind of run to the executor as a task. */
#include "runner/private.h"

static gboolean keep_sample(int side G_GNUC_UNUSED, Sample *sample, void *kept,
                            GError **error G_GNUC_UNUSED)
{
    *(Sample **)kept = sample;
    return TRUE;
}

Sample *runner_run(Runner *runner, const Build *build, const Benchmark *benchmark,
                   const RunOptions *options, GError **error)
{
    Sample *sample = NULL;
    Task task = {
        .pair = {
            {build}, 0, benchmark, options ? *options : (RunOptions){0}, keep_sample, &sample}};
    runner->executor->run(runner, &task, 1, error);
    return sample;
}

Footprint *measure_first_run(Runner *runner, const Build *build, const Benchmark *benchmark,
                             double cut_after, GError **error)
{
    Sample *sample = NULL;
    Task task = {.pair = {{build}, 0, benchmark, {.cut_after = cut_after}, keep_sample, &sample},
                 .watch = TRUE};
    if (!runner->executor->run(runner, &task, 1, error)) {
        g_strfreev(task.files);
        return NULL;
    }
    Footprint footprint = {.sample = sample, .files = task.files, .parallel = task.parallel};
    return g_memdup2(&footprint, sizeof footprint);
}

gboolean runner_run_pairs(Runner *runner, const PairRequest *pairs, guint count, GError **error)
{
    g_autofree Task *tasks = g_new(Task, count);
    for (guint i = 0; i < count; i++) {
        tasks[i] = (Task){.pair = pairs[i], .pin = TRUE};
        tasks[i].used = warm_up_files(runner, &pairs[i].builds[1]->commit, pairs[i].benchmark);
        for (int side = 0; side < 2; side++)
            tasks[i].pin &=
                warm_up_was_serial(runner, &pairs[i].builds[side]->commit, pairs[i].benchmark);
    }
    return runner->executor->run(runner, tasks, count, error);
}

char *runner_capture(Runner *runner, const Build *build, const Benchmark *benchmark,
                     const char *command, GError **error)
{
    Task task = {.pair = {.builds = {build}, .benchmark = benchmark}, .command = command};
    runner->executor->run(runner, &task, 1, error);
    return task.text;
}
