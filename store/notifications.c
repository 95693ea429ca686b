/* What people are still to be told. */
#include "store/notifications.h"

#include "store/query.h"

json_object *store_next_notification(Store *store, GError **error)
{
    /* Each target hears of one regression's events in the order in which they happened. */
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT id, regression, event, target, body, attempts, due - unixepoch() AS wait"
                  " FROM notification WHERE NOT EXISTS (SELECT 1 FROM notification AS earlier"
                  "  WHERE earlier.regression = notification.regression"
                  "  AND earlier.target = notification.target AND earlier.id < notification.id)"
                  " ORDER BY due, id LIMIT 1",
                  "");
    return query_rows(query, error);
}

gboolean store_address_notification(Store *store, gint64 id, const char *const *targets,
                                    const char *body, GError **error)
{
    g_autoptr(Transaction) transaction = store_begin(store, error);
    if (!transaction)
        return FALSE;
    for (; *targets; targets++)
        if (!store_run(store, error,
                       "INSERT INTO notification (regression, event, target, body)"
                       " SELECT regression, event, ?, ? FROM notification WHERE id = ?",
                       "ssi", *targets, body, id))
            return FALSE;
    return store_remove_notification(store, id, error) && transaction_commit(transaction, error);
}

gboolean store_delay_notification(Store *store, gint64 id, int seconds, GError **error)
{
    return store_run(store, error,
                     "UPDATE notification SET attempts = attempts + 1, due = unixepoch() + ?"
                     " WHERE id = ?",
                     "ni", seconds, id);
}

gboolean store_remove_notification(Store *store, gint64 id, GError **error)
{
    return store_run(store, error, "DELETE FROM notification WHERE id = ?", "i", id);
}

gboolean store_failing_notifications(Store *store, gint64 *count, GError **error)
{
    return store_get(store, count, error, "SELECT count(*) FROM notification WHERE attempts", "");
}

gboolean store_hasten_notifications(Store *store, GError **error)
{
    return store_run(store, error, "UPDATE notification SET due = 0", "");
}
