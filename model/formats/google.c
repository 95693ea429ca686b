/* Google Benchmark's JSON. */
#include "model/formats/reader.h"

/* Any other member of a row is one of the benchmark's own counters. */
static const char *const row_keys[] = {"aggregate_name", "aggregate_unit",
                                       "cpu_time",       "error_message",
                                       "error_occurred", "family_index",
                                       "iterations",     "label",
                                       "name",           "per_family_instance_index",
                                       "real_time",      "repetition_index",
                                       "repetitions",    "run_name",
                                       "run_type",       "skip_message",
                                       "skipped",        "threads",
                                       "time_unit",      NULL};

static gboolean says(json_object *row, const char *key, const char *word)
{
    const char *text = member_text(row, key);
    return text && g_ascii_strcasecmp(text, word) == 0;
}

static const char *name_of(json_object *row)
{
    return member_text(row, member(row, "run_name") ? "run_name" : "name");
}

static gboolean read_counters(Reader *reader, json_object *row, const char *name, GError **error)
{
    json_object_object_foreach (row, key, value) {
        g_autofree char *lower = g_ascii_strdown(key, -1);
        Column column = {.name = name, .metric = key, .optional = TRUE};
        if (g_str_equal(lower, "bytes_per_second"))
            column.unit = "B/s";
        else if (g_str_equal(lower, "items_per_second"))
            column.unit = "items/s";
        column.better = column.unit ? BETTER_HIGHER : BETTER_UNSTATED;
        if (!g_strv_contains(row_keys, lower) && !reader_add_json(reader, &column, value, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_row(Reader *reader, json_object *row, const char *name, GError **error)
{
    const char *unit = member_text(row, "time_unit");
    Column column = {
        .name = name, .metric = "time", .unit = unit ? unit : "ns", .better = BETTER_LOWER};
    if (unit_seconds(column.unit) == 0)
        return fail(error, PB_ERROR_INVALID,
                    "The time of %s is in \"%s\", which is no unit of time.", name, unit);
    if (!reader_add_json(reader, &column, member(row, "real_time"), error))
        return FALSE;
    json_object *cpu_time = member(row, "cpu_time");
    column.metric = "cpu-time";
    column.optional = TRUE;
    return (!cpu_time || reader_add_json(reader, &column, cpu_time, error)) &&
           read_counters(reader, row, name, error);
}

/* Whether the row holds the times of one repetition, or else, for a benchmark that has no such
 * row (--benchmark_report_aggregates_only), their median. */
static gboolean is_sample(Reader *reader, json_object *row, const char *name, GHashTable *seen)
{
    if (says(row, "run_type", "aggregate"))
        return says(row, "aggregate_name", "median") && g_hash_table_add(seen, (char *)name);
    if (member(row, "big_o") || member(row, "rms"))
        return FALSE;
    g_hash_table_add(seen, (char *)name);
    if (!says(row, "error_occurred", "true") && !says(row, "skipped", "true"))
        return TRUE;
    const char *why =
        member_text(row, member(row, "error_message") ? "error_message" : "skip_message");
    reader_note(reader, "%.200s did not run: %.200s", name, why ? why : "no reason given.");
    return FALSE;
}

static gboolean read_document(Reader *reader, json_object *document, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    json_object *rows = member(document, "benchmarks");
    for (size_t i = 0; i < json_length(rows); i++) {
        json_object *row = json_at(rows, i);
        const char *name = name_of(row);
        if (!name && member(row, "real_time"))
            return fail(error, PB_ERROR_INVALID, "Row %zu of the results has no name.", i + 1);
        if (name && is_sample(reader, row, name, seen) && !read_row(reader, row, name, error))
            return FALSE;
    }
    for (size_t i = 0; i < json_length(rows); i++) {
        json_object *row = json_at(rows, i);
        if (member(row, "real_time") && g_hash_table_add(seen, (char *)name_of(row)))
            reader_note(reader, "%.200s has only aggregates, and no median.", name_of(row));
    }
    return TRUE;
}

gboolean read_google(Reader *reader, GError **error)
{
    return reader_each_document(reader, "benchmarks", read_document, error);
}
