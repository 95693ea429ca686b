/* Notices new commits. */
#include "daemon/watcher.h"

#include "daemon/projects.h"
#include "daemon/spool.h"
#include "model/error.h"
#include "repo/refs.h"
#include "store/branches.h"
#include "store/queue.h"

#include <math.h>
#include <sys/inotify.h>
#include <unistd.h>

/* However fast requests come, a project is looked at no more often than this. */
#define MIN_INTERVAL_SECONDS 0.25

typedef struct {
    int watch;     /* on the spool; -1 for none */
    double looked; /* when last, in monotonic seconds */
    double due;    /* when next, unasked */
} Project;

struct Watcher {
    const Operator *settings;
    gboolean remote;
    int inotify;
    GHashTable *projects; /* of Project, by id; the chore's alone */
    GMutex mutex;
    GHashTable *rung; /* the watches with a request, under `mutex` */
    gboolean added;   /* the operator's repositories are all in the database */
    double next_adding;
};

Watcher *watcher_new(const Operator *settings, gboolean remote, GError **error)
{
    int inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (inotify < 0) {
        fail_errno(error, "watch", "the repositories");
        return NULL;
    }
    Watcher *watcher = g_new0(Watcher, 1);
    watcher->settings = settings;
    watcher->remote = remote;
    watcher->inotify = inotify;
    watcher->projects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    watcher->rung = g_hash_table_new(NULL, NULL);
    g_mutex_init(&watcher->mutex);
    return watcher;
}

void watcher_free(Watcher *watcher)
{
    if (!watcher)
        return;
    close(watcher->inotify);
    g_hash_table_unref(watcher->projects);
    g_hash_table_unref(watcher->rung);
    g_mutex_clear(&watcher->mutex);
    g_free(watcher);
}

int watcher_descriptor(const Watcher *watcher)
{
    return watcher->inotify;
}

void watcher_hear(Watcher *watcher)
{
    _Alignas(struct inotify_event) char events[4096];
    ssize_t length = read(watcher->inotify, events, sizeof events);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watcher->mutex);
    for (ssize_t at = 0; at < length;) {
        const struct inotify_event *event = (const struct inotify_event *)(events + at);
        g_hash_table_add(watcher->rung, GINT_TO_POINTER(event->wd));
        at += (ssize_t)(sizeof *event + event->len);
    }
}

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static gboolean is_own(const Watcher *watcher, const char *location)
{
    return watcher->remote != g_path_is_absolute(location);
}

static gboolean take_ring(Watcher *watcher, int watch)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watcher->mutex);
    return g_hash_table_remove(watcher->rung, GINT_TO_POINTER(watch));
}

static gboolean look(Watcher *watcher, Store *store, const char *location, Project *project,
                     GError **error)
{
    g_autoptr(Repo) repo = projects_open(location, error);
    if (!repo)
        return FALSE;
    g_autofree char *spool = spool_path(repo);
    project->watch =
        inotify_add_watch(watcher->inotify, spool, IN_CREATE | IN_ONLYDIR | IN_DONT_FOLLOW);
    spool_clear(spool);
    return repo_fetch(repo, error) && projects_update(store, repo, error);
}

static gboolean attend(Watcher *watcher, Store *store, json_object *row, double *wait,
                       GError **error)
{
    if (!is_own(watcher, json_text(row, "location")))
        return TRUE;
    gint64 id = json_int(row, "id"), checks = json_int(row, "checks");
    Project *project = g_hash_table_lookup(watcher->projects, GSIZE_TO_POINTER(id));
    if (!project) {
        project = g_memdup2(&(Project){.watch = -1, .looked = -INFINITY}, sizeof *project);
        g_hash_table_insert(watcher->projects, GSIZE_TO_POINTER(id), project);
    }
    if (take_ring(watcher, project->watch) || checks > 0)
        project->due = project->looked + MIN_INTERVAL_SECONDS;
    if (project->due <= now()) {
        g_autoptr(GError) cause = NULL;
        look(watcher, store, json_text(row, "location"), project, &cause);
        project->looked = now();
        project->due = project->looked + watcher->settings->poll;
        const char *problem = cause ? cause->message : NULL;
        if (problem && g_strcmp0(problem, json_text(row, "problem")) != 0)
            chore_log("%s", problem);
        gboolean mended = !problem && json_text(row, "problem");
        if ((mended && !store_hasten_jobs(store, error)) ||
            !store_finish_check(store, id, checks, problem, error))
            return FALSE;
    }
    *wait = MIN(*wait, project->due - now());
    return TRUE;
}

/* A URL is cloned here, which may take long or fail for a while. */
static void add_repositories(Watcher *watcher, Store *store)
{
    watcher->added = TRUE;
    for (char **location = watcher->settings->repositories; *location; location++) {
        g_autoptr(GError) error = NULL;
        if (is_own(watcher, *location) && !projects_watch_listed(store, *location, &error)) {
            chore_log("%s", error->message);
            watcher->added = FALSE;
        }
    }
    watcher->next_adding = now() + watcher->settings->poll;
}

gboolean watcher_step(Store *store, GCancellable *stopping, void *data, double *wait,
                      GError **error)
{
    Watcher *watcher = data;
    if (!watcher->added && watcher->next_adding <= now())
        add_repositories(watcher, store);
    if (!watcher->added)
        *wait = watcher->next_adding - now();
    g_autoptr(json_object) rows = store_watched_projects(store, error);
    for (size_t i = 0; i < json_length(rows) && !g_cancellable_is_cancelled(stopping); i++)
        if (!attend(watcher, store, json_at(rows, i), wait, error))
            return FALSE;
    return rows != NULL;
}
