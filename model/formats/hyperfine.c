/* hyperfine --export-json. */
#include "model/formats/reader.h"

#include <string.h>

/* A parameter that only the preparation uses leaves several rows with one command. */
static char *name_of(json_object *result, const char *command)
{
    GString *name = g_string_new(command);
    json_object *parameters = member(result, "parameters");
    if (json_object_is_type(parameters, json_type_object)) {
        json_object_object_foreach (parameters, key, value) {
            const char *text = json_object_get_string(value);
            if (text && name->len <= FORMATS_MAX_NAME_BYTES && !strstr(command, text))
                g_string_append_printf(name, " (%s=%s)", key, text);
        }
    }
    return g_string_free(name, FALSE);
}

/* With --ignore-failure, a command that dies at once would look fast. */
static gboolean check_exits(json_object *result, const char *name, GError **error)
{
    json_object *codes = member(result, "exit_codes");
    for (size_t i = 0; i < json_length(codes); i++) {
        const char *code = json_object_get_string(json_at(codes, i));
        double status;
        if (!code)
            return fail(error, PB_ERROR_INVALID, "Under hyperfine, a signal ended %s.", name);
        if (!number_parse(code, &status, NULL) || status != 0)
            return fail(error, PB_ERROR_INVALID, "Under hyperfine, %s exited %s.", name, code);
    }
    return TRUE;
}

static gboolean read_result(Reader *reader, json_object *result, GError **error)
{
    const char *command = member_text(result, "command");
    if (!command || !*command)
        return !member(result, "times") ||
               fail(error, PB_ERROR_INVALID, "One of hyperfine's results names no command.");
    g_autofree char *name = name_of(result, command);
    if (!check_exits(result, name, error))
        return FALSE;

    Column column = {.name = name, .metric = "time", .unit = "s", .better = BETTER_LOWER};
    json_object *times = member(result, "times");
    for (size_t i = 0; i < json_length(times); i++)
        if (!reader_add_json(reader, &column, json_at(times, i), error))
            return FALSE;
    json_object *summary = member(result, member(result, "median") ? "median" : "mean");
    if (!json_length(times) && !reader_add_json(reader, &column, summary, error))
        return FALSE;

    static const char *const extras[][2] = {{"user", "user-time"}, {"system", "system-time"}};
    column.optional = TRUE;
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
        json_object *value = member(result, extras[i][0]);
        column.metric = extras[i][1];
        if (value && !reader_add_json(reader, &column, value, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_document(Reader *reader, json_object *document, GError **error)
{
    json_object *results = member(document, "results");
    for (size_t i = 0; i < json_length(results); i++)
        if (!read_result(reader, json_at(results, i), error))
            return FALSE;
    return TRUE;
}

gboolean read_hyperfine(Reader *reader, GError **error)
{
    return reader_each_document(reader, "results", read_document, error);
}
