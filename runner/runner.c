/* A runner's life, and how it starts commands. */
#include "runner/private.h"

#include "model/paths.h"
#include "model/text.h"
#include "runner/cache.h"
#include "runner/environment.h"
#include "runner/machine.h"
#include "runner/slurm/farm.h"
#include "runner/workload.h"

static char *describe_recipe(const Runner *runner)
{
    g_autoptr(json_object) recipe = json_object_new_object();
    json_set_texts(recipe, "build", (const char *const *)runner->config->build);
    json_set_texts(recipe, "env", (const char *const *)runner->config->env);
    json_set_text(recipe, "suite", runner->config->suite);
    json_set_text(recipe, "inputs", runner->inputs);
    json_set_text(recipe, "toolchain", runner->toolchain->hash);
    json_set_text(recipe, "libraries", runner->toolchain->libraries);
    json_set_text(recipe, "compiled", runner->compiled);
    json_set_flag(recipe, "network", runner->sandbox && runner->sandbox->network);
    return g_strdup(json_dump(recipe));
}

/* Confined builds could poison a compile cache, so each repository's have their own. As its path is
 * part of the recipe, they share no finished build either. */
static char *compile_cache(const RunnerOptions *options)
{
    g_autofree char *hash = text_hash(repo_location(options->repo));
    g_autofree char *name =
        g_build_filename("compiled", options->site.sandbox ? hash : "trusted", NULL);
    return paths_cache(name);
}

static gboolean choose_executor(Runner *runner, const Slurm *slurm, GError **error)
{
    static const Executor local = {local_build, local_run}, cluster = {farm_build, farm_run};
    runner->executor = slurm ? &cluster : &local;
    runner->machines = slurm ? slurm->nodes : 1;
    if (slurm && !(runner->farm = farm_open(runner, slurm, error)))
        return FALSE;
    runner->machine = slurm ? g_strdup_printf("Slurm node (%s)", farm_hardware(runner->farm))
                            : g_strdup(machine_name());
    if (slurm) {
        g_free(runner->toolchain->hash);
        runner->toolchain->hash = g_strdup(farm_toolchain(runner->farm));
    }
    return TRUE;
}

Runner *runner_open(const RunnerOptions *options, GError **error)
{
    g_autoptr(Runner) runner = g_new0(Runner, 1);
    runner->repo = options->repo;
    runner->config = options->config;
    runner->snapshot = options->snapshot;
    runner->sandbox = options->site.sandbox;
    if (runner->sandbox && !runner->sandbox->network)
        repo_distrust_commits(runner->repo);
    runner->cancellable = options->cancellable;
    g_mutex_init(&runner->mutex);
    runner->building = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    runner->made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    runner->prefetches = g_ptr_array_new();
    runner->warm_ups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    runner->compiled = compile_cache(options);
    runner->inputs = workload_hash(options->snapshot);

    g_auto(GStrv) env = environment_for(options->config, NULL, "/");
    if (!cache_limit(&runner->builds_limit, &runner->compiled_limit, error) ||
        !paths_make_folder(runner->compiled, error) ||
        !(runner->toolchain = toolchain_find(env, error)) ||
        !choose_executor(runner, options->site.slurm, error))
        return NULL;
    runner->recipe = describe_recipe(runner);
    return g_steal_pointer(&runner);
}

void runner_close(Runner *runner)
{
    if (!runner)
        return;
    runner_stop_prefetching(runner);
    g_clear_pointer(&runner->farm, farm_close);
    g_free(runner->machine);
    toolchain_free(runner->toolchain);
    g_free(runner->recipe);
    g_free(runner->inputs);
    g_free(runner->compiled);
    g_mutex_clear(&runner->mutex);
    g_hash_table_unref(runner->building);
    g_hash_table_unref(runner->made);
    g_ptr_array_unref(runner->prefetches);
    g_hash_table_unref(runner->warm_ups);
    g_free(runner);
}

const char *runner_machine(const Runner *runner)
{
    return runner->machine;
}

guint runner_machines(const Runner *runner)
{
    return runner->machines;
}

const char *runner_toolchain(const Runner *runner)
{
    return runner->toolchain->hash;
}

char *runner_definition(const Runner *runner, const Benchmark *benchmark)
{
    g_autoptr(json_object) definition = benchmark_to_json(benchmark);
    /* These change what is looked at, not the work. */
    for (const char *const *key = (const char *[]){"figure", "remarks", "op-profile", NULL}; *key;
         key++)
        json_object_object_del(definition, *key);
    json_set_text(definition, "inputs", runner->inputs);
    json_set_texts(definition, "build", (const char *const *)runner->config->build);
    for (char **variable = runner->config->env; variable && *variable; variable++)
        if (!g_str_has_prefix(*variable, "PATH="))
            json_add_text(json_set_array(definition, "env"), *variable);
    return text_hash(json_dump(definition));
}

GStrv runner_environment(const Runner *runner, const Build *build)
{
    return environment_for(runner->config, repo_work_tree(runner->repo), build->root);
}

Process *runner_launch(Runner *runner, const Build *build, Launch launch,
                       const char *const *writable, GError **error)
{
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    g_strv_builder_add(folders, runner->toolchain->wrappers);
    g_auto(GStrv) objects = runner->sandbox ? repo_object_folders(runner->repo) : NULL;
    if (objects)
        g_strv_builder_addv(folders, (const char **)objects);
    if (launch.tool && g_path_is_absolute(launch.tool[0]))
        g_strv_builder_add(folders, launch.tool[0]);
    g_auto(GStrv) readable = g_strv_builder_end(folders);

    g_strv_builder_add(folders, build->root);
    if (writable)
        g_strv_builder_addv(folders, (const char **)writable);
    g_auto(GStrv) all_writable = g_strv_builder_end(folders);

    launch.folder = build->root;
    launch.sandbox = runner->sandbox;
    launch.readable = (const char *const *)readable;
    launch.writable = (const char *const *)all_writable;
    return process_run(&launch, error);
}
