/* perfbisect backup: copies the database, also while the daemon runs. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "model/error.h"
#include "store/upkeep.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

static gboolean back_up(Store *store, const char *path, GError **error)
{
    GStatBuf status;
    if (g_lstat(path, &status) == 0)
        return fail(error, PB_ERROR_INVALID, "%s exists. Name a new file, or remove that one.",
                    path);
    /* The copy gets its name only once it is whole and on the disk. */
    g_autofree char *part = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(part, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_errno(error, "create", path);
    g_autofree char *absolute = g_canonicalize_filename(part, NULL);
    gboolean ok =
        store_backup(store, absolute, error) &&
        ((fsync(fd) == 0 && g_rename(part, path) == 0) || fail_errno(error, "write", path));
    close(fd);
    g_remove(part);
    return ok;
}

int command_backup(int argc, char **argv, GError **error)
{
    const Syntax syntax = {.usage = "FILE",
                           .summary = "Copies the database to a new FILE. The daemon may run.",
                           .min_operands = 1,
                           .max_operands = 1};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autoptr(Store) store = arguments ? store_open(error) : NULL;
    if (!store || !back_up(store, arguments->operands[0], error))
        return EXIT_ERROR;
    say("Copied the database to %s.\n", arguments->operands[0]);
    return EXIT_ANSWERED;
}
