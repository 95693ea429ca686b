/* Reads YAML mappings into structs, by a table of their keys. */
#include "model/fields.h"

#include "model/error.h"
#include "model/text.h"

/* libyaml takes quadratic time over nested brackets, and no setting nests this deep. */
#define MAX_DEPTH 32

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)

gboolean document_fail(Document *document, yaml_node_t *node, GError **error, const char *format,
                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, PB_ERROR_INVALID, "%s:%zu: %s", document->name, node->start_mark.line + 1,
                message);
}

static yaml_node_t *node_at(Document *document, int index)
{
    return yaml_document_get_node(&document->document, index);
}

static const char *scalar(const yaml_node_t *node)
{
    return (const char *)node->data.scalar.value;
}

/* Whether a key was given no value. */
static gboolean is_blank(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           g_strv_contains((const char *[]){"", "~", "null", NULL}, scalar(node));
}

const char *document_text(Document *document, yaml_node_t *node, GError **error)
{
    if (node->type == YAML_SCALAR_NODE)
        return scalar(node);
    document_fail(document, node, error,
                  "expected one value here. Quote it if it starts with [ or {, or holds \": \".");
    return NULL;
}

GStrv document_list(Document *document, yaml_node_t *node, GError **error)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    gboolean many = node->type == YAML_SEQUENCE_NODE;
    ptrdiff_t count = many ? node->data.sequence.items.top - node->data.sequence.items.start : 1;
    for (ptrdiff_t i = 0; i < count; i++) {
        yaml_node_t *item = many ? node_at(document, node->data.sequence.items.start[i]) : node;
        const char *text = document_text(document, item, error);
        if (!text)
            return NULL;
        g_strv_builder_add(list, text);
    }
    return g_strv_builder_end(list);
}

gboolean document_each(Document *document, yaml_node_t *mapping, DocumentVisit *visit, void *data,
                       GError **error)
{
    if (mapping->type != YAML_MAPPING_NODE)
        return document_fail(document, mapping, error, "expected lines of \"key: value\" here.");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        yaml_node_t *key = node_at(document, pair->key);
        if (!document_text(document, key, error))
            return FALSE;
        if (!g_hash_table_add(seen, key->data.scalar.value))
            return document_fail(document, key, error, "\"%s\" is given twice. Keep one.",
                                 scalar(key));
        if (!visit(document, key, node_at(document, pair->value), data, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean add_variable(Document *document, yaml_node_t *key, yaml_node_t *value, void *list,
                             GError **error)
{
    const char *text = document_text(document, value, error);
    if (!text)
        return FALSE;
    g_autofree char *variable = g_strconcat(scalar(key), "=", text, NULL);
    g_strv_builder_add(list, variable);
    return TRUE;
}

static GStrv read_variables(Document *document, yaml_node_t *node, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) list = NULL;
    if (node->type != YAML_MAPPING_NODE)
        list = document_list(document, node, error);
    else if (document_each(document, node, add_variable, builder, error))
        list = g_strv_builder_end(builder);
    for (char **entry = list; entry && *entry; entry++)
        if (!g_regex_match_simple("^[^=]+=", *entry, 0, 0)) {
            document_fail(document, node, error, "\"%s\" needs the form NAME=value.", *entry);
            return NULL;
        }
    return g_steal_pointer(&list);
}

static gboolean parse_flag(const char *text, gboolean *flag, GError **error)
{
    g_autofree char *word = g_ascii_strdown(text, -1);
    *flag = g_strv_contains((const char *[]){"true", "yes", "on", NULL}, word);
    return *flag || g_strv_contains((const char *[]){"false", "no", "off", NULL}, word) ||
           fail(error, PB_ERROR_INVALID, "\"%s\" is neither true nor false.", text);
}

static gboolean parse_scalar(FieldType type, const char *text, void *member, GError **error)
{
    guint64 count = 0;
    switch (type) {
    case FIELD_FLAG:
        return parse_flag(text, member, error);
    case FIELD_COUNT:
        if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &count, error))
            return FALSE;
        *(int *)member = (int)count;
        return TRUE;
    case FIELD_PERCENT:
        return text_parse_percent(text, member, error);
    case FIELD_DURATION:
        return text_parse_duration(text, member, error);
    case FIELD_SIZE:
        return text_parse_size(text, member, error);
    default:
        g_free(*(char **)member);
        *(char **)member = g_strdup(text);
        return TRUE;
    }
}

static gboolean read_value(const Field *field, Document *document, yaml_node_t *value, void *record,
                           GError **error)
{
    void *member = G_STRUCT_MEMBER_P(record, field->offset);
    if (field->type == FIELD_CUSTOM)
        return field->read(document, value, record, error);
    if (field->type == FIELD_LIST || field->type == FIELD_VARIABLES) {
        GStrv *list = member;
        g_strfreev(*list);
        *list =
            (field->type == FIELD_LIST ? document_list : read_variables)(document, value, error);
        return *list != NULL;
    }
    g_autoptr(GError) cause = NULL;
    const char *text = document_text(document, value, error);
    return text && (parse_scalar(field->type, text, member, &cause) ||
                    document_fail(document, value, error, "%s: %s", field->key, cause->message));
}

