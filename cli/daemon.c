/* perfbisect daemon: runs queued work, and serves the dashboard. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "daemon/projects.h"
#include "daemon/service.h"

static gboolean watch_current_repository(GError **error)
{
    g_autoptr(Repo) repo = repo_open(".", NULL);
    if (!repo)
        return TRUE;
    g_autoptr(Store) store = store_open(error);
    return store && projects_watch(store, repo, error);
}

int command_daemon(int argc, char **argv, GError **error)
{
    g_autofree char *listen = NULL;
    const GOptionEntry options[] = {
        {"listen", 0, 0, G_OPTION_ARG_STRING, &listen, "Where to serve; port 0 picks a free one",
         "HOST:PORT"},
        {0},
    };
    const Syntax syntax = {
        .summary = "Tracks this repository and those added before, runs queued jobs, and serves "
                   "the dashboard.\nIts settings are in " OPERATOR_FILE " in the state folder.",
        .usage = "",
        .options = options};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autoptr(Operator) settings = arguments ? operator_load(error) : NULL;
    if (!settings || !watch_current_repository(error))
        return EXIT_ERROR;
    if (listen) {
        g_free(settings->listen);
        settings->listen = g_steal_pointer(&listen);
    }
    g_autoptr(Service) service = service_start(settings, error);
    if (!service)
        return EXIT_ERROR;

    say("Listening on %s\n", service_address(service));
    /* Others can read the system's journal. */
    g_autofree char *link = g_getenv("JOURNAL_STREAM") ? NULL : service_sign_in_link(service);
    if (link)
        say("Sign in at %s\n", link);
    else
        say("Sign in with what `perfbisect token` prints.\n");
    fflush(stdout);
    if (!settings->sandbox)
        complain("The sandbox is off: whoever can push can run commands as this user.\n");
    service_run(service);
    return EXIT_ANSWERED;
}
