/* How often each place in the code was seen. */
#include "runner/explain/tally.h"

static guint hash_place(gconstpointer place)
{
    return g_int64_hash(&((const Place *)place)->address);
}

static gboolean same_place(gconstpointer left, gconstpointer right)
{
    const Place *a = left, *b = right;
    return a->function == b->function && a->address == b->address;
}

Tally *tally_new(void)
{
    Tally *tally = g_new0(Tally, 1);
    tally->functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tally->places = g_hash_table_new_full(hash_place, same_place, g_free, g_free);
    return tally;
}

void tally_free(Tally *tally)
{
    g_hash_table_unref(tally->functions);
    g_hash_table_unref(tally->places);
    g_free(tally);
}

gboolean sums_add(GHashTable *table, gconstpointer key, double weight)
{
    double *sum = g_hash_table_lookup(table, key);
    if (sum)
        *sum += weight;
    else
        g_hash_table_insert(table, (gpointer)key, g_memdup2(&weight, sizeof weight));
    return !sum;
}

void tally_add(Tally *tally, Place place, double weight)
{
    Place *key = g_memdup2(&place, sizeof place);
    if (!sums_add(tally->places, key, weight))
        g_free(key);
    sums_add(tally->functions, place.function, weight);
    tally->total += weight;
}

double tally_at(const Tally *tally, Place place)
{
    const double *sum = g_hash_table_lookup(tally->places, &place);
    return sum ? *sum : 0;
}

double tally_in(const Tally *tally, const Function *function)
{
    const double *sum = g_hash_table_lookup(tally->functions, function);
    return sum ? *sum : 0;
}
