/* Hearing of changes to the database, from any process, without polling.
 *
 * Every commit that changes a project, a branch (or its series), a job or a regression is announced
 * by itself, once it can be read. Writers need do nothing. */
#pragma once

#include "model/json.h"
#include "store/store.h"

/* A descriptor that turns readable at each announcement, or -1. The caller closes it. */
int store_listen(GError **error);
/* Makes it wait again. Call this before reading what changed, so that nothing is missed. */
void store_drain(int listener);

/* What changed after the entry `after`, oldest first and at most `limit`: objects with "id", "kind"
 * ("project", "branch", "job" or "regression") and "subject", its id. Each subject appears once, at
 * its last change. A regression that its bisection did not bear out no longer exists. */
json_object *store_news(Store *store, gint64 after, int limit, GError **error);
/* The id of the newest entry; 0 where there is none. */
gboolean store_latest_news(Store *store, gint64 *id, GError **error);
