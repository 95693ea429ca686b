/* Ends connections that take too long to send a request. */
#include "web/deadlines.h"

#include <string.h>
#include <sys/socket.h>

struct Deadlines {
    GMutex lock;
    GCond wake;
    GHashTable *times; /* by socket */
    gboolean asleep, stopping;
    GThread *thread;
};

static gboolean end_if_late(gpointer socket, gpointer time, gpointer now)
{
    static const char answer[] = "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n"
                                 "Content-Length: 0\r\n\r\n";
    if (*(gint64 *)time > *(gint64 *)now)
        return FALSE;
    send(GPOINTER_TO_INT(socket), answer, strlen(answer), MSG_DONTWAIT | MSG_NOSIGNAL);
    shutdown(GPOINTER_TO_INT(socket), SHUT_RDWR);
    return TRUE;
}

static gpointer watch(gpointer data)
{
    Deadlines *deadlines = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&deadlines->lock);
    while (!deadlines->stopping) {
        gint64 now = g_get_monotonic_time();
        g_hash_table_foreach_remove(deadlines->times, end_if_late, &now);
        deadlines->asleep = g_hash_table_size(deadlines->times) == 0;
        if (deadlines->asleep)
            g_cond_wait(&deadlines->wake, &deadlines->lock);
        else
            g_cond_wait_until(&deadlines->wake, &deadlines->lock, now + G_USEC_PER_SEC);
    }
    return NULL;
}

Deadlines *deadlines_new(void)
{
    Deadlines *deadlines = g_new0(Deadlines, 1);
    g_mutex_init(&deadlines->lock);
    g_cond_init(&deadlines->wake);
    deadlines->times = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    deadlines->thread = g_thread_new("deadlines", watch, deadlines);
    return deadlines;
}

void deadlines_free(Deadlines *deadlines)
{
    g_mutex_lock(&deadlines->lock);
    deadlines->stopping = TRUE;
    g_cond_signal(&deadlines->wake);
    g_mutex_unlock(&deadlines->lock);
    g_thread_join(deadlines->thread);
    g_mutex_clear(&deadlines->lock);
    g_cond_clear(&deadlines->wake);
    g_hash_table_unref(deadlines->times);
    g_free(deadlines);
}

void deadlines_set(Deadlines *deadlines, int socket, gint64 time)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&deadlines->lock);
    g_hash_table_replace(deadlines->times, GINT_TO_POINTER(socket), g_memdup2(&time, sizeof time));
    if (deadlines->asleep)
        g_cond_signal(&deadlines->wake);
}

void deadlines_clear(Deadlines *deadlines, int socket)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&deadlines->lock);
    g_hash_table_remove(deadlines->times, GINT_TO_POINTER(socket));
}
