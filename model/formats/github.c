/* github-action-benchmark's custom JSON: [{"name": "x", "unit": "ms", "value": 1}]. */
#include "model/formats/reader.h"

/* The action gives a whole file one direction, so rates with no time among them settle it. */
static gboolean is_bigger_better(json_object *document)
{
    gboolean rates = FALSE;
    for (size_t i = 0; i < json_length(document); i++) {
        const char *unit = member_text(json_at(document, i), "unit");
        if (unit && unit_seconds(unit) > 0)
            return FALSE;
        rates = rates || (unit && unit_is_rate(unit));
    }
    return rates;
}

static gboolean read_document(Reader *reader, json_object *document, GError **error)
{
    gboolean higher = !reader->benchmark->better && is_bigger_better(document);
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
                         .unit = unit,
                         .better = higher ? BETTER_HIGHER : BETTER_UNSTATED};
        if (!reader_add_json(reader, &column, value, error))
            return FALSE;
    }
    return TRUE;
}

gboolean read_github(Reader *reader, GError **error)
{
    return reader_each_document(reader, "value", read_document, error);
}
