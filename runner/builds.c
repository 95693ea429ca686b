/* Finds a requested build in the cache, or has the executor make it. */
#include "runner/private.h"

#include "model/text.h"
#include "runner/cache.h"
#include "runner/machine.h"
#include "runner/slurm/farm.h"

static char *build_key(Runner *runner, const BuildRequest *request, GError **error)
{
    g_autoptr(CommitInfo) commit = repo_commit(runner->repo, &request->commit, error);
    if (!commit)
        return NULL;
    g_autofree char *settings = request->env ? g_strjoinv("\n", (char **)request->env) : NULL;
    g_autofree char *text =
        g_strdup_printf("%s %d %d\n%s\n%s", commit->tree.hex, request->offset, request->debug,
                        runner->recipe, settings ? settings : "");
    return text_hash(text);
}

static gboolean was_made(Runner *runner, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->mutex);
    return g_hash_table_contains(runner->made, key);
}

/* FALSE while another thread is at it. */
static gboolean begin(Runner *runner, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->mutex);
    return g_hash_table_add(runner->building, g_strdup(key));
}

static void end(Runner *runner, const char *key, gboolean made)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&runner->mutex);
    g_hash_table_remove(runner->building, key);
    if (made)
        g_hash_table_add(runner->made, g_strdup(key));
}

static Build *label(Build *build, Runner *runner, const BuildRequest *request, const char *key)
{
    if (build) {
        build->commit = request->commit;
        build->offset = request->offset;
        build->cached = !was_made(runner, key);
    }
    return build;
}

Build *builder_get(Runner *runner, const BuildRequest *request, GCancellable *cancellable,
                   GError **error)
{
    g_autofree char *key = build_key(runner, request, error);
    if (!key)
        return NULL;
    while (!begin(runner, key))
        if (!machine_pause(cancellable, error))
            return NULL;
    BuildRequest own = *request;
    own.retry &= !was_made(runner, key);
    gboolean made = FALSE;
    Build *build = cache_find(key);
    if (!build || (!build->ok && own.retry)) {
        build_free(build);
        build = runner->executor->build(runner, &own, key, cancellable, &made, error);
    }
    end(runner, key, build && made);
    return label(build, runner, request, key);
}

Build *runner_build(Runner *runner, const BuildRequest *request, GError **error)
{
    g_autoptr(Build) found = runner_find_build(runner, request);
    if (found && (found->ok || !found->cached || !request->retry))
        return g_steal_pointer(&found);
    /* The build may need the very nodes that we keep for measuring. */
    if (runner->farm)
        farm_release(runner->farm);
    return builder_get(runner, request, runner->cancellable, error);
}

Build *runner_find_build(Runner *runner, const BuildRequest *request)
{
    g_autofree char *key = build_key(runner, request, NULL);
    return key ? label(cache_find(key), runner, request, key) : NULL;
}
