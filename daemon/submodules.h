/* Takes a bisection on inside a submodule, where its culprit only moves that submodule. */
#pragma once

#include "daemon/session.h"

/* Returns the report on `benchmarks` from `older` to `newer`, and takes what it measures off
 * `*budget`. */
typedef json_object *RangeSearch(Session *session, const CommitId *older, const CommitId *newer,
                                 const GPtrArray *benchmarks, double *budget, GError **error);

/* Gives each such change of `report` a "submodule": its "path", and the "verdict" and "changes" of
 * the search inside it, which name the submodule's own commits. The outcome is a note too, and so
 * is a submodule that cannot be searched. */
gboolean submodules_descend(Session *session, json_object *report, RangeSearch *search,
                            double *budget, GError **error);
