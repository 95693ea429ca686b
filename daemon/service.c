/* The daemon's parts, and the loop that passes news between them. */
#include "daemon/service.h"

#include "daemon/notify.h"
#include "daemon/watcher.h"
#include "daemon/worker.h"
#include "model/error.h"
#include "model/paths.h"
#include "runner/slurm/status.h"
#include "store/branches.h"
#include "store/news.h"
#include "store/notifications.h"
#include "store/queue.h"
#include "web/server.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <unistd.h>

#define STOP_SECONDS 5
/* It holds the address of the daemon that has it locked. */
#define LOCK_FILE "daemon.lock"

enum {
    WATCHER,
    FETCHER,
    WORKER,
    NOTIFIER,
    CHORES
};

struct Service {
    int lock, news;
    Store *store;
    Server *server;
    Watcher *watcher, *fetcher;
    Worker *worker;
    char *url;
    Notifier notifier;
    Chore *chores[CHORES];
    GCancellable *stopping;
};

char *service_find(void)
{
    g_autofree char *path = paths_state(LOCK_FILE);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    char *address = NULL;
    if (lockf(fd, F_TEST, 0) != 0)
        g_file_get_contents(path, &address, NULL, NULL);
    close(fd);
    return address;
}

/* A lock of lockf(3) can be tested without taking it, and no child inherits it. */
static gboolean take_lock(Service *service, GError **error)
{
    g_autofree char *path = paths_state(LOCK_FILE);
    service->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (service->lock < 0)
        return fail_errno(error, "open", path);
    if (lockf(service->lock, F_TLOCK, 0) == 0)
        return ftruncate(service->lock, 0) == 0 || fail_errno(error, "write", path);
    g_autofree char *address = service_find();
    return fail(error, PB_ERROR_BUSY,
                "A daemon is running already, at %s. It serves every repository that you add.",
                address && *address ? address : "an address that it has yet to choose");
}

static gboolean start_server(Service *service, const Operator *settings, GError **error)
{
    g_autofree char *token = operator_token(error);
    ServerOptions options = {.listen = settings->listen,
                             .token = token,
                             .public_reads = settings->public_reads,
                             .url = settings->url,
                             .webhook_secret = settings->webhook_secret,
                             .slurm = settings->slurm,
                             .read_cluster = slurm_status};
    if (!token || !(service->server = server_start(&options, error)))
        return FALSE;
    const char *address = server_address(service->server);
    service->url = g_strdup(settings->url ? settings->url : address);
    if (g_str_has_suffix(service->url, "/"))
        service->url[strlen(service->url) - 1] = '\0';
    service->notifier = (Notifier){&settings->notify, service->url};
    return write(service->lock, address, strlen(address)) > 0 ||
           fail_errno(error, "write", LOCK_FILE);
}

static gboolean start_chores(Service *service, GError **error)
{
    const struct {
        const char *name;
        ChoreStep *step;
        void *data;
    } chores[CHORES] = {
        [WATCHER] = {"watcher", watcher_step, service->watcher},
        [FETCHER] = {"fetcher", watcher_step, service->fetcher},
        [WORKER] = {"worker", worker_step, service->worker},
        [NOTIFIER] = {"notifier", notify_step, &service->notifier},
    };
    for (int i = 0; i < CHORES; i++)
        if (!(service->chores[i] = chore_start(chores[i].name, chores[i].step, chores[i].data,
                                               service->stopping, error)))
            return FALSE;
    return TRUE;
}

static gboolean on_signal(gpointer stopping)
{
    g_cancellable_cancel(stopping);
    return G_SOURCE_CONTINUE;
}

Service *service_start(const Operator *settings, GError **error)
{
    g_autoptr(Service) service = g_new0(Service, 1);
    service->lock = service->news = -1;
    service->stopping = g_cancellable_new();
    service->worker = worker_new(settings);
    curl_global_init(CURL_GLOBAL_DEFAULT);
    signal(SIGPIPE, SIG_IGN);
    g_unix_signal_add(SIGTERM, on_signal, service->stopping);
    g_unix_signal_add(SIGINT, on_signal, service->stopping);
    gboolean ok = (service->store = store_open(error)) && take_lock(service, error) &&
                  (service->news = store_listen(error)) >= 0 &&
                  store_hasten_notifications(service->store, error) &&
                  store_hasten_jobs(service->store, error) &&
                  (service->watcher = watcher_new(settings, FALSE, error)) &&
                  (service->fetcher = watcher_new(settings, TRUE, error)) &&
                  start_server(service, settings, error) &&
                  store_unwatch_listed(service->store, error) && start_chores(service, error);
    return ok ? g_steal_pointer(&service) : NULL;
}

const char *service_address(const Service *service)
{
    return server_address(service->server);
}

char *service_sign_in_link(const Service *service)
{
    return server_sign_in_link(service->server);
}

static gboolean on_news(int fd, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
    Service *service = data;
    store_drain(fd);
    worker_supervise(service->worker, service->store);
    for (int i = 0; i < CHORES; i++)
        chore_poke(service->chores[i]);
    return G_SOURCE_CONTINUE;
}

static gboolean on_hook(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
    Service *service = data;
    watcher_hear(service->watcher);
    chore_poke(service->chores[WATCHER]);
    return G_SOURCE_CONTINUE;
}

void service_run(Service *service)
{
    guint news = g_unix_fd_add(service->news, G_IO_IN, on_news, service);
    guint hooks = g_unix_fd_add(watcher_descriptor(service->watcher), G_IO_IN, on_hook, service);
    while (!g_cancellable_is_cancelled(service->stopping))
        g_main_context_iteration(NULL, TRUE);
    g_source_remove(news);
    g_source_remove(hooks);
}

void service_stop(Service *service)
{
    g_cancellable_cancel(service->stopping);
    worker_supervise(service->worker, NULL);
    g_clear_pointer(&service->server, server_stop);
    gint64 deadline = g_get_monotonic_time() + STOP_SECONDS * G_USEC_PER_SEC;
    for (int i = CHORES; i-- > 0;)
        if (!chore_finish(service->chores[i], deadline))
            _exit(EXIT_SUCCESS);
    while (g_source_remove_by_user_data(service->stopping))
        continue;
    g_object_unref(service->stopping);
    worker_free(service->worker);
    watcher_free(service->watcher);
    watcher_free(service->fetcher);
    store_close(service->store);
    g_free(service->url);
    if (service->news >= 0)
        close(service->news);
    if (service->lock >= 0)
        close(service->lock);
    g_free(service);
}
