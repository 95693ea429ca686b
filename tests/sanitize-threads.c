/* Shows GLib's locks and queues to ThreadSanitizer, which cannot see into their futexes.
 * scripts/sanitize has the linker wrap each function that is defined here. */
#include <glib.h>

void __tsan_acquire(void *address);
void __tsan_release(void *address);

#define WRAP(result, name, ...)                                                                    \
    result __real_##name(__VA_ARGS__);                                                             \
    result __wrap_##name(__VA_ARGS__)

#define WRAP_LOCK(prefix)                                                                          \
    WRAP(void, prefix##_lock, void *lock)                                                          \
    {                                                                                              \
        __real_##prefix##_lock(lock);                                                              \
        __tsan_acquire(lock);                                                                      \
    }                                                                                              \
    WRAP(void, prefix##_unlock, void *lock)                                                        \
    {                                                                                              \
        __tsan_release(lock);                                                                      \
        __real_##prefix##_unlock(lock);                                                            \
    }

WRAP_LOCK(g_mutex)
WRAP_LOCK(g_rec_mutex)

WRAP(void, g_cond_wait, GCond *cond, GMutex *lock)
{
    __tsan_release(lock);
    __real_g_cond_wait(cond, lock);
    __tsan_acquire(lock);
}

WRAP(gboolean, g_cond_wait_until, GCond *cond, GMutex *lock, gint64 end)
{
    __tsan_release(lock);
    gboolean signalled = __real_g_cond_wait_until(cond, lock, end);
    __tsan_acquire(lock);
    return signalled;
}

WRAP(void, g_async_queue_push, GAsyncQueue *queue, gpointer item)
{
    __tsan_release(queue);
    __real_g_async_queue_push(queue, item);
}

WRAP(void, g_async_queue_push_front, GAsyncQueue *queue, gpointer item)
{
    __tsan_release(queue);
    __real_g_async_queue_push_front(queue, item);
}

static gpointer taken_from(void *source, gpointer item)
{
    __tsan_acquire(source);
    return item;
}

WRAP(gpointer, g_async_queue_pop, GAsyncQueue *queue)
{
    return taken_from(queue, __real_g_async_queue_pop(queue));
}

WRAP(gpointer, g_async_queue_try_pop, GAsyncQueue *queue)
{
    return taken_from(queue, __real_g_async_queue_try_pop(queue));
}

WRAP(gpointer, g_async_queue_timeout_pop, GAsyncQueue *queue, guint64 timeout)
{
    return taken_from(queue, __real_g_async_queue_timeout_pop(queue, timeout));
}
