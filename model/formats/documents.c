/* Finds JSON documents among log text, and reads their members leniently. */
#include "model/formats/reader.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

/* The first place that opens like an object, or like a list of them. */
static const char *next_opening(const char *text)
{
    for (; (text = strpbrk(text, "{[")); text++) {
        const char *brace = *text == '[' ? text + 1 + strspn(text + 1, " \t\n") : text;
        if (*brace == '{' && brace[1 + strspn(brace + 1, " \t\n")] == '"')
            return text;
    }
    return NULL;
}

static size_t count_bytes(const char *start, const char *end, char byte)
{
    size_t count = 0;
    for (; start < end; start++)
        count += *start == byte;
    return count;
}

static gboolean holds_key(const char *text, size_t length, const char *key)
{
    g_autofree char *part = g_ascii_strdown(text, length);
    g_autofree char *quoted = g_strdup_printf("\"%s\"", key);
    return strstr(part, quoted) != NULL;
}

gboolean reader_each_document(Reader *reader, const char *telltale, DocumentReader *read,
                              GError **error)
{
    const char *end = reader->text + strlen(reader->text);
    const char *start = next_opening(reader->text);
    if (start &&
        count_bytes(start, end, '{') + count_bytes(start, end, '[') > FORMATS_MAX_JSON_CONTAINERS)
        return fail(error, PB_ERROR_LIMIT,
                    "The results hold over %d JSON objects and lists. Split them up.",
                    FORMATS_MAX_JSON_CONTAINERS);
    if (start && count_bytes(start, end, ',') > FORMATS_MAX_JSON_VALUES)
        return fail(error, PB_ERROR_LIMIT, "The results hold over %d JSON values. Split them up.",
                    FORMATS_MAX_JSON_VALUES);

    g_autoptr(json_tokener) tokener = json_tokener_new();
    while (start) {
        json_tokener_reset(tokener);
        g_autoptr(json_object) document = json_tokener_parse_ex(tokener, start, end - start);
        size_t used = MAX(json_tokener_get_parse_end(tokener), 1);
        enum json_tokener_error fault = json_tokener_get_error(tokener);
        if (document && !read(reader, document, error))
            return FALSE;
        if (!document && holds_key(start, used, telltale))
            return fail(error, PB_ERROR_INVALID,
                        "The JSON is broken in line %zu: %s. Have the results written whole, to a "
                        "file of their own.",
                        count_bytes(reader->text, start + used, '\n') + 1,
                        fault == json_tokener_continue ? "it is cut short"
                                                       : json_tokener_error_desc(fault));
        start = next_opening(start + used);
    }
    return TRUE;
}

json_object *member(json_object *object, const char *key)
{
    if (!json_object_is_type(object, json_type_object))
        return NULL;
    json_object_object_foreach (object, name, value) {
        if (g_ascii_strcasecmp(name, key) == 0)
            return value;
    }
    return NULL;
}

const char *member_text(json_object *object, const char *key)
{
    return json_object_get_string(member(object, key));
}

gboolean reader_add_json(Reader *reader, const Column *column, json_object *number, GError **error)
{
    /* json-c gives this for any larger whole number. */
    gboolean clipped =
        json_object_is_type(number, json_type_int) && json_object_get_uint64(number) == G_MAXUINT64;
    g_autofree char *name = g_strstrip(g_strdup(column->name));
    Column tidy = *column;
    tidy.name = name;
    return reader_add(reader, &tidy, clipped ? "over 64 bits" : json_object_get_string(number),
                      error);
}
