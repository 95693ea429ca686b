/* Sends one runner's requests to nodes. */
#include "runner/slurm/cluster.h"

#include "model/error.h"
#include "runner/machine.h"
#include "runner/slurm/records.h"

#include <math.h>

/* The waits double from a quarter of a second up to a minute. Together they outlast the five
 * minutes that Slurm takes by default to notice a dead node. */
#define MAX_TRIES 14
#define FIRST_WAIT_SECONDS 0.25
#define MAX_WAIT_SECONDS 60

#define ALLOCATION_PREFIX "perfbisect-allocation "

json_object *cluster_request(const Cluster *cluster, const Benchmark *benchmark)
{
    const Runner *runner = cluster->runner;
    json_object *request = json_object_new_object();
    Config bare = *runner->config;
    g_autoptr(GPtrArray) benchmarks = bare.benchmarks = g_ptr_array_new();
    if (benchmark)
        g_ptr_array_add(benchmarks, (gpointer)benchmark);
    json_object_object_add(request, "config", config_to_json(&bare));
    json_set_text(request, "repository", repo_location(runner->repo));
    json_set_text(request, "snapshot", cluster->snapshot);
    json_set_text(request, "hardware", cluster->hardware);
    json_set_text(request, "toolchain", cluster->toolchain);
    if (runner->sandbox) {
        json_object *sandbox = json_set_object(request, "sandbox");
        json_set_flag(sandbox, "network", runner->sandbox->network);
        json_set_texts(sandbox, "readable", (const char *const *)runner->sandbox->readable);
    }
    return request;
}

static void add_option(GStrvBuilder *argv, const char *option, const char *value)
{
    if (value && *value)
        g_strv_builder_add_many(argv, option, value, NULL);
}

static void add_count(GStrvBuilder *argv, const char *option, double count)
{
    g_autofree char *text = count > 0 ? g_strdup_printf("%.0f", ceil(count)) : NULL;
    add_option(argv, option, text);
}

static void describe_job(Cluster *cluster, GStrvBuilder *argv)
{
    const Slurm *slurm = cluster->slurm;
    add_option(argv, "--job-name", cluster->name);
    add_option(argv, "--partition", slurm->partition);
    add_option(argv, "--constraint", slurm->constraint);
    add_count(argv, "--time", slurm->time / 60);
    if (slurm->options)
        g_strv_builder_addv(argv, (const char **)slurm->options);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->mutex);
    add_option(argv, "--exclude", cluster->excluded->str);
}

Client *cluster_allocate(Cluster *cluster, char **job, GCancellable *cancellable, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "salloc", "--nodes=1", "--exclusive", NULL);
    describe_job(cluster, builder);
    g_strv_builder_add_many(builder, "/bin/sh", "-c",
                            "echo " ALLOCATION_PREFIX "$SLURM_JOB_ID; read _ || true", NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(Client) client = client_start((const char *const *)argv, NULL, cancellable, error);
    return client && (*job = client_await(client, ALLOCATION_PREFIX, error))
               ? g_steal_pointer(&client)
               : NULL;
}

static GStrv srun_argv(Cluster *cluster, const char *job)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, "srun", "--nodes=1", "--ntasks=1", "--chdir=/", "--export=ALL",
                            NULL);
    if (job) {
        /* The last step may still be winding up. */
        g_strv_builder_add_many(argv, "--jobid", job, "--overlap", "--cpu-bind=none", NULL);
    } else {
        add_count(argv, "--cpus-per-task", cluster->slurm->build_cpus);
        describe_job(cluster, argv);
    }
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_strv_builder_add_many(argv, self, "work", NULL);
    return g_strv_builder_end(argv);
}

static gboolean check_result(Cluster *cluster, json_object *result, GError **error)
{
    const char *node = json_text(result, "node");
    if (!result || !node)
        return fail(error, PB_ERROR_BUSY, "Slurm keeps cutting results short. Check the nodes.");
    if (json_flag(result, "unfit")) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cluster->mutex);
        g_string_append_printf(cluster->excluded, "%s%s", cluster->excluded->len ? "," : "", node);
        return fail(error, PB_ERROR_BUSY,
                    "Too many nodes differ in hardware or compilers, as %s does. Choose one kind "
                    "with \"constraint\" in daemon.yml.",
                    node);
    }
    /* That the node saw us go, though we are here, is one more way of losing a job. */
    PbError code = (PbError)json_int(result, "code");
    return !json_get(result, "error") ||
           fail(error, code == PB_ERROR_INTERRUPTED ? PB_ERROR_BUSY : code, "On %s: %s", node,
                json_text(result, "error"));
}

json_object *cluster_send(Cluster *cluster, json_object *request, const char *job,
                          GCancellable *cancellable, GError **error)
{
    g_auto(GStrv) argv = srun_argv(cluster, job);
    g_autoptr(Client) client =
        client_start((const char *const *)argv, json_dump(request), cancellable, error);
    g_autofree char *line = client ? client_await(client, RESULT_PREFIX, error) : NULL;
    g_autoptr(json_object) result = line ? json_tokener_parse(line) : NULL;
    return line && check_result(cluster, result, error) ? g_steal_pointer(&result) : NULL;
}

gboolean cluster_retry(int *tries, GCancellable *cancellable, GError **error)
{
    if (!g_error_matches(*error, PB_ERROR, PB_ERROR_BUSY))
        return FALSE;
    if (++*tries >= MAX_TRIES) {
        (*error)->code = PB_ERROR_FAILED;
        return FALSE;
    }
    g_clear_error(error);
    double wait = MIN(ldexp(FIRST_WAIT_SECONDS, *tries - 1), MAX_WAIT_SECONDS);
    for (gint64 end = g_get_monotonic_time() + (gint64)(wait * G_USEC_PER_SEC);
         g_get_monotonic_time() < end;)
        if (!machine_pause(cancellable, error))
            return FALSE;
    return TRUE;
}
