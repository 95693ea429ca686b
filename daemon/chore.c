/* A thread of the daemon that sleeps until it has something to do. */
#include "daemon/chore.h"

#include "model/text.h"

#include <math.h>
#include <stdio.h>

/* After a failure, such as a full disk. */
#define RETRY_SECONDS 30
#define MAX_BACKOFF_SECONDS 3600
#define MAX_LOG_BYTES 2000

struct Chore {
    ChoreStep *step;
    void *data;
    Store *store;
    GCancellable *stopping;
    GThread *thread;
    GMutex mutex;
    GCond changed;
    gboolean poked, ended;
};

static void sleep_for(Chore *chore, double seconds)
{
    gint64 until = isfinite(seconds) ? g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC)
                                     : G_MAXINT64;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&chore->mutex);
    while (!chore->poked && g_cond_wait_until(&chore->changed, &chore->mutex, until))
        continue;
    chore->poked = FALSE;
}

static void set_flag(Chore *chore, gboolean *flag)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&chore->mutex);
    *flag = TRUE;
    g_cond_broadcast(&chore->changed);
}

static gpointer run(gpointer data)
{
    Chore *chore = data;
    g_autofree char *last_failure = NULL;
    while (!g_cancellable_is_cancelled(chore->stopping)) {
        g_autoptr(GError) error = NULL;
        double wait = INFINITY;
        if (!chore->step(chore->store, chore->stopping, chore->data, &wait, &error))
            wait = MIN(wait, RETRY_SECONDS);
        if (error && g_strcmp0(last_failure, error->message) != 0)
            chore_log("%s", error->message);
        g_free(last_failure);
        last_failure = error ? g_strdup(error->message) : NULL;
        if (wait > 0)
            sleep_for(chore, wait);
    }
    set_flag(chore, &chore->ended);
    return NULL;
}

Chore *chore_start(const char *name, ChoreStep *step, void *data, GCancellable *stopping,
                   GError **error)
{
    Store *store = store_open(error);
    if (!store)
        return NULL;
    Chore *chore = g_memdup2(
        &(Chore){.step = step, .data = data, .store = store, .stopping = stopping}, sizeof *chore);
    g_mutex_init(&chore->mutex);
    g_cond_init(&chore->changed);
    chore->thread = g_thread_new(name, run, chore);
    return chore;
}

void chore_poke(Chore *chore)
{
    set_flag(chore, &chore->poked);
}

gboolean chore_finish(Chore *chore, gint64 deadline)
{
    if (!chore)
        return TRUE;
    chore_poke(chore);
    g_mutex_lock(&chore->mutex);
    while (!chore->ended && g_cond_wait_until(&chore->changed, &chore->mutex, deadline))
        continue;
    gboolean ended = chore->ended;
    g_mutex_unlock(&chore->mutex);
    if (!ended)
        return FALSE;
    g_thread_join(chore->thread);
    g_mutex_clear(&chore->mutex);
    g_cond_clear(&chore->changed);
    store_close(chore->store);
    g_free(chore);
    return TRUE;
}

int chore_backoff(gint64 failures)
{
    return MIN(1 << MIN(failures, 20), MAX_BACKOFF_SECONDS);
}

void chore_log(const char *format, ...)
{
    char line[MAX_LOG_BYTES];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* Messages quote what pushers wrote, which must not pass for a line of ours. */
    g_autofree char *printable = g_strdelimit(text_printable(line), "\n", ' ');
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%F %T");
    fprintf(stderr, "%s %s\n", time, printable);
}
