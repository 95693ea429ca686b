/* A running srun or salloc. */
#include "runner/slurm/client.h"

#include "model/error.h"
#include "model/text.h"

#include <signal.h>

#define SHOWN_BYTES 500

static const char refusals[] = "[Ii]nvalid (partition|feature|account|qos|--)|unrecognized option|"
                               "configuration is not available|can ?not be satisfied|execve\\(\\)";

struct Client {
    GSubprocess *process;
    GDataInputStream *output;
    GCancellable *cancellable;
    gboolean answered;
};

/* Ctrl-C at the daemon's terminal is for the daemon. */
static void leave_session(gpointer data G_GNUC_UNUSED)
{
    setsid();
}

Client *client_start(const char *const *argv, const char *line, GCancellable *cancellable,
                     GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                  G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_child_setup(launcher, leave_session, NULL, NULL);
    /* A daemon that itself runs in an allocation must not put its work into that one. */
    g_subprocess_launcher_unsetenv(launcher, "SLURM_JOB_ID");
    g_subprocess_launcher_unsetenv(launcher, "SLURM_JOBID");
    GSubprocess *process = g_subprocess_launcher_spawnv(launcher, argv, error);
    if (!process) {
        g_prefix_error(error, "Install the package slurm-client: ");
        return NULL;
    }
    /* If it has ended already, client_await() will say why. */
    if (line)
        g_output_stream_printf(g_subprocess_get_stdin_pipe(process), NULL, cancellable, NULL,
                               "%s\n", line);
    Client client = {process, g_data_input_stream_new(g_subprocess_get_stdout_pipe(process)),
                     cancellable, FALSE};
    return g_memdup2(&client, sizeof client);
}

char *client_await(Client *client, const char *prefix, GError **error)
{
    g_autoptr(GString) said = g_string_new(NULL);
    for (;;) {
        g_autofree char *line =
            g_data_input_stream_read_line(client->output, NULL, client->cancellable, NULL);
        if (!line)
            break;
        if (g_str_has_prefix(line, prefix)) {
            client->answered = TRUE;
            return g_strdup(line + strlen(prefix));
        }
        g_string_append_printf(said, "%s\n", line);
    }
    g_autofree char *end = g_strchomp(text_end(said->str, said->len, SHOWN_BYTES));
    if (g_cancellable_is_cancelled(client->cancellable))
        g_set_error_literal(error, PB_ERROR, PB_ERROR_INTERRUPTED, "Interrupted.");
    else if (g_regex_match_simple(refusals, end, 0, 0))
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                    "Slurm refuses the job. Check \"slurm\" in daemon.yml, and that the nodes have "
                    "perfbisect at the same path: %s",
                    end);
    else
        g_set_error(error, PB_ERROR, PB_ERROR_BUSY,
                    "Slurm keeps losing the job. Check the nodes with `sinfo`: %s", end);
    return NULL;
}

static gpointer drain(gpointer data)
{
    Client *client = data;
    while (g_input_stream_skip(G_INPUT_STREAM(client->output), 4096, NULL, NULL) > 0)
        continue;
    g_object_unref(client->output);
    g_object_unref(client->process);
    g_free(client);
    return NULL;
}

void client_close(Client *client)
{
    if (!client)
        return;
    g_output_stream_close(g_subprocess_get_stdin_pipe(client->process), NULL, NULL);
    if (!client->answered)
        g_subprocess_send_signal(client->process, SIGTERM);
    /* It may take long to end where its node is gone, and a closed pipe would kill it before it has
     * given its nodes back. */
    g_thread_unref(g_thread_new("slurm", drain, client));
}
