/* What jobs built and measured. */
#include "store/samples.h"

#include "store/query.h"

gint64 store_context(Store *store, const Context *context, GError **error)
{
    /* Looking first spares a write for each pair. */
    static const char *const ways[] = {
        "SELECT id FROM context WHERE (benchmark, definition, machine, toolchain) = (?, ?, ?, ?)",
        "INSERT INTO context (benchmark, definition, machine, toolchain) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET machine = machine RETURNING id"};
    gint64 id = 0;
    for (size_t i = 0; !id && i < G_N_ELEMENTS(ways); i++)
        if (!store_get(store, &id, error, ways[i], "ssss", context->benchmark, context->definition,
                       context->machine, context->toolchain))
            break;
    return id;
}

gint64 store_next_pair(Store *store, gint64 job, GError **error)
{
    gint64 last;
    if (!store_get(store, &last, error, "SELECT max(pair) FROM sample WHERE job = ?", "i", job))
        return 0;
    return last + 1;
}

gboolean store_add_sample(Store *store, gint64 job, gint64 context, const SamplePair *pair,
                          int side, GError **error)
{
    const Sample *sample = pair->samples[side];
    g_autoptr(json_object) figures = figures_to_json(sample->figures);
    return store_run(store, error,
                     "INSERT INTO sample (job, pair, side, context, purpose, revision, offset,"
                     " status, seconds, figures, output_hash, failure, log, taken)"
                     " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                     "iinissnsdssssd", job, pair->number, side, context, pair->purpose,
                     pair->commits[side].hex, pair->offset, sample_status_names[sample->status],
                     sample->seconds, json_dump(figures), sample->output_hash, sample->failure,
                     sample->log, (double)g_get_real_time() / G_USEC_PER_SEC);
}

static Sample *read_sample(Query *query)
{
    g_autoptr(json_object) figures = query_json(query, 8);
    Sample sample = {
        .status = query_enum(query, 6, sample_status_names),
        .seconds = query_double(query, 7),
        .figures = figures_from_json(figures),
        .output_hash = g_strdup(query_text(query, 9)),
        .failure = g_strdup(query_text(query, 10)),
        .log = g_strdup(query_text(query, 11)),
    };
    return g_memdup2(&sample, sizeof sample);
}

GPtrArray *store_pairs(Store *store, const PairFilter *filter, GError **error)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func((GDestroyNotify)sample_pair_free);
    g_autoptr(Query) query = query_new(
        store,
        "SELECT pair, side, benchmark, purpose, offset, revision, status, seconds, figures,"
        " output_hash, failure, log FROM sample JOIN context ON context.id = sample.context"
        " WHERE job = ? AND ? IN (0, context) AND pair > ? AND pair <= ? ORDER BY pair, side",
        "iiii", filter->job, filter->context, filter->after,
        filter->limit ? filter->after + filter->limit : G_MAXINT64);
    SamplePair *pair = NULL;
    while (query_next(query)) {
        if (!pair || pair->number != query_int(query, 0)) {
            pair = g_new0(SamplePair, 1);
            pair->number = query_int(query, 0);
            pair->benchmark = g_strdup(query_text(query, 2));
            pair->purpose = g_strdup(query_text(query, 3));
            pair->offset = (int)query_int(query, 4);
            g_ptr_array_add(pairs, pair);
        }
        int side = query_int(query, 1) != 0;
        pair->commits[side] = commit_id_from(query_text(query, 5));
        pair->samples[side] = read_sample(query);
    }
    return query_check(query, error) ? g_steal_pointer(&pairs) : NULL;
}

gboolean store_add_build(Store *store, gint64 job, const BuildRecord *record, GError **error)
{
    return store_run(store, error,
                     "INSERT INTO build (job, revision, offset, variant, cached, seconds, failure,"
                     " log) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                     " cached = cached AND excluded.cached, seconds = excluded.seconds,"
                     " failure = excluded.failure, log = excluded.log",
                     "isnsndss", job, record->commit.hex, record->offset, record->variant,
                     record->cached, record->seconds, record->failure, record->log);
}

json_object *store_builds(Store *store, gint64 job, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT revision AS \"commit\", offset, variant, cached, seconds, failure, log"
                  " FROM build WHERE job = ? ORDER BY id",
                  "i", job);
    return query_rows(query, error);
}

json_object *store_cost(Store *store, gint64 job, GError **error)
{
    g_autoptr(Query) query =
        query_new(store,
                  "SELECT (SELECT count(*) FROM build WHERE job = ?1 AND NOT cached AND offset = 0)"
                  " AS builds,"
                  " (SELECT count(*) FROM build WHERE job = ?1 AND NOT cached AND offset > 0)"
                  " AS relinks,"
                  " count(*) AS runs, total(seconds) AS measuring_seconds"
                  " FROM sample WHERE job = ?1",
                  "i", job);
    g_autoptr(json_object) rows = query_rows(query, error);
    return rows ? json_object_get(json_at(rows, 0)) : NULL;
}
