/* Brings a database up to the format of this version. */
#include "store/schema.h"

#include "model/error.h"
#include "store/query.h"

#include <string.h>

const char schema_script[] =
#include "store/schema.inc"
    ;

/* The part of `script` after step `version`; NULL where it has no such step. */
static const char *steps_after(const char *script, gint64 version)
{
    if (version == 0)
        return script;
    g_autofree char *end =
        g_strdup_printf("PRAGMA user_version = %" G_GINT64_FORMAT ";\n", version);
    const char *found = strstr(script, end);
    return found ? found + strlen(end) : NULL;
}

static const char *missing_steps(Store *store, const char *script, GError **error)
{
    gint64 version;
    if (!store_get(store, &version, error, "PRAGMA user_version", ""))
        return NULL;
    const char *steps = steps_after(script, version);
    if (!steps)
        g_set_error(error, PB_ERROR, PB_ERROR_FAILED,
                    "The database %s has format %" G_GINT64_FORMAT ", from a newer perfbisect. "
                    "Upgrade perfbisect, or set PERFBISECT_HOME to another folder.",
                    store->path, version);
    return steps;
}

gboolean schema_migrate(Store *store, const char *script, GError **error)
{
    const char *steps = missing_steps(store, script, error);
    if (!steps || !*steps)
        return steps != NULL;

    /* Ask again under the write lock: another process may have been quicker. */
    g_autoptr(Transaction) transaction = store_begin(store, error);
    if (!transaction || !(steps = missing_steps(store, script, error)))
        return FALSE;
    if (sqlite3_exec(store->db, steps, NULL, NULL, NULL) != SQLITE_OK)
        return store_fail(store, error);
    return transaction_commit(transaction, error);
}
