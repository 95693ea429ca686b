/* perfbisect token: prints the token for the dashboard and the API. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "model/operator.h"

int command_token(int argc, char **argv, GError **error)
{
    const Syntax syntax = {.usage = "",
                           .summary = "Prints the token that the dashboard and the API ask for."};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autofree char *token = arguments ? operator_token(error) : NULL;
    if (!token)
        return EXIT_ERROR;
    say("%s\n", token);
    return EXIT_ANSWERED;
}
