/* The node's side of a request. */
#include "runner/slurm/work.h"

#include "model/error.h"
#include "runner/cache.h"
#include "runner/machine.h"
#include "runner/private.h"
#include "runner/slurm/records.h"

#include <stdio.h>

static gboolean do_build(Runner *runner, json_object *json, json_object *result, GError **error)
{
    g_auto(GStrv) env = json_texts(json, "env");
    BuildRequest request = {.commit = commit_id_from(json_text(json, "commit")),
                            .offset = (int)json_int(json, "offset"),
                            .debug = json_flag(json, "debug"),
                            .retry = json_flag(json, "retry"),
                            .env = (const char *const *)env};
    gboolean made;
    g_autoptr(Build) build =
        local_build(runner, &request, json_text(json, "key"), runner->cancellable, &made, error);
    if (!build)
        return FALSE;
    json_set_flag(result, "made", made);
    json_set_text(result, "failure", build->failure);
    json_set_number(result, "seconds", build->seconds);
    return TRUE;
}

static gboolean add_sample(int side G_GNUC_UNUSED, Sample *sample, void *result,
                           GError **error G_GNUC_UNUSED)
{
    json_object_array_add(json_set_array(result, "samples"), sample_to_json(sample));
    sample_free(sample);
    return TRUE;
}

static gboolean do_task(Runner *runner, json_object *json, json_object *result, GError **error)
{
    g_auto(GStrv) keys = json_texts(json, "builds");
    g_auto(GStrv) events = json_texts(json, "events");
    g_auto(GStrv) tool = json_texts(json, "tool");
    g_auto(GStrv) used = json_texts(json, "used");
    g_autoptr(Build) a = cache_find(keys[0]);
    g_autoptr(Build) b = keys[1] ? cache_find(keys[1]) : NULL;
    if (!a || (keys[1] && !b))
        return fail(error, PB_ERROR_BUSY, "A node does not see a build. Share the cache folder.");
    Task task = {.pair = {.builds = {a, b},
                          .first = (int)json_int(json, "first"),
                          .benchmark = runner->config->benchmarks->pdata[0],
                          .options = {.cut_after = json_number(json, "cut_after"),
                                      .events = (const char *const *)events,
                                      .tool = (const char *const *)tool,
                                      .scratch = json_text(json, "scratch")},
                          .sink = add_sample,
                          .data = result},
                 .pin = json_flag(json, "pin"),
                 .used = (const char *const *)used,
                 .watch = json_flag(json, "watch"),
                 .command = json_text(json, "command")};
    gboolean ok = local_run(runner, &task, 1, error);
    json_set_texts(result, "files", (const char *const *)task.files);
    json_set_flag(result, "parallel", task.parallel);
    json_set_text(result, "text", task.text);
    g_strfreev(task.files);
    g_free(task.text);
    return ok;
}

/* Puts the node's own value in the result, and says whether the request wants that or any. */
static gboolean offers(json_object *request, json_object *result, const char *key, const char *own)
{
    json_set_text(result, key, own);
    return !json_get(request, key) || g_str_equal(json_text(request, key), own);
}

static gboolean serve(json_object *request, json_object *result, GCancellable *cancellable,
                      GError **error)
{
    const char *snapshot = json_text(request, "snapshot");
    if (!g_file_test(snapshot, G_FILE_TEST_IS_DIR))
        return fail(error, PB_ERROR_INVALID,
                    "A node does not see %s. Put the cache folder on the shared file system.",
                    snapshot);
    g_autoptr(Config) config = config_restore(json_dump(json_get(request, "config")), error);
    g_autoptr(Repo) repo = config ? repo_open(json_text(request, "repository"), error) : NULL;
    json_object *confined = json_get(request, "sandbox");
    g_auto(GStrv) readable = json_texts(confined, "readable");
    Sandbox sandbox = {json_flag(confined, "network"), readable};
    RunnerOptions options = {
        repo, config, snapshot, {confined ? &sandbox : NULL, NULL}, cancellable};
    g_autoptr(Runner) runner = repo ? runner_open(&options, error) : NULL;
    if (!runner)
        return FALSE;

    g_autofree char *hardware = machine_hardware();
    gboolean same_hardware = offers(request, result, "hardware", hardware);
    if (!offers(request, result, "toolchain", runner_toolchain(runner)) || !same_hardware) {
        json_set_flag(result, "unfit", TRUE);
        return TRUE;
    }
    if (json_get(request, "build"))
        return do_build(runner, json_get(request, "build"), result, error);
    if (json_get(request, "task"))
        return do_task(runner, json_get(request, "task"), result, error);
    return !confined || sandbox_check(error);
}

static gpointer cancel_at_end_of_input(gpointer cancellable)
{
    for (char byte; TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) > 0;)
        continue;
    g_cancellable_cancel(cancellable);
    g_object_unref(cancellable);
    return NULL;
}

gboolean slurm_work(GError **error)
{
    g_autofree char *line = NULL;
    g_autoptr(json_object) request =
        getline(&line, &(size_t){0}, stdin) > 0 ? json_tokener_parse(line) : NULL;
    if (!json_get(request, "snapshot") || !json_get(request, "config") ||
        !json_get(request, "repository"))
        return fail(error, PB_ERROR_INVALID,
                    "This command is for the daemon, which gives it a task.");
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_thread_unref(g_thread_new("input", cancel_at_end_of_input, g_object_ref(cancellable)));

    g_autoptr(json_object) result = json_object_new_object();
    g_autoptr(GError) cause = NULL;
    json_set_text(result, "node", g_getenv("SLURMD_NODENAME"));
    if (!serve(request, result, cancellable, &cause)) {
        json_set_text(result, "error", cause->message);
        json_set_int(result, "code", cause->domain == PB_ERROR ? cause->code : PB_ERROR_FAILED);
    }
    printf("\n" RESULT_PREFIX "%s\n", json_dump(result));
    return TRUE;
}
