/* The perfbisect command: picks the subcommand, and prints its error. */
#include "cli/commands.h"
#include "cli/terminal.h"
#include "model/error.h"
#include "model/text.h"

#include <locale.h>
#include <signal.h>

static const struct {
    const char *name;
    CommandMain *main;
    const char *summary;
    const char *heading; /* of the group that starts here */
} commands[] = {
    {"run", command_run_range, "find the commit that changed a benchmark in GOOD..BAD", "Bisect"},
    {"start", command_start, "begin a bisection whose ends you will mark", NULL},
    {"good", command_mark, "mark a revision as good", NULL},
    {"bad", command_mark, "mark a revision as bad", NULL},
    {"skip", command_mark, "never measure a revision or a range", NULL},
    {"status", command_status, "show the progress or the result", NULL},
    {"log", command_log, "show what was built and measured", NULL},
    {"resume", command_resume, "carry on after an interruption, or with more time", NULL},
    {"reset", command_reset, "put the bisection aside", NULL},
    {"compare", command_compare, "measure two revisions; fail on a regression", "Compare"},
    {"explain", command_explain, "say why two revisions differ", NULL},
    {"init", command_init, "write a " CONFIG_FILE " for this repository", "Watch a repository"},
    {"hook", command_hook, "install or remove the git hooks", NULL},
    {"daemon", command_daemon, "run queued work, and serve the dashboard", NULL},
    {"token", command_token, "print the token for the dashboard and the API", NULL},
    {"track", command_track, "measure a history", NULL},
    {"import", command_import, "store another tool's results", NULL},
    {"doctor", command_doctor, "check counters, permissions, tools and noise", "Maintain"},
    {"export", command_export, "print what is stored", NULL},
    {"backup", command_backup, "copy the database", NULL},
    {"gc", command_gc, "free disk space", NULL},
    {"work", command_work, "do one task on a Slurm node; the daemon calls this", NULL},
};

static int print_help(void)
{
    say("Usage: perfbisect COMMAND [OPTIONS]\n\n"
        "Finds the commit that changed a program's speed, and says why:\n\n"
        "  perfbisect run v1.0..main --build 'make -j4' -- ./program input\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i].heading)
            say_bold("\n%s\n", commands[i].heading);
        say("  %-9s %s\n", commands[i].name, commands[i].summary);
    }
    say("\n`perfbisect COMMAND --help` lists a command's options.\n");
    return EXIT_ANSWERED;
}

static int dispatch(int argc, char **argv, GError **error)
{
    if (argc < 1 || g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[0]))
        return argc > 1 ? dispatch(2, (char *[]){argv[1], "--help", NULL}, error) : print_help();
    if (g_str_equal(argv[0], "--version")) {
        say("perfbisect " PERFBISECT_VERSION "\n");
        return EXIT_ANSWERED;
    }
    const char *names[G_N_ELEMENTS(commands) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(argv[0], commands[i].name))
            return commands[i].main(argc, argv, error);
        names[i] = commands[i].name;
    }
    g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                "There is no command \"%s\". Did you mean \"%s\"? `perfbisect --help` lists them.",
                argv[0], text_nearest(argv[0], names));
    return EXIT_ERROR;
}

int main(int argc, char **argv)
{
    /* Only the character set follows the user's locale: numbers are read by scripts. */
    setlocale(LC_CTYPE, "");
    /* A file size limit should read like a full disk, not end the process. */
    signal(SIGXFSZ, SIG_IGN);
    g_setenv("GIO_USE_VFS", "local", TRUE);

    g_autoptr(GError) error = NULL;
    int status = dispatch(argc - 1, argv + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        fail_errno(&error, "write", "the output");
    if (!error)
        return status;
    complain("perfbisect: %s\n", error->message);
    return EXIT_ERROR;
}
