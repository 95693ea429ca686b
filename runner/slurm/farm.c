/* The Slurm executor. */
#include "runner/slurm/farm.h"

#include "model/error.h"
#include "model/paths.h"
#include "model/text.h"
#include "runner/cache.h"
#include "runner/copy.h"
#include "runner/machine.h"
#include "runner/slurm/cluster.h"
#include "runner/slurm/records.h"

#define POLL_MICROSECONDS 50000

struct Farm {
    Cluster cluster;
    gboolean has_run;
    GAsyncQueue *places; /* a token for each build that may be at the cluster at once */
    /* A thread for each node that we hold or wait for. They take Errands from `waiting`. */
    GPtrArray *holders;
    GCancellable *release;
    GAsyncQueue *waiting, *done;
};

typedef struct {
    Task *task; /* NULL where a holder reports that it could get no node */
    json_object *request, *result;
    GError *error;
    int tries;
} Errand;

static void errand_free(gpointer data)
{
    Errand *errand = data;
    json_object_put(errand->request);
    json_object_put(errand->result);
    g_clear_error(&errand->error);
    g_free(errand);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Errand, errand_free)

static json_object *submit(Farm *farm, json_object *request, GCancellable *cancellable,
                           GError **error)
{
    GError *cause = NULL;
    json_object *result;
    for (int tries = 0;
         !(result = cluster_send(&farm->cluster, request, NULL, cancellable, &cause));)
        if (!cluster_retry(&tries, cancellable, &cause)) {
            g_propagate_error(error, cause);
            break;
        }
    return result;
}

/* Learns the nodes' kind. The hardware that a partition first gave is remembered, so that series
 * stay on it for as long as the partition has such a node. */
static gboolean probe(Farm *farm, GError **error)
{
    Cluster *cluster = &farm->cluster;
    const Slurm *slurm = cluster->slurm;
    g_autofree char *choice =
        g_strjoin("\n", slurm->partition ? slurm->partition : "", slurm->constraint, NULL);
    g_autofree char *hash = text_hash(choice);
    g_autofree char *name = g_strconcat("slurm/hardware-", hash, NULL);
    g_autofree char *path = paths_cache(name);
    g_file_get_contents(path, &cluster->hardware, NULL, NULL);

    g_autoptr(json_object) request = cluster_request(cluster, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_object) result = submit(farm, request, cluster->runner->cancellable, &cause);
    if (!result && cluster->excluded->len && cause->code != PB_ERROR_INTERRUPTED) {
        g_string_truncate(cluster->excluded, 0);
        json_object_object_del(request, "hardware");
        g_clear_error(&cause);
        result = submit(farm, request, cluster->runner->cancellable, &cause);
    }
    if (!result) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    g_free(cluster->hardware);
    cluster->hardware = g_strdup(json_text(result, "hardware"));
    cluster->toolchain = g_strdup(json_text(result, "toolchain"));
    return paths_write(path, cluster->hardware, -1, error);
}

Farm *farm_open(Runner *runner, const Slurm *slurm, GError **error)
{
    g_autofree char *id = text_hash(runner->snapshot);
    g_autofree char *shared = paths_cache("slurm");
    Farm *farm = g_new0(Farm, 1);
    farm->cluster = (Cluster){.runner = runner,
                              .slurm = slurm,
                              .name = g_strconcat(SLURM_JOB_PREFIX, id, NULL),
                              .snapshot = g_build_filename(shared, id, NULL),
                              .excluded = g_string_new(NULL)};
    g_mutex_init(&farm->cluster.mutex);
    farm->places = g_async_queue_new();
    for (int i = 0; i < slurm->nodes; i++)
        g_async_queue_push(farm->places, farm);
    farm->holders = g_ptr_array_new();
    farm->release = g_cancellable_new();
    farm->waiting = g_async_queue_new_full(errand_free);
    farm->done = g_async_queue_new_full(errand_free);
    if (!paths_make_folder(runner->snapshot, error) ||
        !copy_into(runner->snapshot, shared, id, NULL, NULL, error) || !probe(farm, error))
        g_clear_pointer(&farm, farm_close);
    return farm;
}

void farm_close(Farm *farm)
{
    Cluster *cluster = &farm->cluster;
    farm_release(farm);
    /* Also what a killed daemon left waiting in the queue, which has the same name. */
    g_spawn_sync(NULL, (char *[]){"scancel", "--name", cluster->name, NULL}, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, NULL, NULL, NULL,
                 NULL);
    paths_remove(cluster->snapshot);
    g_free(cluster->name);
    g_free(cluster->snapshot);
    g_free(cluster->hardware);
    g_free(cluster->toolchain);
    g_string_free(cluster->excluded, TRUE);
    g_mutex_clear(&cluster->mutex);
    g_async_queue_unref(farm->places);
    g_ptr_array_unref(farm->holders);
    g_object_unref(farm->release);
    g_async_queue_unref(farm->waiting);
    g_async_queue_unref(farm->done);
    g_free(farm);
}

const char *farm_hardware(const Farm *farm)
{
    return farm->cluster.hardware;
}

