/* perfbisect gc: frees disk space. Results are removed only when asked for. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "model/paths.h"
#include "model/text.h"
#include "runner/cache.h"
#include "runner/workload.h"
#include "store/upkeep.h"

#include <glib/gstdio.h>

/* A workload is copied before its job is stored, so a young one may be about to be needed. */
#define WORKLOAD_SECONDS 3600
/* A killed job leaves its scratch folders behind. A running one writes to its own. */
#define SCRATCH_SECONDS (2 * 24 * 3600)

/* Removes what is in `top`, unchanged for `seconds` and not in `needed`. Returns how many. */
static int sweep(const char *top, GHashTable *needed, int seconds)
{
    g_autoptr(GDir) folder = g_dir_open(top, 0, NULL);
    int count = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(top, name, NULL);
        GStatBuf status;
        if (!g_hash_table_contains(needed, name) && g_lstat(path, &status) == 0 &&
            status.st_mtime < time(NULL) - seconds) {
            paths_remove(path);
            count++;
        }
    }
    return count;
}

static gboolean remove_leftovers(Store *store, GError **error)
{
    g_autoptr(GHashTable) needed = store_needed_snapshots(store, error);
    if (!needed)
        return FALSE;
    g_autofree char *workloads = workload_folder("");
    g_autofree char *scratch = paths_cache("scratch");
    g_autofree char *slurm = paths_cache("slurm");
    int count = sweep(workloads, needed, WORKLOAD_SECONDS) +
                sweep(scratch, needed, SCRATCH_SECONDS) + sweep(slurm, needed, SCRATCH_SECONDS);
    say("Removed %d folder%s of ended jobs.\n", count, count == 1 ? "" : "s");
    return TRUE;
}

static gboolean remove_jobs(Store *store, const char *age, GError **error)
{
    double seconds;
    gint64 count;
    if (!text_parse_duration(age, &seconds, error) ||
        !store_remove_old(store, seconds, &count, error))
        return FALSE;
    say("Removed %" G_GINT64_FORMAT " job%s with their samples.\n", count, count == 1 ? "" : "s");
    return TRUE;
}

int command_gc(int argc, char **argv, GError **error)
{
    g_autofree char *age = NULL;
    const GOptionEntry options[] = {
        {"older-than", 0, 0, G_OPTION_ARG_STRING, &age,
         "Also remove jobs and deleted branches older than this, as in 90d", "DURATION"},
        {0},
    };
    const Syntax syntax = {
        .usage = "",
        .summary =
            "Removes the cached builds that are not in use, and the workloads of ended jobs.",
        .options = options};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    if (!arguments)
        return EXIT_ERROR;
    /* This comes first, since on a full disk the database may not open. */
    g_autofree char *freed = g_format_size((guint64)cache_trim(0));
    say("Removed %s of cached builds.\n", freed);
    g_autoptr(Store) store = store_open(error);
    return store && (!age || remove_jobs(store, age, error)) && remove_leftovers(store, error) &&
                   store_compact(store, error)
               ? EXIT_ANSWERED
               : EXIT_ERROR;
}
