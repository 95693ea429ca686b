/* A request and its reply. */
#include "web/http.h"

#include "model/error.h"
#include "model/text.h"

G_DEFINE_QUARK(perfbisect_http_error, http_error)

Request *request_new(Site *site, const char *target)
{
    Request *request = g_new0(Request, 1);
    request->site = site;
    request->target = g_strdup(target);
    request->path = g_strndup(target, strcspn(target, "?"));
    request->headers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    request->body = g_string_new(NULL);
    request->reply.status = HTTP_OK;
    request->reply.headers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return request;
}

void request_free(Request *request)
{
    g_free(request->target);
    g_free(request->path);
    g_clear_pointer(&request->query, g_hash_table_unref);
    g_hash_table_unref(request->headers);
    g_string_free(request->body, TRUE);
    g_clear_pointer(&request->signature, g_hmac_unref);
    g_clear_pointer(&request->reply.body, g_bytes_unref);
    g_hash_table_unref(request->reply.headers);
    g_free(request);
}

Store *request_store(Request *request)
{
    if (!request->store)
        request->store = site_borrow(request->site);
    return request->store;
}

const char *request_header(const Request *request, const char *name)
{
    return g_hash_table_lookup(request->headers, name);
}

const char *request_text(const Request *request, const char *name)
{
    const char *text = g_hash_table_lookup(request->query, name);
    return text && *text ? text : NULL;
}

const char *request_needed(const Request *request, const char *name, GError **error)
{
    const char *text = request_text(request, name);
    if (!text)
        g_set_error(error, HTTP_ERROR, HTTP_BAD_REQUEST, "The parameter %s is missing.", name);
    return text;
}

gboolean request_number(const Request *request, const char *name, gint64 least, gint64 most,
                        gint64 *value, GError **error)
{
    const char *text = request_text(request, name);
    return !text || g_ascii_string_to_signed(text, 10, least, most, value, NULL) ||
           refuse(error, HTTP_BAD_REQUEST,
                  "%s must be a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT ".",
                  name, least, most);
}

static gboolean check_keys(json_object *json, const char *const *known, GError **error)
{
    if (!json_object_is_type(json, json_type_object))
        return refuse(error, HTTP_BAD_REQUEST, "The body must be one JSON object, in UTF-8.");
    json_object_object_foreach (json, key, value) {
        (void)value;
        if (!g_strv_contains(known, key))
            return refuse(error, HTTP_BAD_REQUEST, "\"%s\" is not known here. Did you mean \"%s\"?",
                          key, text_nearest(key, known));
    }
    return TRUE;
}

json_object *request_json(const Request *request, const char *const *known, GError **error)
{
    const GString *body = request->body;
    size_t mark = g_str_has_prefix(body->str, "\uFEFF") ? strlen("\uFEFF") : 0;
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    g_autoptr(json_object) json =
        json_tokener_parse_ex(tokener, body->str + mark, (int)(body->len - mark));
    json_tokener_free(tokener);
    return check_keys(json, known, error) ? g_steal_pointer(&json) : NULL;
}

void reply_header(Reply *reply, const char *name, const char *value)
{
    g_hash_table_replace(reply->headers, (gpointer)name, g_strdup(value));
}

void reply_json(Reply *reply, json_object *json)
{
    const char *text = json_dump(json);
    reply->type = "application/json";
    reply->body = g_bytes_new(text, strlen(text));
}

static HttpStatus status_of(const GError *error)
{
    static const HttpStatus statuses[] = {
        [PB_ERROR_FAILED] = HTTP_SERVER_ERROR, [PB_ERROR_INVALID] = HTTP_BAD_REQUEST,
        [PB_ERROR_NOT_FOUND] = HTTP_NOT_FOUND, [PB_ERROR_LIMIT] = HTTP_TOO_LARGE,
        [PB_ERROR_BUSY] = HTTP_CONFLICT,       [PB_ERROR_INTERRUPTED] = HTTP_SERVER_ERROR,
    };
    if (error->domain == HTTP_ERROR)
        return error->code;
    return error->domain == PB_ERROR ? statuses[error->code] : HTTP_SERVER_ERROR;
}

void reply_error(Reply *reply, const GError *error)
{
    g_autoptr(json_object) json = json_object_new_object();
    json_set_text(json, "error", error->message);
    reply->status = status_of(error);
    reply_json(reply, json);
}
