/* Prepared statements. */
#include "store/query.h"

#include "model/error.h"

struct Query {
    Store *store;
    sqlite3_stmt *statement;
    GError *error;
};

static const char *advice(int code)
{
    switch (code & 0xff) {
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return "The disk is full or failing: free some space, then try again. What was stored is "
               "safe.";
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return STORE_DAMAGED;
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
        return "Check its permissions and the free space, or set PERFBISECT_HOME to a folder that "
               "you can write.";
    case SQLITE_BUSY:
        return "Another program keeps it locked: end that, then try again.";
    default:
        return "Try again, and report this if it stays.";
    }
}

gboolean store_fail(Store *store, GError **error)
{
    return fail(error, PB_ERROR_FAILED, "Cannot use the database %s: %s. %s", store->path,
                sqlite3_errmsg(store->db), advice(sqlite3_errcode(store->db)));
}

static int bind(sqlite3_stmt *statement, int index, char type, va_list *arguments)
{
    switch (type) {
    case 'i':
        return sqlite3_bind_int64(statement, index, va_arg(*arguments, gint64));
    case 'n':
        return sqlite3_bind_int(statement, index, va_arg(*arguments, int));
    case 'd':
        return sqlite3_bind_double(statement, index, va_arg(*arguments, double));
    default:
        return sqlite3_bind_text(statement, index, va_arg(*arguments, const char *), -1,
                                 SQLITE_TRANSIENT);
    }
}

static Query *prepare(Store *store, const char *sql, const char *types, va_list *arguments)
{
    Query *query = g_new0(Query, 1);
    query->store = store;
    int status = SQLITE_OK;
    if (!g_hash_table_steal_extended(store->statements, sql, NULL, (gpointer *)&query->statement))
        status = sqlite3_prepare_v2(store->db, sql, -1, &query->statement, NULL);
    for (int i = 0; status == SQLITE_OK && types[i]; i++)
        status = bind(query->statement, i + 1, types[i], arguments);
    if (status != SQLITE_OK)
        store_fail(store, &query->error);
    return query;
}

Query *query_new(Store *store, const char *sql, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    Query *query = prepare(store, sql, types, &arguments);
    va_end(arguments);
    return query;
}

void query_free(Query *query)
{
    if (query->statement) {
        sqlite3_reset(query->statement);
        sqlite3_clear_bindings(query->statement);
        g_hash_table_replace(query->store->statements, (gpointer)sqlite3_sql(query->statement),
                             query->statement);
    }
    g_clear_error(&query->error);
    g_free(query);
}

gboolean query_next(Query *query)
{
    if (query->error)
        return FALSE;
    int status = sqlite3_step(query->statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        store_fail(query->store, &query->error);
    return status == SQLITE_ROW;
}

gboolean query_check(const Query *query, GError **error)
{
    if (query->error)
        g_propagate_error(error, g_error_copy(query->error));
    return !query->error;
}

int query_columns(Query *query)
{
    return query->statement ? sqlite3_column_count(query->statement) : 0;
}

const char *query_name(Query *query, int column)
{
    return sqlite3_column_name(query->statement, column);
}

gboolean query_is_number(Query *query, int column)
{
    int type = sqlite3_column_type(query->statement, column);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

gboolean query_is_null(Query *query, int column)
{
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL;
}

gint64 query_int(Query *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

double query_double(Query *query, int column)
{
    return sqlite3_column_double(query->statement, column);
}

const char *query_text(Query *query, int column)
{
    return (const char *)sqlite3_column_text(query->statement, column);
}

json_object *query_json(Query *query, int column)
{
    const char *text = query_text(query, column);
    return text ? json_tokener_parse(text) : NULL;
}

int query_enum(Query *query, int column, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (g_strcmp0(names[i], query_text(query, column)) == 0)
            return i;
    return 0;
}

static json_object *read_row(Query *query)
{
    json_object *row = json_object_new_object();
    for (int i = 0; i < query_columns(query); i++) {
        const char *name = query_name(query, i);
        int type = sqlite3_column_type(query->statement, i);
        if (type == SQLITE_INTEGER)
            json_set_int(row, name, query_int(query, i));
        else if (type == SQLITE_FLOAT)
            json_set_number(row, name, query_double(query, i));
        else if (type != SQLITE_NULL)
            json_set_text(row, name, query_text(query, i));
    }
    return row;
}

json_object *query_rows(Query *query, GError **error)
{
    g_autoptr(json_object) rows = json_object_new_array();
    while (query_next(query))
        json_object_array_add(rows, read_row(query));
    return query_check(query, error) ? g_steal_pointer(&rows) : NULL;
}

/* Runs `query` to its end, and frees it. */
static gboolean finish(Query *query, gint64 *value, GError **error)
{
    *value = 0;
    while (query_next(query))
        *value = query_int(query, 0);
    /* RETURNING gives its rows before the commit, which can still fail. */
    gboolean ok = query_check(query, error);
    if (!ok)
        *value = 0;
    query_free(query);
    return ok;
}

gboolean store_run(Store *store, GError **error, const char *sql, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    Query *query = prepare(store, sql, types, &arguments);
    va_end(arguments);
    return finish(query, &(gint64){0}, error);
}

gboolean store_get(Store *store, gint64 *value, GError **error, const char *sql, const char *types,
                   ...)
{
    va_list arguments;
    va_start(arguments, types);
    Query *query = prepare(store, sql, types, &arguments);
    va_end(arguments);
    return finish(query, value, error);
}

gboolean store_script(Store *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || store_fail(store, error);
}
