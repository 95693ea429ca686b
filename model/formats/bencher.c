/* The Bencher Metric Format: {"benchmark": {"measure": {"value": 1}}}. */
#include "model/formats/reader.h"

/* The file has no units; these are those of Bencher's built-in measures. */
static const char *usual_unit(const char *measure)
{
    static const char *const units[][2] = {
        {"latency", "ns"}, {"throughput", "ops/s"}, {"build-time", "s"}, {"file-size", "B"}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(measure, units[i][0]) == 0)
            return units[i][1];
    return NULL;
}

/* A null value counts, so that it is reported. */
static gboolean is_measure(json_object *object)
{
    return member(object, "value") || json_object_object_get_ex(object, "value", NULL);
}

static gboolean read_measures(Reader *reader, const char *name, json_object *measures,
                              GError **error)
{
    json_object_object_foreach (measures, measure, entry) {
        Column column = {.name = name, .metric = measure, .usual_unit = usual_unit(measure)};
        if (is_measure(entry) && !reader_add_json(reader, &column, member(entry, "value"), error))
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
