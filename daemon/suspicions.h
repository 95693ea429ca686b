/* From a step in a series to the bisection that confirms and names it. */
#pragma once

#include "store/branches.h"
#include "store/regressions.h"

/* The smallest change that tracking reacts to, as a fraction. */
double suspicions_threshold(const Config *config);

/* A slowdown to look into. */
typedef struct {
    Change change;
    const char *benchmark, *source; /* as in its series */
    gint64 older, newer;            /* the positions to bisect between */
} Suspect;

/* Queues one bisection for each range among `suspects`, so that their benchmarks share its builds,
 * and stores their changes. Those of kind "slower" are confirmed, and become a regression at once.
 */
gboolean suspicions_pursue(Store *store, const TrackedBranch *branch, GArray *suspects,
                           GError **error);

/* Searches the series that have new points for steps that nobody has noted, and pursues them. */
gboolean suspicions_raise(Store *store, GError **error);

/* Whether the series has since gone back by more than half of `change`. */
gboolean suspicions_undone(Store *store, const Change *change, gboolean *undone, GError **error);
