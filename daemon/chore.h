/* A thread of the daemon, with its own connection, that sleeps until it has something to do. */
#pragma once

#include "store/store.h"

#include <gio/gio.h>

/* Does some of what there is to do. It may lower `*wait`, the seconds after which it is called
 * again without a poke, from its INFINITY. A failure is logged, and it is tried again later. */
typedef gboolean ChoreStep(Store *store, GCancellable *stopping, void *data, double *wait,
                           GError **error);

typedef struct Chore Chore;

/* Calls `step` at once. `stopping` is borrowed. */
Chore *chore_start(const char *name, ChoreStep *step, void *data, GCancellable *stopping,
                   GError **error);
/* Has `step` called once more, after any call under way. From any thread. */
void chore_poke(Chore *chore);
/* Once `stopping` has fired: waits for the thread and frees `chore`, which may be NULL. FALSE if it
 * still runs at the monotonic time `deadline`. */
gboolean chore_finish(Chore *chore, gint64 deadline);

/* The seconds to wait after one more failure than `failures`: one, doubling up to an hour. */
int chore_backoff(gint64 failures);

/* Writes a line of the daemon's log, to standard error. */
void chore_log(const char *format, ...) G_GNUC_PRINTF(1, 2);
