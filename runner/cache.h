/* The build cache: plain folders under flock, least recently used out first.
 *
 * builds/KEY/ holds tree/ (the checkout), log, lock, and build.json, which is written last. A build
 * is never moved, so the absolute paths inside it stay true. */
#pragma once

#include "runner/build.h"

#include <gio/gio.h>

/* The limit in bytes: $PERFBISECT_CACHE_SIZE, or 10 GB. The compile cache takes a fifth. */
gboolean cache_limit(double *builds, double *compiled, GError **error);

/* An entry with only its paths set. */
Build *cache_entry(const char *key);
/* The finished build or remembered failure under `key`, or NULL. It does not wait. */
Build *cache_find(const char *key);
/* Likewise, but waits for whoever is making it, and where there is none (or a failure, with
 * `retry`) sets `*claimed` and returns an empty entry that is ours alone, to fill and to finish. */
Build *cache_claim(const char *key, gboolean retry, gboolean *claimed, GCancellable *cancellable,
                   GError **error);
/* Lets others use a claimed entry. A failure is remembered only if it is `lasting`. */
gboolean cache_finish(Build *build, gboolean lasting, GError **error);
/* Gives a claimed entry up. */
void cache_remove(const Build *build);

/* Counts a build that was just finished, and trims the cache if that takes it past `limit`. */
void cache_make_room(const Build *build, double limit);
/* Removes builds that nobody holds until the rest fit in `limit`. Returns the bytes freed. */
double cache_trim(double limit);
