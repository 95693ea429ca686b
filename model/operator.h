/* daemon.yml, in the state folder: what only the daemon's operator may set. And the token. */
#pragma once

#include "model/slurm.h"

#define OPERATOR_FILE "daemon.yml"

/* Lists are never NULL; other settings are NULL where they are not set. */
typedef struct {
    GStrv webhooks; /* addresses to POST to */
    char *command;  /* shell text that gets the same JSON on standard input */
    gboolean fixed; /* also tell when a regression is gone */
} Notify;

typedef struct {
    char *listen;          /* HOST:PORT, on loopback by default; port 0 picks a free one */
    char *url;             /* where people reach the dashboard, if through a proxy */
    gboolean public_reads; /* reading needs no token */
    char *webhook_secret;  /* of GitHub and GitLab push webhooks, which are refused without one */
    GStrv repositories;    /* folders and URLs to watch, besides those that were added */
    double poll;           /* seconds between looks at a repository that nobody asked for */
    gboolean explain;      /* the regressions that it finds */
    gboolean sandbox;
    gboolean network; /* inside the sandbox */
    GStrv readable;   /* further folders to show inside the sandbox */
    Notify notify;
    Slurm *slurm;
} Operator;

/* The defaults, where there is no such file. */
Operator *operator_load(GError **error);
void operator_free(Operator *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Operator, operator_free)

/* The secret that the API asks for, in hex. It is created on first use, readable by its owner. */
char *operator_token(GError **error);
