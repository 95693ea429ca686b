/* The subcommands, a file each. One gets its own name as argv[0], and returns the exit status. With
 * EXIT_ERROR it sets `error`, which main() prints. */
#pragma once

#include <glib.h>

enum {
    EXIT_ANSWERED = 0,
    EXIT_REGRESSION = 1,
    EXIT_ERROR = 2,
    EXIT_INCONCLUSIVE = 3,
};

typedef int CommandMain(int argc, char **argv, GError **error);

CommandMain command_run_range, command_start, command_mark, command_status, command_log,
    command_resume, command_reset, command_work;
CommandMain command_compare, command_explain, command_init, command_track, command_import,
    command_export, command_hook, command_daemon, command_doctor, command_gc, command_backup,
    command_token;
