/* Other tools' results. */
#pragma once

#include "model/commit.h"
#include "model/sample.h"
#include "store/store.h"

typedef struct {
    gint64 project;
    CommitId commit;
    /* The benchmark that printed them: series are named "BENCHMARK/FIGURE", as measured ones are.
     * NULL names them by figure alone. */
    const char *benchmark;
    const char *machine;   /* a label, whose change starts a new segment; NULL for "imported" */
    const GArray *figures; /* as from formats_read() */
} Import;

/* Stores all or nothing; a figure that was imported for that commit before is replaced. They become
 * points on every tracked branch that has, or later gets, the commit among its first parents.
 * `branches` is set to how many have it now. The daemon is asked to look at the project. */
gboolean store_import(Store *store, const Import *import, int *branches, GError **error);
/* Makes points of what was imported for the commits of a branch's line after `position`. */
gboolean store_place_imports(Store *store, gint64 branch, gint64 position, GError **error);
