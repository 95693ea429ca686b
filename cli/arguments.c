/* Reads a subcommand's arguments. */
#include "cli/arguments.h"

#include "cli/settings.h"
#include "model/error.h"
#include "repo/refs.h"

void arguments_free(Arguments *arguments)
{
    if (!arguments)
        return;
    g_strfreev(arguments->operands);
    g_clear_pointer(&arguments->repo, repo_close);
    config_free(arguments->config);
    g_free(arguments);
}

static void add_option(GOptionContext *context, GOptionEntry entry)
{
    g_option_context_add_main_entries(context, (GOptionEntry[]){entry, {0}}, NULL);
}

static GOptionContext *describe(const Syntax *syntax, Arguments *arguments, Settings *settings,
                                char **location)
{
    g_autofree char *usage = g_strconcat(syntax->usage ? syntax->usage : "",
                                         syntax->measures ? " [-- COMMAND...]" : "", NULL);
    GOptionContext *context = g_option_context_new(usage);
    g_option_context_set_summary(context, syntax->summary);
    if (syntax->options)
        g_option_context_add_main_entries(context, syntax->options, NULL);
    if (syntax->measures) {
        settings_add_options(settings, context);
        add_option(context, (GOptionEntry){"no-explain", 0, 0, G_OPTION_ARG_NONE,
                                           &arguments->no_explain, "Stop at the verdict", NULL});
    }
    if (syntax->json)
        add_option(context, (GOptionEntry){"json", 0, 0, G_OPTION_ARG_NONE, &arguments->json,
                                           "Print the result as JSON", NULL});
    if (syntax->repo || syntax->measures)
        add_option(context, (GOptionEntry){"repo", 'C', 0, G_OPTION_ARG_FILENAME, location,
                                           "Work on this repository", "PATH|URL"});
    return context;
}

static gboolean check_operands(const Syntax *syntax, char **operands, GError **error)
{
    int count = (int)g_strv_length(operands);
    if (count > syntax->max_operands)
        return fail(error, PB_ERROR_INVALID, "\"%s\" is one argument too many.%s See `%s --help`.",
                    operands[syntax->max_operands],
                    syntax->measures ? " The benchmark's command goes after --." : "",
                    g_get_prgname());
    return count >= syntax->min_operands ||
           fail(error, PB_ERROR_INVALID, "An argument is missing: `%s %s`.", g_get_prgname(),
                syntax->usage);
}

Arguments *arguments_parse(const Syntax *syntax, int argc, char **argv, GError **error)
{
    g_autofree char *name = g_strconcat("perfbisect ", argv[0], NULL);
    g_set_prgname(name);
    int own = 0;
    while (own < argc && !(syntax->measures && g_str_equal(argv[own], "--")))
        own++;
    g_autofree char **words = g_memdup2(argv, (own + 1) * sizeof *argv);
    words[own] = NULL;
    char **command = own + 1 < argc ? argv + own + 1 : NULL;

    g_autoptr(Arguments) arguments = g_new0(Arguments, 1);
    g_autoptr(Settings) settings = settings_new();
    g_autofree char *location = NULL;
    g_autoptr(GOptionContext) context = describe(syntax, arguments, settings, &location);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, &own, &words, &cause)) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID, "%s. See `%s --help`.", cause->message,
                    name);
        return NULL;
    }
    arguments->operands = g_strdupv(words + 1);
    arguments->typed = command != NULL;
    if (!check_operands(syntax, arguments->operands, error))
        return NULL;
    if ((syntax->repo || syntax->measures) &&
        !(arguments->repo = repo_open(location ? location : ".", error)))
        return NULL;
    if (syntax->measures &&
        (!repo_fetch(arguments->repo, error) ||
         !(arguments->config = settings_apply(settings, arguments->repo, command, error))))
        return NULL;
    return g_steal_pointer(&arguments);
}
