/* Who may ask what. */
#include "web/access.h"

#define COOKIE_SECONDS (30 * 24 * 3600)

gboolean access_matches(const char *shown, const char *secret)
{
    if (!shown)
        return FALSE;
    size_t length = strlen(secret), shown_length = strlen(shown);
    volatile unsigned difference = shown_length != length;
    for (size_t i = 0; i < shown_length; i++)
        difference |= (unsigned char)(shown[i] ^ secret[i % (length + 1)]);
    return length > 0 && !difference;
}

/* An address in digits is always allowed: nobody can point it at another machine. The port is
 * not checked, since tunnels change it. */
static gboolean check_host(const Site *site, const char *host, GError **error)
{
    g_autofree char *url = g_strconcat("http://", host, NULL);
    g_autofree char *name = NULL;
    if (!host || strpbrk(host, "@/?#, ") ||
        !g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &name, NULL, NULL))
        return refuse(error, HTTP_BAD_REQUEST, "The request needs a valid Host header.");
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_hostname_is_ip_address(lower) ||
           g_strv_contains((const char *const *)site->hosts, lower) ||
           refuse(error, HTTP_FORBIDDEN,
                  "This server is not known as %s. If it should be, set url in daemon.yml.", lower);
}

static gboolean is_own_origin(const Site *site, const char *origin, const char *host)
{
    g_autofree char *direct = g_strconcat("http://", host, NULL);
    return g_ascii_strcasecmp(origin, direct) == 0 || g_strcmp0(origin, site->origin) == 0;
}

static gboolean has_token(const Site *site, const char *authorization)
{
    const char scheme[] = "Bearer ";
    if (g_ascii_strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return FALSE;
    g_autofree char *token = g_strdup(authorization + strlen(scheme));
    return access_matches(g_strstrip(token), site->token);
}

static gboolean has_cookie(const Site *site, const char *header)
{
    g_autofree char *expected = g_strconcat(site->cookie_name, "=", site->cookie, NULL);
    g_auto(GStrv) cookies = g_strsplit(header, ";", -1);
    for (char **cookie = cookies; *cookie; cookie++)
        if (access_matches(g_strstrip(*cookie), expected))
            return TRUE;
    return FALSE;
}

gboolean access_check(Request *request, GError **error)
{
    const Site *site = request->site;
    const char *host = request_header(request, "host");
    const char *origin = request_header(request, "origin");
    if (!check_host(site, host, error))
        return FALSE;
    if (origin && !is_own_origin(site, origin, host))
        return refuse(error, HTTP_FORBIDDEN,
                      "Pages from %s may not call this server. If that is its own address, set url "
                      "in daemon.yml.",
                      origin);

    const char *authorization = request_header(request, "authorization");
    const char *cookies = request_header(request, "cookie");
    /* A browser adds the cookie by itself, so only with an Origin does it show intent to write. */
    gboolean reads = g_str_equal(request->method, "GET");
    request->signed_in = (authorization && has_token(site, authorization)) ||
                         (cookies && (reads || origin) && has_cookie(site, cookies));
    return TRUE;
}

void access_set_cookie(Request *request, gboolean signed_in)
{
    const Site *site = request->site;
    g_autofree char *host = g_ascii_strdown(request_header(request, "host"), -1);
    g_autofree char *over_tls = g_strconcat("https://", host, NULL);
    gboolean secure = g_strcmp0(site->origin, over_tls) == 0 ||
                      g_strcmp0(request_header(request, "x-forwarded-proto"), "https") == 0;
    /* Lax, so that a link in a notification opens signed in. */
    g_autofree char *cookie = g_strdup_printf(
        "%s=%s; Max-Age=%d; Path=/; HttpOnly; SameSite=Lax%s", site->cookie_name,
        signed_in ? site->cookie : "", signed_in ? COOKIE_SECONDS : 0, secure ? "; Secure" : "");
    reply_header(&request->reply, "Set-Cookie", cookie);
}
