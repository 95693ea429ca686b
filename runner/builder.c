/* Makes a build: a fresh checkout, and the user's command through the compiler wrapper. */
#include "runner/private.h"

#include "model/error.h"
#include "model/paths.h"
#include "repo/checkout.h"
#include "runner/cache.h"
#include "runner/environment.h"
#include "runner/workload.h"

#include <sys/wait.h>

#define LOG_BYTES (1 << 20)

/* What make and the compilers print when the machine or the network is at fault, not the source. */
static const char passing_trouble[] =
    "\\b(Killed|Terminated|Interrupt|Hangup|Bus error|Segmentation fault)\\b|"
    "(by|with|due to) signal|Error (12[67]|13[0-9]|14[0-9])\\b|out of memory|memory exhausted|"
    "Cannot allocate memory|Resource temporarily unavailable|Input/output error|"
    "Could not resolve|Connection (refused|timed out)";

G_GNUC_PRINTF(3, 4)
static void set(GStrv *env, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    *env = g_environ_setenv(*env, name, value, TRUE);
}

static void set_up_ccache(Runner *runner, const CommitId *commit, GStrv *env)
{
    set(env, "PERFBISECT_CC_CCACHE", "%s", runner->toolchain->ccache);
    set(env, "CCACHE_DIR", "%s", runner->compiled);
    set(env, "CCACHE_TEMPDIR", "%s/tmp", runner->compiled);
    set(env, "CCACHE_MAXSIZE", "%.0fk", runner->compiled_limit / 1000);
    *env = environment_merge(
        *env, (const char *[]){"CCACHE_CONFIGPATH=/dev/null", "CCACHE_NOHASHDIR=1",
                               "CCACHE_NOINODECACHE=1",
                               /* Every file of a fresh checkout is too new for its taste. */
                               "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime", NULL});
    /* ccache's direct mode overlooks a new header that hides another. It hashes this variable, and
     * its preprocessor mode does not, so a commit that adds a file is preprocessed afresh. */
    g_autofree char *layout = repo_layout_hash(runner->repo, commit);
    set(env, "OBJCPLUS_INCLUDE_PATH", "/nonexistent/%s", layout ? layout : commit->hex);
}

static GStrv build_environment(Runner *runner, const BuildRequest *request, const Build *build,
                               const char *work)
{
    GStrv env = environment_merge(runner_environment(runner, build), request->env);
    g_autofree char *path = g_strdup(g_environ_getenv(env, "PATH"));
    set(&env, "PATH", "%s:%s", runner->toolchain->wrappers, path);
    set(&env, "PERFBISECT_CC_PATH", "%s", path);
    set(&env, "PERFBISECT_CC_ROOT", "%s", build->root);
    set(&env, "PERFBISECT_CC_WORK", "%s", work);
    if (request->offset)
        set(&env, "PERFBISECT_CC_PAD", "%d", request->offset * BUILD_OFFSET_STEP);
    if (request->debug)
        set(&env, "PERFBISECT_CC_DEBUG", "1");
    if (runner->toolchain->ccache)
        set_up_ccache(runner, &request->commit, &env);
    return env;
}

typedef struct {
    Runner *runner;
    const BuildRequest *request;
    GCancellable *cancellable;
    Build *build;
    GString *log;
    gboolean lasting; /* every failure so far is the source's own */
} Attempt;

/* Leaves a fresh checkout, or the reason in build->failure where this commit cannot have one. */
static gboolean check_out(Attempt *attempt, GError **error)
{
    Runner *runner = attempt->runner;
    Build *build = attempt->build;
    g_autoptr(GError) cause = NULL;
    paths_remove(build->root);
    if (repo_check_out(runner->repo, &attempt->request->commit, build->root, &cause) &&
        workload_prepare(runner->snapshot, runner->config, build->root, &cause))
        return TRUE;
    if (!g_error_matches(cause, PB_ERROR, PB_ERROR_NOT_FOUND) &&
        !g_error_matches(cause, PB_ERROR, PB_ERROR_INVALID)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    g_string_append_printf(attempt->log, "%s\n", cause->message);
    build->failure = g_strdup("it cannot be checked out and prepared");
    attempt->lasting = FALSE;
    return TRUE;
}

static gboolean is_lasting(const Process *process, const char *log)
{
    int status = process->outcome.status;
    /* From 126 on, the shell found no such command, or saw it killed. */
    return !process->outcome.timed_out && WIFEXITED(status) && WEXITSTATUS(status) < 126 &&
           !g_regex_match_simple(passing_trouble, log, 0, 0);
}

static gboolean run_command(Attempt *attempt, const char *command, GError **error)
{
    Runner *runner = attempt->runner;
    Build *build = attempt->build;
    g_autofree char *work = g_build_filename(build->folder, "work", NULL);
    if (!paths_make_folder(work, error))
        return FALSE;
    g_auto(GStrv) env = build_environment(runner, attempt->request, build, work);
    Launch launch = {.command = command,
                     .env = env,
                     .limit = runner->config->build_timeout,
                     .keep = LOG_BYTES,
                     .merge = TRUE,
                     .held_lock = &build->lock,
                     .cancellable = attempt->cancellable};
    g_autoptr(Process) process =
        runner_launch(runner, build, launch, (const char *[]){work, runner->compiled, NULL}, error);
    if (!process)
        return FALSE;

    g_autofree char *linked = g_build_filename(work, "linked", NULL);
    build->linked = g_file_test(linked, G_FILE_TEST_EXISTS);
    paths_remove(work);
    g_autofree char *log = process_log(process, LOG_BYTES);
    g_string_append_printf(attempt->log, "$ %s\n%s\n", command, log);
    g_autofree char *failure = process_failure(process);
    if (!failure)
        return TRUE;
    build->failure = g_strdup_printf("`%s` %s", command, failure);
    attempt->lasting &= is_lasting(process, log);
    return process_check_disk(process, build->root, error);
}

/* Tries each build command on a checkout of its own, until one works. */
static gboolean make_build(Attempt *attempt, GError **error)
{
    Build *build = attempt->build;
    char **command = attempt->runner->config->build;
    gint64 start = g_get_monotonic_time();
    do {
        g_clear_pointer(&build->failure, g_free);
        if (!check_out(attempt, error))
            return FALSE;
        if (build->failure || !command || !*command)
            break;
        if (!run_command(attempt, *command, error))
            return FALSE;
    } while (build->failure && *++command);
    build->ok = !build->failure;
    build->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return paths_write(build->log, attempt->log->str, (gssize)attempt->log->len, error) &&
           cache_finish(build, attempt->lasting, error);
}

Build *local_build(Runner *runner, const BuildRequest *request, const char *key,
                   GCancellable *cancellable, gboolean *made, GError **error)
{
    g_autoptr(Build) build = cache_claim(key, request->retry, made, cancellable, error);
    if (*made) {
        g_autoptr(GString) log = g_string_new(NULL);
        if (!make_build(&(Attempt){runner, request, cancellable, build, log, TRUE}, error)) {
            cache_remove(build);
            return NULL;
        }
        cache_make_room(build, runner->builds_limit);
    }
    return g_steal_pointer(&build);
}
