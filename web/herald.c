/* Wakes any number of threads when the database has news. */
#include "web/herald.h"

#include "store/news.h"

#include <gio/gio.h>
#include <unistd.h>

struct Herald {
    int listener;
    GCancellable *stopped;
    GThread *thread;
    GMutex lock;
    GCond announced;
    guint64 count;
};

static gpointer listen_for_news(gpointer data)
{
    Herald *herald = data;
    GPollFD fds[2] = {{.fd = herald->listener, .events = G_IO_IN}};
    g_cancellable_make_pollfd(herald->stopped, &fds[1]);
    for (gboolean last = FALSE; !last;) {
        g_poll(fds, G_N_ELEMENTS(fds), -1);
        store_drain(herald->listener);
        last = g_cancellable_is_cancelled(herald->stopped);
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&herald->lock);
        herald->count++;
        g_cond_broadcast(&herald->announced);
    }
    g_cancellable_release_fd(herald->stopped);
    return NULL;
}

Herald *herald_new(GError **error)
{
    int listener = store_listen(error);
    if (listener < 0)
        return NULL;
    Herald *herald = g_new0(Herald, 1);
    herald->listener = listener;
    herald->stopped = g_cancellable_new();
    herald->count = 1; /* so that a first wait ends at once */
    g_mutex_init(&herald->lock);
    g_cond_init(&herald->announced);
    herald->thread = g_thread_new("herald", listen_for_news, herald);
    return herald;
}

void herald_stop(Herald *herald)
{
    g_cancellable_cancel(herald->stopped);
}

void herald_free(Herald *herald)
{
    herald_stop(herald);
    g_thread_join(herald->thread);
    close(herald->listener);
    g_object_unref(herald->stopped);
    g_mutex_clear(&herald->lock);
    g_cond_clear(&herald->announced);
    g_free(herald);
}

gboolean herald_wait(Herald *herald, guint64 *heard, int seconds)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&herald->lock);
    if (*heard == herald->count && !g_cancellable_is_cancelled(herald->stopped))
        g_cond_wait_until(&herald->announced, &herald->lock,
                          g_get_monotonic_time() + (gint64)seconds * G_USEC_PER_SEC);
    *heard = herald->count;
    return !g_cancellable_is_cancelled(herald->stopped);
}
