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

static gboolean run_steps(Store *store, const char *script, GError **error)
{
    /* Ask again under the write lock: another process may have been quicker. */
    g_autoptr(Transaction) transaction = store_begin(store, error);
    const char *steps = transaction ? missing_steps(store, script, error) : NULL;
    gint64 orphans;
    if (!steps || !store_script(store, steps, error) ||
        !store_get(store, &orphans, error, "SELECT count(*) FROM pragma_foreign_key_check", ""))
        return FALSE;
    if (orphans)
        return fail(error, PB_ERROR_FAILED,
                    "Cannot upgrade the database %s: rows would lose what they refer to. It is "
                    "unchanged. Go back to the earlier perfbisect, and report this.",
                    store->path);
    return transaction_commit(transaction, error);
}

gboolean schema_migrate(Store *store, const char *script, GError **error)
{
    /* With foreign keys on, dropping a table to rebuild it would delete the rows that refer to it.
     * They cannot be switched inside a transaction. */
    const char *steps = missing_steps(store, script, error);
    return steps &&
           (!*steps || (store_script(store, "PRAGMA foreign_keys = OFF", error) &&
                        run_steps(store, script, error))) &&
           store_script(store, "PRAGMA foreign_keys = ON", error);
}
