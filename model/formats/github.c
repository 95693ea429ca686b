/* github-action-benchmark's custom JSON: [{"name": "x", "unit": "ms", "value": 1}]. */
#include "model/formats/reader.h"

static gboolean read_document(Reader *reader, json_object *document, GError **error)
{
    for (size_t i = 0; i < json_length(document); i++) {
        json_object *entry = json_at(document, i);
        const char *name = member_text(entry, "name"), *unit = member_text(entry, "unit");
        json_object *value = member(entry, "value");
        if (!value && !unit)
            continue;
        if (!name || !*name)
            return fail(error, PB_ERROR_INVALID, "Entry %zu of the results has no name.", i + 1);
        Column column = {.name = name,
                         .metric = unit && unit_seconds(unit) > 0 ? "time" : "value",
                         .unit = unit};
        if (!reader_add_json(reader, &column, value, error))
            return FALSE;
    }
    return TRUE;
}

gboolean read_github(Reader *reader, GError **error)
{
    return reader_each_document(reader, "value", read_document, error);
}
