/* What all requests share: the settings, the database, the repositories and the news of changes.
 * Any thread may use it. */
#pragma once

#include "repo/repo.h"
#include "store/store.h"
#include "web/cache.h"
#include "web/cluster.h"
#include "web/herald.h"
#include "web/server.h"

typedef struct {
    char *token;
    char *cookie_name, *cookie; /* derived from the token, so a new token signs everybody out */
    char *webhook_secret;       /* or NULL */
    gboolean public_reads;
    GStrv hosts;  /* the names by which it may be reached, in lower case */
    char *origin; /* of the reverse proxy, or NULL */

    Cache *cache;
    ClusterView *cluster;
    Herald *herald;
    GAsyncQueue *stores; /* the connections that are not lent */
    int streams;         /* how many event streams are open; atomic */
    GMutex lock;         /* for `repos` */
    GHashTable *repos;
} Site;

/* `host` is the one that the server listens on. */
Site *site_new(const ServerOptions *options, const char *host, GError **error);
void site_free(Site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Site, site_free)

/* Waits for a free connection. Give it back soon. */
Store *site_borrow(Site *site);
void site_give_back(Site *site, Store *store);

/* The repository at `location`, which stays open and belongs to the site. */
Repo *site_repo(Site *site, const char *location, GError **error);
