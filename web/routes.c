/* The table of routes, and the steps that every request takes. */
#include "web/routes.h"

#include "model/formats/formats.h"
#include "store/news.h"
#include "web/access.h"
#include "web/events.h"
#include "web/pages.h"
#include "web/webhook.h"

#define API "/api/v1"
#define MAX_TARGET_BYTES 4096
#define MAX_BODY_BYTES (64 << 10)
/* The most that GitHub and GitLab send. */
#define MAX_WEBHOOK_BYTES (25 << 20)
#define MAX_ID_DIGITS 15

#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';" \
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none';"                                \
    " require-trusted-types-for 'script'"

typedef enum {
    USUAL,  /* needs the token, unless it is a GET and reads are public */
    ANYONE, /* needs nothing */
    FORGE,  /* needs the webhook secret */
} Access;

typedef struct Route {
    const char *method;
    const char *path; /* in which {id} stands for a number, and {name} for the rest */
    ApiHandler *api;
    const char *parameters;                      /* that `api` takes, with spaces between */
    gboolean (*page)(Request *, GError **error); /* in place of `api`: it fills the reply itself */
    Access access;
    gboolean cached; /* its answer changes only with the database's news */
    size_t max_body; /* 0 for MAX_BODY_BYTES */
} Route;

#define PAGED "cursor limit"

static const Route routes[] = {
    {"GET", API "/health", .api = api_health, .access = ANYONE},
    {"GET", API "/openapi.json", .page = pages_file},
    {"GET", API "/events", .page = events_open},
    {"GET", API "/session", .api = api_session},
    {"DELETE", API "/session", .api = api_sign_out},
    {"GET", API "/cluster", .page = api_cluster},

    {"GET", API "/projects", .api = api_projects, PAGED},
    {"GET", API "/projects/{id}/commit", .api = api_revision, "revision"},
    {"POST", API "/projects/{id}/imports", .api = api_import,
     "revision format benchmark machine unit better", .max_body = FORMATS_MAX_BYTES},
    {"POST", API "/projects/{id}/webhook", .api = api_webhook, .access = FORGE,
     .max_body = MAX_WEBHOOK_BYTES},
    {"GET", API "/branches", .api = api_branches, PAGED " project"},
    {"GET", API "/branches/{id}", .api = api_branch},
    {"GET", API "/branches/{id}/commits", .api = api_commits, PAGED " from to unbuildable"},

    {"GET", API "/series", .api = api_series_list,
     PAGED " branch machine benchmark search followed", .cached = TRUE},
    {"GET", API "/series/{id}", .api = api_series, .cached = TRUE},
    {"GET", API "/series/{id}/points", .api = api_points, PAGED " from to", .cached = TRUE},
    {"GET", API "/changes", .api = api_changes, PAGED " series branch kind"},

    {"GET", API "/regressions", .api = api_regressions, PAGED " project branch state"},
    {"GET", API "/regressions/{id}", .api = api_regression},
    {"PATCH", API "/regressions/{id}", .api = api_triage},

    {"GET", API "/jobs", .api = api_jobs, PAGED " project state kind"},
    {"POST", API "/jobs", .api = api_start_job},
    {"GET", API "/jobs/{id}", .api = api_job},
    {"POST", API "/jobs/{id}/cancel", .api = api_cancel_job},
    {"GET", API "/jobs/{id}/report", .api = api_report},
    {"GET", API "/jobs/{id}/pairs", .api = api_pairs, PAGED},
    {"GET", API "/jobs/{id}/builds", .api = api_builds, PAGED},
    {"GET", API "/jobs/{id}/log", .api = api_build_log, "commit"},
    {"GET", API "/jobs/{id}/diff", .api = api_diff, "change"},

    {"GET", "/", .page = pages_dashboard},
    {"GET", "/series/{id}", .page = pages_dashboard},
    {"GET", "/regressions", .page = pages_dashboard},
    {"GET", "/regressions/{id}", .page = pages_dashboard},
    {"GET", "/jobs", .page = pages_dashboard},
    {"GET", "/jobs/{id}", .page = pages_dashboard},
    {"GET", "/compare", .page = pages_dashboard},
    {"GET", "/sign-in", .page = pages_sign_in, .access = ANYONE},
    {"POST", "/sign-in", .page = pages_sign_in, .access = ANYONE},
    {"GET", "/files/base.css", .page = pages_file, .access = ANYONE}, /* these two, for the form */
    {"GET", "/files/icon.svg", .page = pages_file, .access = ANYONE},
    {"GET", "/files/{name}", .page = pages_file},
};

static gboolean path_matches(const char *pattern, const char *path, gint64 *id)
{
    size_t fixed = strcspn(pattern, "{");
    if (strncmp(pattern, path, fixed) != 0)
        return FALSE;
    pattern += fixed;
    path += fixed;
    if (!*pattern)
        return !*path;
    if (g_str_equal(pattern, "{name}"))
        return *path && !strchr(path, '/');
    size_t digits = strspn(path, "0123456789");
    if (digits == 0 || digits > MAX_ID_DIGITS ||
        !g_str_equal(pattern + strlen("{id}"), path + digits))
        return FALSE;
    *id = g_ascii_strtoll(path, NULL, 10);
    return TRUE;
}

/* Sets the request's route, or else gathers the methods that its path has. */
static void find_route(Request *request, GString *methods)
{
    for (size_t i = 0; i < G_N_ELEMENTS(routes) && !request->route; i++) {
        if (!path_matches(routes[i].path, request->path, &request->id))
            continue;
        if (g_str_equal(routes[i].method, request->method))
            request->route = &routes[i];
        else
            g_string_append_printf(methods, "%s%s", methods->len ? ", " : "", routes[i].method);
    }
}

