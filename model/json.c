/* Short forms for building and reading json-c objects. */
#include "model/json.h"

#include <math.h>

static json_object *new_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

static json_object *new_number(double number)
{
    if (!isfinite(number))
        return NULL;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return json_object_new_double_s(number, g_ascii_formatd(text, sizeof text, "%.15g", number));
}

void json_set_text(json_object *object, const char *key, const char *text)
{
    if (text)
        json_object_object_add(object, key, new_text(text));
}

void json_set_number(json_object *object, const char *key, double number)
{
    json_object_object_add(object, key, new_number(number));
}

void json_set_int(json_object *object, const char *key, gint64 number)
{
    json_object_object_add(object, key, json_object_new_int64(number));
}

void json_set_flag(json_object *object, const char *key, gboolean value)
{
    json_object_object_add(object, key, json_object_new_boolean(value != FALSE));
}

json_object *json_set_array(json_object *object, const char *key)
{
    if (!json_get(object, key))
        json_object_object_add(object, key, json_object_new_array());
    return json_get(object, key);
}

json_object *json_set_object(json_object *object, const char *key)
{
    if (!json_get(object, key))
        json_object_object_add(object, key, json_object_new_object());
    return json_get(object, key);
}

void json_add_text(json_object *array, const char *text)
{
    json_object_array_add(array, new_text(text));
}

void json_add_number(json_object *array, double number)
{
    json_object_array_add(array, new_number(number));
}

json_object *json_add_object(json_object *array)
{
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

json_object *json_get(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

const char *json_text(json_object *object, const char *key)
{
    return json_object_get_string(json_get(object, key));
}

double json_number(json_object *object, const char *key)
{
    json_object *value = json_get(object, key);
    return value ? json_object_get_double(value) : NAN;
}

gint64 json_int(json_object *object, const char *key)
{
    return json_object_get_int64(json_get(object, key));
}

gboolean json_flag(json_object *object, const char *key)
{
    return json_object_get_boolean(json_get(object, key));
}

size_t json_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

const char *json_dump(json_object *object)
{
    return object ? json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
}

void json_set_texts(json_object *object, const char *key, const char *const *texts)
{
    json_object *array = texts ? json_set_array(object, key) : NULL;
    for (; texts && *texts; texts++)
        json_add_text(array, *texts);
}

GStrv json_texts(json_object *object, const char *key)
{
    json_object *array = json_get(object, key);
    if (!array)
        return NULL;
    GStrv texts = g_new0(char *, json_length(array) + 1);
    for (size_t i = 0; i < json_length(array); i++)
        texts[i] = g_strdup(json_object_get_string(json_at(array, i)));
    return texts;
}
