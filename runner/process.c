/* Runs one command under the supervisor. */
#include "runner/process.h"

#include "model/error.h"
#include "model/paths.h"
#include "model/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

/* With less than this free, a failure is the disk's. */
#define FULL_DISK_BYTES (1 << 20)

/* The words of a command that is one program with its arguments; else NULL. */
static GStrv simple_words(const char *command)
{
    GStrv words = NULL;
    if (g_regex_match_simple("[|;()`\n]|(?<![<>])&", command, G_REGEX_RAW, 0) ||
        !g_shell_parse_argv(command, NULL, &words, NULL))
        return NULL;
    g_autofree char *program = g_find_program_in_path(words[0]);
    if (strpbrk(words[0], "=<>") || g_str_equal(words[0], "time") ||
        (!program && !strchr(words[0], '/')))
        g_clear_pointer(&words, g_strfreev);
    return words;
}

/* A shell's start-up would be timed too, so it is left out where the words mean the same without
 * one. Failing that, it makes way for the program, as only our own child's queued time is known. */
static void add_command(GStrvBuilder *argv, const char *command)
{
    g_auto(GStrv) words = simple_words(command);
    if (words && !strpbrk(command, "<>$\\*?[]{}#~!")) {
        g_strv_builder_addv(argv, (const char **)words);
        return;
    }
    g_autofree char *script = g_strconcat(words ? "exec " : "", command, NULL);
    /* A script of several lines stops at the first that fails. */
    g_strv_builder_add_many(argv, "/bin/sh", strchr(command, '\n') ? "-ec" : "-c", script, NULL);
}

static GStrv supervisor_argv(const Launch *launch)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    if (launch->sandbox)
        sandbox_wrap(launch->sandbox, launch->readable, launch->writable, argv);
    g_autofree char *supervisor = paths_helper("pb-supervise");
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_strv_builder_add_many(argv, supervisor, "-t",
                            g_ascii_dtostr(number, sizeof number, launch->limit), NULL);
    if (launch->cpu)
        g_strv_builder_add_many(argv, "-c", g_ascii_dtostr(number, sizeof number, *launch->cpu),
                                NULL);
    if (launch->look_for_parallel)
        g_strv_builder_add(argv, "-p");
    if (launch->input)
        g_strv_builder_add_many(argv, "-i", launch->input, NULL);
    for (guint i = 0; launch->events && i < launch->events->len; i++)
        g_strv_builder_add_many(argv, "-e", launch->events->pdata[i], NULL);
    g_strv_builder_add(argv, "--");
    if (launch->tool)
        g_strv_builder_addv(argv, (const char **)launch->tool);
    add_command(argv, launch->command);
    return g_strv_builder_end(argv);
}

static GStrv supervisor_env(const Launch *launch)
{
    GStrv env = g_new0(char *, g_strv_length(launch->env) + 1);
    for (guint i = 0; launch->env[i]; i++)
        env[i] = g_strconcat(COMMAND_ENV_PREFIX, launch->env[i], NULL);
    return env;
}

/* Ctrl-C and signals to our process group must not reach the supervisor: it has to outlive us. */
static void leave_session(gpointer merge)
{
    setsid();
    if (merge)
        dup2(STDOUT_FILENO, STDERR_FILENO);
}

static void keep_end(Process *process, GString *text, size_t keep)
{
    if (text->len <= keep)
        return;
    g_string_erase(text, 0, (gssize)(text->len - keep));
    process->truncated = TRUE;
}

