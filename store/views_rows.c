/* From rows to the API's JSON. */
#include "store/views_rows.h"

#include "model/error.h"

/* Writes the string's content as it is. */
static int write_unquoted(json_object *text, struct printbuf *out, int level, int flags)
{
    (void)level, (void)flags;
    return printbuf_memappend(out, json_object_get_string(text), json_object_get_string_len(text));
}

static json_object *apply_marks(json_object *row)
{
    json_object *marked = json_object_new_object();
    json_object_object_foreach (row, column, value) {
        g_autofree char *name = g_strndup(column, strcspn(column, "?{"));
        char mark = column[strlen(name)];
        if (mark == '{')
            json_object_set_serializer(value, write_unquoted, NULL, NULL);
        if (mark == '?')
            json_set_flag(marked, name, json_object_get_boolean(value));
        else
            json_object_object_add(marked, name, json_object_get(value));
    }
    return marked;
}

json_object *view_rows(Query *query, GError **error)
{
    json_object *rows = query_rows(query, error);
    for (size_t i = 0; i < json_length(rows); i++)
        json_object_array_put_idx(rows, i, apply_marks(json_at(rows, i)));
    return rows;
}

void view_missing(const Query *query, const char *what, gint64 id, GError **error)
{
    if (query_check(query, error))
        g_set_error(error, PB_ERROR, PB_ERROR_NOT_FOUND, "There is no %s %" G_GINT64_FORMAT ".",
                    what, id);
}

json_object *view_row(Query *query, const char *what, gint64 id, GError **error)
{
    g_autoptr(json_object) rows = view_rows(query, NULL);
    if (json_length(rows) > 0)
        return json_object_get(json_at(rows, 0));
    view_missing(query, what, id, error);
    return NULL;
}

json_object *view_page(Query *query, const char *name, const char *key, gint64 limit,
                       GError **error)
{
    json_object *rows = view_rows(query, error);
    if (!rows)
        return NULL;
    json_object *next = NULL;
    if (json_length(rows) > (size_t)limit) {
        json_object_array_del_idx(rows, limit, 1);
        next = json_object_get(json_get(json_at(rows, limit - 1), key));
    }
    json_object *page = json_object_new_object();
    json_object_object_add(page, name, rows);
    json_object_object_add(page, "next", next);
    return page;
}
