/* What people are still to be told. */
#pragma once

#include "model/json.h"
#include "store/store.h"

/* The one to deal with next, with id, regression, event, attempts, wait (seconds until it is due)
 * and, once it is addressed, target and body. An array of that one, or an empty one. */
json_object *store_next_notification(Store *store, GError **error);
/* Replaces one by a copy for each of NULL-terminated `targets`. */
gboolean store_address_notification(Store *store, gint64 id, const char *const *targets,
                                    const char *body, GError **error);
/* Counts a failed attempt. */
gboolean store_delay_notification(Store *store, gint64 id, int seconds, GError **error);
gboolean store_remove_notification(Store *store, gint64 id, GError **error);
/* Sets how many have had a failed attempt. */
gboolean store_failing_notifications(Store *store, gint64 *count, GError **error);
/* Makes all of them due. */
gboolean store_hasten_notifications(Store *store, GError **error);