const char *farm_toolchain(const Farm *farm)
{
    return farm->cluster.toolchain;
}

Build *farm_build(Runner *runner, const BuildRequest *request, const char *key,
                  GCancellable *cancellable, gboolean *made, GError **error)
{
    g_autoptr(json_object) json = cluster_request(&runner->farm->cluster, NULL);
    json_object_object_add(json, "build", record_build_request(request, key));
    while (!g_async_queue_try_pop(runner->farm->places))
        if (!machine_pause(cancellable, error))
            return NULL;
    g_autoptr(json_object) result = submit(runner->farm, json, cancellable, error);
    g_async_queue_push(runner->farm->places, runner->farm);
    if (!result)
        return NULL;
    *made = json_flag(result, "made");
    if (json_get(result, "failure")) {
        Build *failed = cache_entry(key);
        failed->failure = g_strdup(json_text(result, "failure"));
        failed->seconds = json_number(result, "seconds");
        return failed;
    }
    /* A network file system may take a moment to show it here. */
    GError *cause = NULL;
    Build *build;
    for (int tries = 0; !(build = cache_find(key));) {
        g_set_error_literal(&cause, PB_ERROR, PB_ERROR_BUSY,
                            "A node's build is not in the cache. Share the cache folder, and see "
                            "that PERFBISECT_CACHE_SIZE leaves room for it.");
        if (!cluster_retry(&tries, cancellable, &cause)) {
            g_propagate_error(error, cause);
            break;
        }
    }
    return build;
}

/* Runs errands in the allocation `job`, until it is to be released or the node is lost. */
static void run_errands(Farm *farm, const char *job)
{
    while (!g_cancellable_is_cancelled(farm->release)) {
        Errand *errand = g_async_queue_timeout_pop(farm->waiting, POLL_MICROSECONDS);
        if (!errand)
            continue;
        errand->result =
            cluster_send(&farm->cluster, errand->request, job, farm->release, &errand->error);
        gboolean again =
            !errand->result && cluster_retry(&errand->tries, farm->release, &errand->error);
        g_async_queue_push(again ? farm->waiting : farm->done, errand);
        if (again)
            return;
    }
}

static gpointer hold_node(gpointer data)
{
    Farm *farm = data;
    Errand *trouble = g_new0(Errand, 1);
    while (!g_cancellable_is_cancelled(farm->release)) {
        g_autofree char *job = NULL;
        g_autoptr(Client) allocation =
            cluster_allocate(&farm->cluster, &job, farm->release, &trouble->error);
        if (allocation) {
            trouble->tries = 0;
            run_errands(farm, job);
        } else if (!cluster_retry(&trouble->tries, farm->release, &trouble->error)) {
            break;
        }
    }
    g_async_queue_push(farm->done, trouble);
    return NULL;
}

void farm_release(Farm *farm)
{
    g_cancellable_cancel(farm->release);
    for (guint i = 0; i < farm->holders->len; i++)
        g_thread_join(farm->holders->pdata[i]);
    g_ptr_array_set_size(farm->holders, 0);
    g_cancellable_reset(farm->release);
    for (Errand *left; (left = g_async_queue_try_pop(farm->waiting)) ||
                       (left = g_async_queue_try_pop(farm->done));)
        errand_free(left);
}

/* What the user had built is dropped from the workload once the ends are built. */
static gboolean refresh_files(Farm *farm, GError **error)
{
    g_autofree char *files = g_build_filename(farm->cluster.runner->snapshot, "files", NULL);
    gboolean needed = !farm->has_run && g_file_test(files, G_FILE_TEST_EXISTS);
    farm->has_run = TRUE;
    return !needed || copy_into(files, farm->cluster.snapshot, "files", NULL, NULL, error);
}

static gboolean collect(Farm *farm, GError **error)
{
    g_autoptr(Errand) errand = NULL;
    while (!(errand = g_async_queue_timeout_pop(farm->done, POLL_MICROSECONDS)))
        if (g_cancellable_is_cancelled(farm->cluster.runner->cancellable))
            return fail(error, PB_ERROR_INTERRUPTED, "Interrupted.");
    if (errand->result)
        return record_finish_task(errand->task, errand->result, error);
    g_propagate_error(error, g_steal_pointer(&errand->error));
    return FALSE;
}

gboolean farm_run(Runner *runner, Task *tasks, guint count, GError **error)
{
    Farm *farm = runner->farm;
    if (!refresh_files(farm, error))
        return FALSE;
    for (guint i = 0; i < count; i++) {
        Errand *errand = g_new0(Errand, 1);
        errand->task = &tasks[i];
        errand->request = cluster_request(&farm->cluster, tasks[i].pair.benchmark);
        json_object_object_add(errand->request, "task", record_task(&tasks[i]));
        g_async_queue_push(farm->waiting, errand);
    }
    while (farm->holders->len < MIN(count, runner->machines))
        g_ptr_array_add(farm->holders, g_thread_new("node", hold_node, farm));
    for (guint i = 0; i < count; i++)
        if (!collect(farm, error)) {
            farm_release(farm);
            return FALSE;
        }
    return TRUE;
}