/* Reads until the supervisor has exited, and says whether it sent its outcome. */
static gboolean collect(const Launch *launch, Process *process, const int fds[3])
{
    GString *streams[] = {process->out, process->err};
    struct pollfd polls[] = {{fds[0], POLLIN, 0},
                             {fds[1], POLLIN, 0},
                             {fds[2], POLLIN, 0},
                             {g_cancellable_get_fd(launch->cancellable), POLLIN, 0}};
    gboolean complete = FALSE;
    /* Once it is gone, only what the pipes already hold is still to come. */
    for (int ready; (ready = poll(polls, 4, polls[2].fd < 0 ? 0 : -1)) != 0;) {
        if (ready < 0)
            continue;
        for (int i = 0; i < 2; i++) {
            char buffer[65536];
            ssize_t length = polls[i].revents ? read(fds[i], buffer, sizeof buffer) : -1;
            if (length == 0)
                polls[i].fd = -1;
            g_string_append_len(streams[i], buffer, MAX(length, 0));
            if (streams[i]->len > 2 * launch->keep)
                keep_end(process, streams[i], launch->keep);
        }
        if (polls[2].revents) {
            complete = recv(fds[2], &process->outcome, sizeof(Outcome), 0) == sizeof(Outcome);
            polls[2].fd = -1;
        }
        if (polls[3].revents) {
            shutdown(fds[2], SHUT_WR);
            polls[3].fd = -1;
        }
    }
    g_cancellable_release_fd(launch->cancellable);
    keep_end(process, process->out, launch->keep);
    keep_end(process, process->err, launch->keep);
    return complete;
}

Process *process_run(const Launch *launch, GError **error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0) {
        fail_errno(error, "start", launch->command);
        return NULL;
    }
    g_auto(GStrv) argv = supervisor_argv(launch);
    g_auto(GStrv) env = supervisor_env(launch);
    int sources[] = {sockets[1], launch->held_lock ? *launch->held_lock : -1};
    int targets[] = {OUTCOME_FD, OUTCOME_HELD_FD};
    int fds[] = {-1, -1, sockets[0]};
    GPid pid;
    gboolean started = g_spawn_async_with_pipes_and_fds(
        launch->folder, (const char *const *)argv, (const char *const *)env,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES, leave_session,
        GINT_TO_POINTER(launch->merge), -1, -1, -1, sources, targets, launch->held_lock ? 2 : 1,
        &pid, NULL, &fds[0], &fds[1], error);
    close(sockets[1]);
    if (!started) {
        close(sockets[0]);
        return NULL;
    }

    g_autoptr(Process) process = g_new0(Process, 1);
    process->out = g_string_new(NULL);
    process->err = g_string_new(NULL);
    gboolean complete = collect(launch, process, fds);
    for (int i = 0; i < 3; i++)
        close(fds[i]);
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));

    if (g_cancellable_is_cancelled(launch->cancellable))
        g_set_error_literal(error, PB_ERROR, PB_ERROR_INTERRUPTED, "Interrupted.");
    else if (complete)
        return g_steal_pointer(&process);
    else {
        g_autofree char *log = process_log(process, 500);
        g_set_error(error, PB_ERROR, PB_ERROR_FAILED,
                    "The supervisor of `%s` ended early. Try again. %s", launch->command, log);
    }
    return NULL;
}

void process_free(Process *process)
{
    if (!process)
        return;
    g_string_free(process->out, TRUE);
    g_string_free(process->err, TRUE);
    g_free(process);
}

char *process_failure(const Process *process)
{
    int status = process->outcome.status;
    if (process->outcome.timed_out) {
        g_autofree char *duration = text_duration(process->outcome.wall_seconds);
        return g_strdup_printf("was still running after %s", duration);
    }
    if (WIFSIGNALED(status))
        return g_strdup_printf("was ended by signal %d (%s)", WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)));
    return status ? g_strdup_printf("exited %d", WEXITSTATUS(status)) : NULL;
}

gboolean process_check_disk(const Process *process, const char *folder, GError **error)
{
    struct statvfs disk;
    g_autofree char *log = process_log(process, 1 << 20);
    if (!g_regex_match_simple(
            "No space left on device|Disk quota exceeded|File size limit exceeded", log, 0, 0) &&
        (statvfs(folder, &disk) != 0 || disk.f_bavail * disk.f_frsize >= FULL_DISK_BYTES))
        return TRUE;
    errno = ENOSPC;
    return fail_errno(error, "work in", folder);
}

char *process_log(const Process *process, size_t bytes)
{
    g_autofree char *out = text_end(process->out->str, process->out->len, bytes);
    g_autofree char *err = text_end(process->err->str, process->err->len, bytes);
    return g_strchomp(g_strconcat(out, err, NULL));
}
