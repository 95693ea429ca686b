/* Reads YAML mappings into structs, by a table of their keys.
 *
 * Keys match whatever their letter case, and `_` stands for `-`. An unknown or repeated key is an
 * error that gives its line and the nearest known key. JSON is YAML, so what fields_to_json wrote
 * reads back the same way. */
#pragma once

#include "model/json.h"

#include <yaml.h>

/* Larger settings files are refused. */
#define FIELDS_MAX_BYTES (1 << 20)

typedef enum {
    FIELD_TEXT,      /* char * */
    FIELD_LIST,      /* GStrv, from one text or a list of them */
    FIELD_VARIABLES, /* GStrv of NAME=value, from a mapping or such a list */
    FIELD_FLAG,      /* gboolean */
    FIELD_COUNT,     /* int, 0 or more */
    FIELD_PERCENT,   /* double */
    FIELD_DURATION,  /* double, in seconds */
    FIELD_SIZE,      /* double, in bytes */
    FIELD_CUSTOM,    /* whatever `read` makes of it; its owner frees and writes it */
} FieldType;

typedef struct {
    const char *name; /* of the file, for messages */
    yaml_document_t document;
} Document;

/* A table ends with a row whose key is NULL. */
typedef struct {
    const char *key;
    FieldType type;
    size_t offset;
    gboolean (*read)(Document *document, yaml_node_t *value, void *record, GError **error);
} Field;

/* Reads a whole file's text into `record`, whose other members keep their values. */
gboolean fields_parse(const Field *fields, const char *name, const char *text, size_t length,
                      void *record, GError **error);
/* Frees what the fields of `record` own. */
void fields_clear(const Field *fields, void *record);
/* The fields that are set. */
json_object *fields_to_json(const Field *fields, const void *record);

/* For the readers of custom fields. */
gboolean fields_read(const Field *fields, Document *document, yaml_node_t *mapping, void *record,
                     GError **error);
/* The text of a single value, owned by the document; NULL with `error` for a list or mapping. */
const char *document_text(Document *document, yaml_node_t *node, GError **error);
/* One text or a list of them. */
GStrv document_list(Document *document, yaml_node_t *node, GError **error);
/* Calls `visit` for each key of `mapping`, until one fails. */
typedef gboolean DocumentVisit(Document *document, yaml_node_t *key, yaml_node_t *value, void *data,
                               GError **error);
gboolean document_each(Document *document, yaml_node_t *mapping, DocumentVisit *visit, void *data,
                       GError **error);
/* Sets "FILE:LINE: message", and returns FALSE. */
gboolean document_fail(Document *document, yaml_node_t *node, GError **error, const char *format,
                       ...) G_GNUC_PRINTF(4, 5);
