/* A request and its reply, apart from the library that carries them. */
#pragma once

#include "model/json.h"
#include "web/site.h"

/* The code of such an error is the status to answer with. */
#define HTTP_ERROR (http_error_quark())
GQuark http_error_quark(void);
/* Sets `error` and gives FALSE, for `return refuse(...)`. */
#define refuse(error, status, ...) (g_set_error(error, HTTP_ERROR, status, __VA_ARGS__), FALSE)

typedef enum {
    HTTP_OK = 200,
    HTTP_ACCEPTED = 202,
    HTTP_SEE_OTHER = 303,
    HTTP_NOT_MODIFIED = 304,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_CONFLICT = 409,
    HTTP_LENGTH_REQUIRED = 411,
    HTTP_TOO_LARGE = 413,
    HTTP_URI_TOO_LONG = 414,
    HTTP_TOO_MANY = 429,
    HTTP_HEADERS_TOO_LARGE = 431,
    HTTP_SERVER_ERROR = 500,
} HttpStatus;

typedef struct {
    HttpStatus status; /* HTTP_OK unless a handler sets another */
    const char *type;
    GBytes *body;
    GHashTable *headers;
    struct EventStream *stream; /* in place of a body */
} Reply;

typedef struct {
    Site *site;
    const char *method;
    char *target;        /* as it was sent: the path and the query */
    char *path;          /* not decoded, since no route has a character that needs it */
    GHashTable *query;   /* decoded */
    GHashTable *headers; /* by lower-case name */
    size_t header_bytes; /* as they were sent, with the request line */
    GString *body;
    GHmac *signature; /* of a webhook's body, which is not kept */
    const struct Route *route;
    gint64 id;          /* what stands for {id} in the route's path */
    gboolean signed_in; /* it showed the token or the cookie */
    Store *store;       /* see request_store() */
    Reply reply;
} Request;

Request *request_new(Site *site, const char *target);
void request_free(Request *request);

/* Borrowed on first use until the handler returns, so that the others never wait for one. */
Store *request_store(Request *request);

/* Each is NULL where it is absent, and a parameter also where it is empty. */
const char *request_header(const Request *request, const char *name);
const char *request_text(const Request *request, const char *name);
/* A parameter that must be there. */
const char *request_needed(const Request *request, const char *name, GError **error);
/* Reads a whole number from `least` to `most`. Where it is absent, `value` stays as it is. */
gboolean request_number(const Request *request, const char *name, gint64 least, gint64 most,
                        gint64 *value, GError **error);
/* The body, which must be a JSON object with no other keys than `known`. */
json_object *request_json(const Request *request, const char *const *known, GError **error);

void reply_header(Reply *reply, const char *name, const char *value);
void reply_json(Reply *reply, json_object *json);
/* {"error": message}, with the status that suits an HTTP_ERROR or a PB_ERROR. */
void reply_error(Reply *reply, const GError *error);
