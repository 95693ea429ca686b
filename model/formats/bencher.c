/* The Bencher Metric Format: {"benchmark": {"measure": {"value": 1}}}. */
#include "model/formats/reader.h"

/* The file has no units; these are those of Bencher's built-in measures. */
static const struct {
    const char *measure, *unit;
} built_in[] = {
    {"latency", "ns"}, {"throughput", "ops/s"}, {"build-time", "s"}, {"file-size", "B"}};

/* Its place in that table, or else the table's length. */
static size_t rank_of(const char *measure)
{
    size_t rank = 0;
    while (rank < G_N_ELEMENTS(built_in) &&
           g_ascii_strcasecmp(measure, built_in[rank].measure) != 0)
        rank++;
    return rank;
}

static int by_rank(gconstpointer one, gconstpointer other)
{
    const char *a = *(const char *const *)one, *b = *(const char *const *)other;
    int order = (int)rank_of(a) - (int)rank_of(b);
    return order ? order : g_ascii_strcasecmp(a, b);
}

/* A null value counts, so that it is reported. */
static gboolean is_measure(json_object *object)
{
    return member(object, "value") || json_object_object_get_ex(object, "value", NULL);
}

/* A program that writes a hash table orders it anew in each run, and the first is the main one. */
static gboolean read_measures(Reader *reader, const char *name, json_object *measures,
                              GError **error)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    json_object_object_foreach (measures, key, entry) {
        if (is_measure(entry))
            g_ptr_array_add(sorted, key);
    }
    g_ptr_array_sort(sorted, by_rank);
    for (guint i = 0; i < sorted->len; i++) {
        const char *measure = sorted->pdata[i];
        size_t rank = rank_of(measure);
        Column column = {.name = name,
                         .metric = measure,
                         .usual_unit = rank < G_N_ELEMENTS(built_in) ? built_in[rank].unit : NULL};
        if (!reader_add_json(reader, &column, member(json_get(measures, measure), "value"), error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_document(Reader *reader, json_object *document, GError **error)
{
    if (!json_object_is_type(document, json_type_object))
        return TRUE;
    json_object_object_foreach (document, name, measures) {
        if (json_object_is_type(measures, json_type_object) &&
            !read_measures(reader, name, measures, error))
            return FALSE;
    }
    return TRUE;
}

gboolean read_bencher(Reader *reader, GError **error)
{
    return reader_each_document(reader, "value", read_document, error);
}
