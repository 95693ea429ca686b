/* Errors from libgit2, and the git program for what libgit2 cannot do. */
#include "repo/internal.h"

#include <errno.h>
#include <gio/gio.h>

/* A hook inherits these, and they would point git at the wrong repository. */
static const char *const hook_variables[] = {
    "GIT_DIR",        "GIT_WORK_TREE",        "GIT_INDEX_FILE",
    "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",     "GIT_QUARANTINE_PATH",
};

/* Both libgit2 and git keep errno only as text. */
static gboolean fail_because(GError **error, PbError code, const char *reason)
{
    gboolean full = strcasestr(reason, g_strerror(ENOSPC)) || strstr(reason, g_strerror(EDQUOT));
    return fail(error, full ? PB_ERROR_FAILED : code, "%s%s%s", reason,
                g_str_has_suffix(reason, ".") ? "" : ".",
                full ? " The disk is full: free some space, then try again." : "");
}

gboolean fail_git(GError **error, PbError code, const char *action, ...)
{
    const git_error *last = git_error_last();
    va_list arguments;
    va_start(arguments, action);
    g_autofree char *what = g_strdup_vprintf(action, arguments);
    va_end(arguments);

    gboolean machine = last && (last->klass == GIT_ERROR_OS || last->klass == GIT_ERROR_NOMEMORY);
    fail_because(error, machine ? PB_ERROR_FAILED : code, last ? last->message : "libgit2 failed");
    g_prefix_error(error, "Cannot %s: ", what);
    return FALSE;
}

static GSubprocess *start(const Command *command, const char *const *argv, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDERR_PIPE | (command->input ? G_SUBPROCESS_FLAGS_STDIN_PIPE : 0) |
        (command->output_file ? 0 : G_SUBPROCESS_FLAGS_STDOUT_PIPE));
    g_subprocess_launcher_set_cwd(launcher, command->folder);
    if (command->output_file)
        g_subprocess_launcher_set_stdout_file_path(launcher, command->output_file);
    for (size_t i = 0; i < G_N_ELEMENTS(hook_variables); i++)
        g_subprocess_launcher_unsetenv(launcher, hook_variables[i]);
    g_subprocess_launcher_setenv(launcher, "LC_ALL", "C", TRUE);
    /* Otherwise a server that falls silent is waited for without end. */
    g_subprocess_launcher_setenv(launcher, "GIT_HTTP_LOW_SPEED_LIMIT", "1", FALSE);
    g_subprocess_launcher_setenv(launcher, "GIT_HTTP_LOW_SPEED_TIME", "120", FALSE);
    for (const char *const *setting = command->env; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        g_subprocess_launcher_setenv(launcher, parts[0], parts[1], TRUE);
    }
    return g_subprocess_launcher_spawnv(launcher, argv, error);
}

static char *text_of(GBytes *bytes)
{
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return g_strchomp(g_strndup(data ? data : "", size));
}

char *command_run(const Command *command, const char *const *argv, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) output = NULL;
    g_autoptr(GBytes) complaint = NULL;
    g_autoptr(GSubprocess) process = start(command, argv, &cause);
    if (!process ||
        !g_subprocess_communicate(process, command->input, NULL, &output, &complaint, &cause)) {
        g_set_error(error, PB_ERROR, PB_ERROR_FAILED, "%s. Check that %s is installed.",
                    cause->message, argv[0]);
        return NULL;
    }
    if (g_subprocess_get_successful(process))
        return text_of(output);

    g_autofree char *text = text_of(complaint);
    g_autofree char *reason = g_strdelimit(g_utf8_make_valid(text, -1), "\r\n", ' ');
    if (g_subprocess_get_if_signaled(process))
        g_set_error(error, PB_ERROR, PB_ERROR_FAILED, "%s was ended by a signal.", argv[0]);
    else
        fail_because(error, command->code, *reason ? reason : "git failed");
    return NULL;
}

gboolean command_succeeds(const Command *command, const char *const *argv, GError **error)
{
    g_autofree char *output = command_run(command, argv, error);
    return output != NULL;
}

char *command_alternates(const char *folder)
{
    g_autofree char *escaped = g_strescape(folder, NULL);
    return g_strdup_printf("GIT_ALTERNATE_OBJECT_DIRECTORIES=\"%s\"", escaped);
}
