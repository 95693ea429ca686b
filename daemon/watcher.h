/* Notices new commits: at the start, on a hook's request, on one in the database, and by polling.
 */
#pragma once

#include "daemon/chore.h"
#include "model/operator.h"

typedef struct Watcher Watcher;

/* One watches the folders and a `remote` one the URLs, so that no hook waits for a network. */
Watcher *watcher_new(const Operator *settings, gboolean remote, GError **error);
void watcher_free(Watcher *watcher);

/* Turns readable when a hook has made a request. Then call watcher_hear(), and poke the chore. */
int watcher_descriptor(const Watcher *watcher);
void watcher_hear(Watcher *watcher);

/* Its data is the Watcher. */
ChoreStep watcher_step;