static gboolean check_caller(Request *request, GError **error)
{
    Access access = request->route ? request->route->access : USUAL;
    if (access == FORGE)
        return webhook_admit(request, error);
    if (access == ANYONE || request->signed_in ||
        (request->site->public_reads && g_str_equal(request->method, "GET")))
        return TRUE;
    reply_header(&request->reply, "WWW-Authenticate", "Bearer");
    return refuse(error, HTTP_UNAUTHORIZED,
                  "This needs the token. Sign in, or send `Authorization: Bearer` with what "
                  "`perfbisect token` prints.");
}

static gboolean check_route(Request *request, const GString *methods, GError **error)
{
    if (request->route)
        return TRUE;
    if (methods->len == 0)
        return refuse(error, HTTP_NOT_FOUND,
                      "There is no such address. The dashboard is at /, and " API
                      "/openapi.json describes the API.");
    reply_header(&request->reply, "Allow", methods->str);
    return refuse(error, HTTP_METHOD_NOT_ALLOWED, "This address takes only %s.", methods->str);
}

/* A misspelt filter must not pass for none. */
static gboolean read_query(Request *request, GError **error)
{
    const char *mark = strchr(request->target, '?');
    request->query = g_uri_parse_params(mark ? mark + 1 : "", -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
    const Route *route = request->route;
    if (!route->api && !request->query) /* other sites add what they like to links */
        request->query = g_hash_table_new(g_str_hash, g_str_equal);
    if (!request->query || (route->api && mark && strstr(mark, "%00")))
        return refuse(error, HTTP_BAD_REQUEST,
                      "The query must be NAME=VALUE pairs, in percent-encoded UTF-8.");
    if (!route->api || !mark)
        return TRUE;
    g_auto(GStrv) known = g_strsplit(route->parameters ? route->parameters : "", " ", -1);
    g_autoptr(GList) names = g_hash_table_get_keys(request->query);
    for (GList *name = names; name; name = name->next)
        if (!g_strv_contains((const char *const *)known, name->data))
            return refuse(error, HTTP_BAD_REQUEST, "\"%s\" is no parameter here. This takes: %s.",
                          (char *)name->data, route->parameters ? route->parameters : "none");
    return TRUE;
}

/* A refusal can be sent only before the body starts, so its length must be known by then. */
static gboolean check_length(const Request *request, GError **error)
{
    const char *text = request_header(request, "content-length");
    size_t most = request->route->max_body ? request->route->max_body : MAX_BODY_BYTES;
    guint64 length = 0;
    if (request_header(request, "transfer-encoding"))
        return refuse(error, HTTP_LENGTH_REQUIRED, "Send the body with a Content-Length.");
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &length, NULL))
        return refuse(error, HTTP_BAD_REQUEST, "Content-Length must be one whole number.");
    return length <= most ||
           refuse(error, HTTP_TOO_LARGE, "The body may have %zu bytes at most.", most);
}

static gboolean admit(Request *request, GError **error)
{
    if (strlen(request->target) > MAX_TARGET_BYTES)
        return refuse(error, HTTP_URI_TOO_LONG, "The address may have %d bytes at most.",
                      MAX_TARGET_BYTES);
    if (request->header_bytes > MAX_HEADER_BYTES)
        return refuse(error, HTTP_HEADERS_TOO_LARGE, "The headers may have %d bytes at most.",
                      MAX_HEADER_BYTES);
    g_autoptr(GString) methods = g_string_new(NULL);
    find_route(request, methods);
    return access_check(request, error) && check_caller(request, error) &&
           check_route(request, methods, error) && read_query(request, error) &&
           check_length(request, error);
}

gboolean routes_admit(Request *request)
{
    Reply *reply = &request->reply;
    reply_header(reply, "Content-Security-Policy", POLICY);
    reply_header(reply, "X-Content-Type-Options", "nosniff");
    reply_header(reply, "Referrer-Policy", "same-origin");
    reply_header(reply, "Cache-Control", "no-store");

    g_autoptr(GError) error = NULL;
    if (admit(request, &error))
        return TRUE;
    if (error->code == HTTP_UNAUTHORIZED && request->route &&
        request->route->page == pages_dashboard) {
        reply->status = HTTP_UNAUTHORIZED;
        pages_ask_for_token(request, request->target, "");
    } else {
        reply_error(reply, error);
    }
    return FALSE;
}

void routes_receive(Request *request, const char *part, size_t size)
{
    if (request->signature)
        g_hmac_update(request->signature, (const guchar *)part, (gssize)size);
    else
        g_string_append_len(request->body, part, (gssize)size);
}

static gboolean answer_with_json(Request *request, GError **error)
{
    g_autoptr(json_object) json = request->route->api(request, error);
    if (json)
        reply_json(&request->reply, json);
    return json != NULL;
}

static gboolean answer_from_cache(Request *request, GError **error)
{
    Cache *cache = request->site->cache;
    Reply *reply = &request->reply;
    gint64 version;
    if (!store_latest_news(request_store(request), &version, error))
        return FALSE;
    reply->type = "application/json";
    reply->body = cache_get(cache, version, request->target);
    if (!reply->body && answer_with_json(request, error))
        cache_put(cache, version, request->target, reply->body);
    return reply->body != NULL;
}

void routes_answer(Request *request)
{
    const Route *route = request->route;
    g_autoptr(GError) error = NULL;
    gboolean ok = route->page     ? route->page(request, &error)
                  : route->cached ? answer_from_cache(request, &error)
                                  : answer_with_json(request, &error);
    if (request->store)
        site_give_back(request->site, g_steal_pointer(&request->store));
    if (!ok)
        reply_error(&request->reply, error);
}
