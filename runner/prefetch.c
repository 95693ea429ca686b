/* Builds in the background, each on a thread of its own. */
#include "runner/private.h"

typedef struct {
    Runner *runner;
    BuildRequest request; /* owns its env */
    GCancellable *cancellable;
    GThread *thread;
} Prefetch;

static gpointer build_ahead(gpointer data)
{
    Prefetch *prefetch = data;
    /* Whoever needs the build will meet the same error, and report it. */
    build_free(builder_get(prefetch->runner, &prefetch->request, prefetch->cancellable, NULL));
    return NULL;
}

void runner_prefetch(Runner *runner, const BuildRequest *request)
{
    Prefetch *prefetch = g_new(Prefetch, 1);
    *prefetch = (Prefetch){runner, *request, g_cancellable_new(), NULL};
    prefetch->request.env = (const char *const *)g_strdupv((char **)request->env);
    prefetch->thread = g_thread_new("build", build_ahead, prefetch);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->mutex);
    g_ptr_array_add(runner->prefetches, prefetch);
}

void runner_stop_prefetching(Runner *runner)
{
    gsize count;
    g_mutex_lock(&runner->mutex);
    g_autofree Prefetch **prefetches = (Prefetch **)g_ptr_array_steal(runner->prefetches, &count);
    g_mutex_unlock(&runner->mutex);
    for (gsize i = 0; i < count; i++)
        g_cancellable_cancel(prefetches[i]->cancellable);
    for (gsize i = 0; i < count; i++) {
        g_thread_join(prefetches[i]->thread);
        g_object_unref(prefetches[i]->cancellable);
        g_strfreev((char **)prefetches[i]->request.env);
        g_free(prefetches[i]);
    }
}
