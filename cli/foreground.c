/* Runs a job in the terminal. */
#include "cli/foreground.h"

#include "cli/terminal.h"
#include "daemon/jobs.h"
#include "model/error.h"
#include "store/jobs.h"

#include <glib-unix.h>

/* The job runs on a thread of its own, so that this one is free for signals and the clock. */
typedef struct {
    Store *store;
    Job *job;
    void (*show)(const Job *job, void *data);
    void *data;
    GCancellable *cancellable;
    GMainLoop *loop;
    GMutex screen;
    GError *error;
} Foreground;

static void on_progress(const Job *job, void *data)
{
    Foreground *foreground = data;
    /* `perfbisect reset` or the dashboard may have cancelled it. */
    g_autoptr(Job) stored = store_job(foreground->store, job->id, NULL);
    if (stored && stored->state == JOB_CANCELLED)
        g_cancellable_cancel(foreground->cancellable);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&foreground->screen);
    progress_show(job);
}

static void on_report(const Job *job, void *data)
{
    Foreground *foreground = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&foreground->screen);
    if (foreground->show)
        foreground->show(job, foreground->data);
    fflush(stdout);
}

static gboolean on_tick(gpointer data)
{
    Foreground *foreground = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&foreground->screen);
    progress_tick();
    return G_SOURCE_CONTINUE;
}

static gboolean on_signal(gpointer cancellable)
{
    g_cancellable_cancel(cancellable);
    return G_SOURCE_CONTINUE;
}

static gboolean quit(gpointer loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_REMOVE;
}

static gpointer work(gpointer data)
{
    Foreground *foreground = data;
    jobs_run(foreground->store, foreground->job, NULL, &(Observer){on_progress, on_report, data},
             foreground->cancellable, &foreground->error);
    g_idle_add(quit, foreground->loop);
    return NULL;
}

gboolean foreground_run(Store *store, Job *job, void (*show)(const Job *job, void *data),
                        void *data, GError **error)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    static Foreground foreground;
    foreground = (Foreground){store, job, show, data, cancellable, loop, .error = NULL};
    guint sources[] = {g_unix_signal_add(SIGINT, on_signal, cancellable),
                       g_unix_signal_add(SIGTERM, on_signal, cancellable),
                       g_timeout_add_seconds(1, on_tick, &foreground)};
    GThread *thread = g_thread_new("job", work, &foreground);
    g_main_loop_run(loop);
    g_thread_join(thread);
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        g_source_remove(sources[i]);
    progress_end();

    g_autoptr(GError) cause = foreground.error;
    if (!cause)
        return TRUE;
    if (job->state == JOB_CANCELLED)
        return fail(error, PB_ERROR_INTERRUPTED, "The job was cancelled.");
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}
