/* What the cluster is doing, as last read. */
#include "web/cluster.h"

/* Each reading is two calls on the cluster's controller, which all its users share. */
#define FRESH_SECONDS 3

struct ClusterView {
    ClusterReader *read;
    const Slurm *slurm;
    GMutex lock; /* over the rest */
    GBytes *answer;
    gint64 due; /* when to read again; never, while a reading is under way */
};

/* Takes over `status`, which may be NULL. */
static GBytes *describe(const ClusterView *view, json_object *status, const char *problem)
{
    g_autoptr(json_object) json = status ? status : json_object_new_object();
    json_set_flag(json, "configured", view->slurm != NULL);
    json_set_text(json, "problem", problem);
    json_set_array(json, "nodes");
    json_set_array(json, "jobs");
    const char *text = json_dump(json);
    return g_bytes_new(text, strlen(text));
}

ClusterView *cluster_view_new(const ServerOptions *options)
{
    ClusterView *view = g_new0(ClusterView, 1);
    view->read = options->read_cluster;
    view->slurm = options->slurm;
    g_mutex_init(&view->lock);
    view->answer = describe(view, NULL, view->slurm ? "Slurm has not answered yet." : NULL);
    view->due = view->slurm ? 0 : G_MAXINT64;
    return view;
}

void cluster_view_free(ClusterView *view)
{
    g_mutex_clear(&view->lock);
    g_bytes_unref(view->answer);
    g_free(view);
}

GBytes *cluster_view_get(ClusterView *view)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&view->lock);
    if (g_get_monotonic_time() >= view->due) {
        /* A controller that is down takes seconds to say so. Others get the old answer meanwhile.
         */
        view->due = G_MAXINT64;
        g_mutex_unlock(&view->lock);
        g_autoptr(GError) error = NULL;
        json_object *status = view->read(view->slurm, &error);
        g_mutex_lock(&view->lock);
        g_bytes_unref(view->answer);
        view->answer = describe(view, status, error ? error->message : NULL);
        view->due = g_get_monotonic_time() + FRESH_SECONDS * G_USEC_PER_SEC;
    }
    return g_bytes_ref(view->answer);
}
