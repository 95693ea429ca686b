/* The database as a whole: copying it, reading it out, and removing what is old. */
#pragma once

#include "store/store.h"

/* Writes a consistent copy into the empty file `path`, while others carry on. */
gboolean store_backup(Store *store, const char *path, GError **error);
/* Reads the whole file, and fails if it is damaged. */
gboolean store_verify(Store *store, GError **error);

/* What can be exported. NULL-terminated. */
extern const char *const store_exports[];
typedef struct {
    const char *column;
    const char *value; /* NULL for none */
    gboolean number;
} Cell;

/* Gets each row, always with the same columns. */
typedef void ExportSink(const Cell *cells, int count, void *data);
/* `table` is an index into store_exports. Nothing private to a user, such as their environment, is
 * among the rows. */
gboolean store_export(Store *store, int table, ExportSink *sink, void *data, GError **error);

/* Removes the jobs that ended more than `seconds` ago, with their samples, but those that a change
 * or a regression rests on and each repository's current one. Series keep their points. Also
 * removes deleted branches with no job since then and no regression, and the points of commits that
 * were dropped before then. Sets how many jobs went. */
gboolean store_remove_old(Store *store, double seconds, gint64 *jobs, GError **error);
/* The names of the workloads that jobs may still need, as a set. */
GHashTable *store_needed_snapshots(Store *store, GError **error);
/* Gives the file's free space back. */
gboolean store_compact(Store *store, GError **error);
