/* The dashboard's files, and signing in. */
#include "web/pages.h"

#include "web/access.h"
#include "web/files.h"

static const struct {
    const char *suffix, *type;
} types[] = {
    {".html", "text/html; charset=utf-8"}, {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},   {".svg", "image/svg+xml"},
    {".json", "application/json"},         {"", "text/plain; charset=utf-8"},
};

static GBytes *find_file(const char *name)
{
    g_autofree char *path = g_strconcat("/", name, NULL);
    return g_resource_lookup_data(files_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
}

static const char *type_of(const char *name)
{
    size_t i = 0;
    while (!g_str_has_suffix(name, types[i].suffix))
        i++;
    return types[i].type;
}

static gboolean serve(Request *request, const char *name, GError **error)
{
    Reply *reply = &request->reply;
    reply->body = find_file(name);
    if (!reply->body)
        return refuse(error, HTTP_NOT_FOUND, "There is no file %s.", name);
    reply->type = type_of(name);
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, reply->body);
    g_autofree char *tag = g_strdup_printf("\"%s\"", sum);
    reply_header(reply, "ETag", tag);
    reply_header(reply, "Cache-Control", "private, no-cache");
    if (g_strcmp0(request_header(request, "if-none-match"), tag) == 0)
        reply->status = HTTP_NOT_MODIFIED;
    return TRUE;
}

gboolean pages_dashboard(Request *request, GError **error)
{
    return serve(request, "index.html", error);
}

gboolean pages_file(Request *request, GError **error)
{
    return serve(request, strrchr(request->path, '/') + 1, error);
}

/* `next` where it is a path on this server, and else the overview. */
static const char *local_path(const char *next)
{
    gboolean local = next && g_regex_match_simple("^/(?!/)[!-\\[\\]-~]*\\z", next, G_REGEX_RAW, 0);
    return local ? next : "/";
}

void pages_ask_for_token(Request *request, const char *next, const char *complaint)
{
    g_autoptr(GBytes) form = find_file("sign-in.html");
    GString *page = g_string_new(g_bytes_get_data(form, NULL));
    g_autofree char *escaped = g_markup_escape_text(local_path(next), -1);
    g_string_replace(page, "{complaint}", complaint, 1);
    g_string_replace(page, "{next}", escaped, 1);
    request->reply.type = type_of(".html");
    request->reply.body = g_string_free_to_bytes(page);
}

gboolean pages_sign_in(Request *request, GError **error)
{
    g_autoptr(GHashTable) fields =
        g_str_equal(request->method, "POST")
            ? g_uri_parse_params(request->body->str, -1, "&", G_URI_PARAMS_WWW_FORM, NULL)
            : g_hash_table_ref(request->query);
    if (!fields)
        return refuse(error, HTTP_BAD_REQUEST, "The form is malformed.");
    const char *next = g_hash_table_lookup(fields, "next");
    char *token = g_hash_table_lookup(fields, "token");
    if (!token) {
        pages_ask_for_token(request, next, "");
    } else if (!access_matches(g_strstrip(token), request->site->token)) {
        request->reply.status = HTTP_UNAUTHORIZED;
        pages_ask_for_token(request, next, "That is not this daemon's token.");
    } else {
        request->reply.status = HTTP_SEE_OTHER;
        reply_header(&request->reply, "Location", local_path(next));
        access_set_cookie(request, TRUE);
    }
    return TRUE;
}
