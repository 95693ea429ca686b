/* Short forms for building and reading json-c objects. Getters accept NULL and missing keys. */
#pragma once

#include <glib.h>
#include <json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Sets nothing where `text` is NULL. Bytes that are not UTF-8 are replaced. */
void json_set_text(json_object *object, const char *key, const char *text);
/* Sets null where `number` is not finite. */
void json_set_number(json_object *object, const char *key, double number);
void json_set_int(json_object *object, const char *key, gint64 number);
void json_set_flag(json_object *object, const char *key, gboolean value);
/* Sets nothing where `texts` is NULL. */
void json_set_texts(json_object *object, const char *key, const char *const *texts);
/* Each returns the container under `key`, adding an empty one if there is none. */
json_object *json_set_array(json_object *object, const char *key);
json_object *json_set_object(json_object *object, const char *key);

void json_add_text(json_object *array, const char *text);
void json_add_number(json_object *array, double number);
/* Appends an empty object, and returns it. */
json_object *json_add_object(json_object *array);

json_object *json_get(json_object *object, const char *key);
/* NULL where missing. */
const char *json_text(json_object *object, const char *key);
/* The caller's; NULL where missing. */
GStrv json_texts(json_object *object, const char *key);
/* NAN where missing or null. */
double json_number(json_object *object, const char *key);
/* Zero where missing. */
gint64 json_int(json_object *object, const char *key);
gboolean json_flag(json_object *object, const char *key);
/* Zero for anything but an array. */
size_t json_length(json_object *array);
#define json_at json_object_array_get_idx

/* Compact text, valid until `object` changes or is freed; NULL for NULL. */
const char *json_dump(json_object *object);
