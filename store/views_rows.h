/* From rows to the API's JSON, for the store/views files alone. A column's name may end in a mark
 * that is taken off: "?" makes it true or false, and "{}" says that it holds JSON. */
#pragma once

#include "store/query.h"
#include "store/views.h"

json_object *view_rows(Query *query, GError **error);
/* Sets `error` for a query that gave no row: it failed, or there is no `what` of that `id`. */
void view_missing(const Query *query, const char *what, gint64 id, GError **error);
/* The one row, or else view_missing(). */
json_object *view_row(Query *query, const char *what, gint64 id, GError **error);
/* A list named `name`, from a query for one row more than `limit`. `key` gives its cursor. */
json_object *view_page(Query *query, const char *name, const char *key, gint64 limit,
                       GError **error);

/* The bound on the key of a list that starts at its lowest, and of one that starts at its highest.
 */
static inline gint64 view_above(const Selection *selection)
{
    return selection->paged ? selection->cursor : G_MININT64;
}

static inline gint64 view_below(const Selection *selection)
{
    return selection->paged ? selection->cursor : G_MAXINT64;
}
