/* perfbisect work: what the daemon runs on a Slurm node. */
#include "runner/slurm/work.h"
#include "cli/arguments.h"
#include "cli/commands.h"

int command_work(int argc, char **argv, GError **error)
{
    const Syntax syntax = {.summary = "Builds or measures what the daemon asks for on standard "
                                      "input. The daemon runs it on Slurm's nodes."};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    return arguments && slurm_work(error) ? EXIT_ANSWERED : EXIT_ERROR;
}
