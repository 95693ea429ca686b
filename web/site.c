/* What all requests share. */
#include "web/site.h"

#include "model/error.h"

/* Enough that a slow request holds up no other, and few enough to bound the page caches. */
#define CONNECTIONS 4

static gboolean read_addresses(Site *site, const char *url, const char *host, GError **error)
{
    g_autoptr(GStrvBuilder) hosts = g_strv_builder_new();
    g_autofree char *scheme = NULL, *proxy = NULL;
    int port;
    if (url &&
        !g_uri_split_network(url, G_URI_FLAGS_SCHEME_NORMALIZE, &scheme, &proxy, &port, NULL))
        return fail(error, PB_ERROR_INVALID,
                    "%s is not a URL. Write it like https://perf.example.org.", url);
    if (url) {
        /* Browsers leave the scheme's own port out of Origin. */
        gboolean usual = port == (g_str_equal(scheme, "https") ? 443 : 80);
        g_autofree char *origin =
            g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, proxy, usual ? -1 : port, "", NULL, NULL);
        site->origin = g_ascii_strdown(origin, -1);
    }
    const char *names[] = {"localhost", host, g_get_host_name(), proxy, NULL};
    for (const char **name = names; *name; name++) {
        g_autofree char *lower = g_ascii_strdown(*name, -1);
        g_strv_builder_add(hosts, lower);
    }
    site->hosts = g_strv_builder_end(hosts);
    return TRUE;
}

static char *derive(const char *token, const char *purpose)
{
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)token, strlen(token),
                                     purpose, -1);
}

Site *site_new(const ServerOptions *options, const char *host, GError **error)
{
    g_autoptr(Site) site = g_new0(Site, 1);
    site->token = g_strdup(options->token);
    /* Cookies ignore ports, so two daemons on one host must name theirs differently. */
    g_autofree char *name = derive(options->token, "cookie name");
    site->cookie_name = g_strdup_printf("perfbisect-%.8s", name);
    site->cookie = derive(options->token, "cookie");
    site->webhook_secret = g_strdup(options->webhook_secret);
    site->public_reads = options->public_reads;
    site->cache = cache_new();
    site->cluster = cluster_view_new(options);
    site->stores = g_async_queue_new_full((GDestroyNotify)store_close);
    site->repos =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)repo_close);
    g_mutex_init(&site->lock);

    if (!read_addresses(site, options->url, host, error))
        return NULL;
    for (int i = 0; i < CONNECTIONS; i++) {
        Store *store = store_open(error);
        if (!store)
            return NULL;
        g_async_queue_push(site->stores, store);
    }
    site->herald = herald_new(error);
    return site->herald ? g_steal_pointer(&site) : NULL;
}

void site_free(Site *site)
{
    g_free(site->token);
    g_free(site->cookie_name);
    g_free(site->cookie);
    g_free(site->webhook_secret);
    g_strfreev(site->hosts);
    g_free(site->origin);
    cache_free(site->cache);
    cluster_view_free(site->cluster);
    g_async_queue_unref(site->stores);
    g_clear_pointer(&site->herald, herald_free);
    g_hash_table_unref(site->repos);
    g_mutex_clear(&site->lock);
    g_free(site);
}

Store *site_borrow(Site *site)
{
    return g_async_queue_pop(site->stores);
}

void site_give_back(Site *site, Store *store)
{
    g_async_queue_push_front(site->stores, store); /* its pages are the warmest */
}

Repo *site_repo(Site *site, const char *location, GError **error)
{
    g_mutex_lock(&site->lock);
    Repo *repo = g_hash_table_lookup(site->repos, location);
    g_mutex_unlock(&site->lock);
    if (repo)
        return repo;

    /* Opening can be slow, so it holds no lock, and the first to finish is kept. */
    g_autoptr(Repo) opened = repo_open(location, error);
    if (!opened)
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&site->lock);
    if (!g_hash_table_contains(site->repos, location))
        g_hash_table_insert(site->repos, g_strdup(location), g_steal_pointer(&opened));
    return g_hash_table_lookup(site->repos, location);
}
