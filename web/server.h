/* The HTTP server: the JSON API, its events, the push webhooks and the dashboard.
 *
 * It runs on threads of its own, each with its own connection to the database. It reads and
 * enqueues, and never builds or measures. */
#pragma once

#include "model/json.h"
#include "model/slurm.h"

typedef struct Server Server;

/* Gives the cluster's "nodes", and our "jobs" there. */
typedef json_object *ClusterReader(const Slurm *slurm, GError **error);

/* All of it but `slurm` is copied. */
typedef struct {
    const char *listen;         /* HOST:PORT, or [IPv6]:PORT; port 0 takes a free one */
    const char *token;          /* what callers must show */
    gboolean public_reads;      /* reading needs no token */
    const char *url;            /* where people reach it through a reverse proxy, or NULL */
    const char *webhook_secret; /* of GitHub and GitLab push webhooks; NULL refuses them */
    const Slurm *slurm;         /* or NULL, where jobs run on this machine */
    ClusterReader *read_cluster;
} ServerOptions;

/* Listens and answers from now on. */
Server *server_start(const ServerOptions *options, GError **error);
/* Ends all connections, and frees `server`. */
void server_stop(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_stop)

/* What it is bound to, as in "http://127.0.0.1:8377". */
const char *server_address(const Server *server);
/* The caller's: a link that signs a browser in, and so holds the token. */
char *server_sign_in_link(const Server *server);
