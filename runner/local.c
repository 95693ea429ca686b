/* Runs tasks on this machine. */
#include "runner/private.h"

#include "runner/machine.h"
#include "runner/pages.h"
#include "runner/workload.h"

#include <sched.h>

static gboolean run_side(Runner *runner, Task *task, int side, const int *cpu, GError **error)
{
    const Build *build = task->pair.builds[side];
    Watch *watch = task->watch ? watch_start(build->root) : NULL;
    Sample *sample = measure_run(runner, build, task, cpu, error);
    if (watch) {
        g_auto(GStrv) named = workload_benchmark_words(task->pair.benchmark);
        task->files = watch_finish(watch, (const char *const *)named);
    }
    return sample && task->pair.sink(side, sample, task->pair.data, error);
}

static gboolean run_task(Runner *runner, Task *task, GError **error)
{
    int sides = task->pair.builds[1] ? 2 : 1;
    for (int side = 0; side < sides; side++)
        if (!workload_install(runner->snapshot, task->pair.builds[side], error))
            return FALSE;
    if (task->command)
        return measure_capture(runner, task, error);
    for (int side = 0; side < sides; side++)
        pages_renew(task->pair.builds[side]->root, task->used);
    /* Cores differ, so both runs get the one that the scheduler just found free for us. */
    int cpu = task->pin ? sched_getcpu() : -1;
    for (int turn = 0; turn < sides; turn++)
        if (!run_side(runner, task, task->pair.first ^ turn, cpu >= 0 ? &cpu : NULL, error))
            return FALSE;
    return TRUE;
}

gboolean local_run(Runner *runner, Task *tasks, guint count, GError **error)
{
    int lock = machine_lock(runner->cancellable, error);
    if (lock < 0)
        return FALSE;
    gboolean ok = TRUE;
    for (guint i = 0; ok && i < count; i++)
        ok = run_task(runner, &tasks[i], error);
    close(lock);
    return ok;
}
