/* perfbisect start: begins a bisection whose ends are still to be marked. */
#include "cli/bisection.h"
#include "cli/commands.h"
#include "cli/terminal.h"

int command_start(int argc, char **argv, GError **error)
{
    const Syntax syntax = {.summary =
                               "Begins a bisection. The marks `good` and `bad` then give its ends.",
                           .measures = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autoptr(Store) store = arguments ? store_open(error) : NULL;
    if (!store)
        return EXIT_ERROR;
    g_autoptr(Job) job = bisection_new(arguments);
    if (!bisection_add(store, job, error))
        return EXIT_ERROR;
    say("Now mark the ends: `perfbisect bad [REV]` and `perfbisect good [REV]`.\n");
    return EXIT_ANSWERED;
}