typedef struct {
    const Field *fields;
    void *record;
    guint64 seen; /* a bit for each row */
} Reading;

static gboolean read_field(Document *document, yaml_node_t *key, yaml_node_t *value, void *data,
                           GError **error)
{
    Reading *reading = data;
    g_autofree char *name = g_strdelimit(g_ascii_strdown(scalar(key), -1), "_", '-');
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (const Field *field = reading->fields; field->key; field++) {
        g_ptr_array_add(known, (gpointer)field->key);
        if (!g_str_equal(field->key, name))
            continue;
        guint64 bit = G_GUINT64_CONSTANT(1) << (field - reading->fields);
        if (reading->seen & bit)
            return document_fail(document, key, error, "\"%s\" is given twice. Keep one.", name);
        reading->seen |= bit;
        return is_blank(value) || read_value(field, document, value, reading->record, error);
    }
    return document_fail(document, key, error, "unknown key \"%s\". Did you mean \"%s\"?",
                         scalar(key), text_nearest(name, (const char **)known->pdata));
}

gboolean fields_read(const Field *fields, Document *document, yaml_node_t *mapping, void *record,
                     GError **error)
{
    return is_blank(mapping) ||
           document_each(document, mapping, read_field, &(Reading){fields, record, 0}, error);
}

/* Checks the syntax, the depth, and that no second document would be passed over. */
static gboolean check_outline(const char *name, const char *text, size_t length, GError **error)
{
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    int depth = 0, mappings = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event))
            return fail(error, PB_ERROR_INVALID,
                        "%s:%zu: not valid YAML: %s. Indent with spaces, and quote a value that "
                        "holds \": \".",
                        name, parser.problem_mark.line + 1, parser.problem);
        type = event.type;
        size_t line = event.start_mark.line + 1;
        yaml_event_delete(&event);
        mappings += depth == 0 && type == YAML_MAPPING_START_EVENT;
        depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
        if (depth > MAX_DEPTH)
            return fail(error, PB_ERROR_LIMIT, "%s:%zu: nested more than %d deep.", name, line,
                        MAX_DEPTH);
        if (mappings > 1)
            return fail(error, PB_ERROR_INVALID,
                        "%s:%zu: a second document starts here. Remove the --- above it.", name,
                        line);
    }
    return TRUE;
}

gboolean fields_parse(const Field *fields, const char *name, const char *text, size_t length,
                      void *record, GError **error)
{
    if (length > FIELDS_MAX_BYTES)
        return fail(error, PB_ERROR_LIMIT, "%s is larger than the limit of 1 MiB.", name);
    if (!check_outline(name, text, length, error))
        return FALSE;

    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    Document document = {.name = name};
    if (!yaml_parser_load(&parser, &document.document))
        return fail(error, PB_ERROR_INVALID, "%s:%zu: not valid YAML: %s.", name,
                    parser.problem_mark.line + 1, parser.problem);
    yaml_node_t *root = yaml_document_get_root_node(&document.document);
    gboolean ok = !root || fields_read(fields, &document, root, record, error);
    yaml_document_delete(&document.document);
    return ok;
}

void fields_clear(const Field *fields, void *record)
{
    for (const Field *field = fields; field->key; field++) {
        void *member = G_STRUCT_MEMBER_P(record, field->offset);
        if (field->type == FIELD_TEXT)
            g_clear_pointer((char **)member, g_free);
        else if (field->type == FIELD_LIST || field->type == FIELD_VARIABLES)
            g_clear_pointer((GStrv *)member, g_strfreev);
    }
}

json_object *fields_to_json(const Field *fields, const void *record)
{
    json_object *json = json_object_new_object();
    for (const Field *field = fields; field->key; field++) {
        const void *member = G_STRUCT_MEMBER_P(record, field->offset);
        switch (field->type) {
        case FIELD_TEXT:
            json_set_text(json, field->key, *(char *const *)member);
            break;
        case FIELD_LIST:
        case FIELD_VARIABLES:
            json_set_texts(json, field->key, *(const char *const *const *)member);
            break;
        case FIELD_FLAG:
            json_set_flag(json, field->key, *(const gboolean *)member);
            break;
        case FIELD_COUNT:
            json_set_int(json, field->key, *(const int *)member);
            break;
        case FIELD_CUSTOM:
            break;
        default:
            if (*(const double *)member > 0)
                json_set_number(json, field->key, *(const double *)member);
        }
    }
    return json;
}
