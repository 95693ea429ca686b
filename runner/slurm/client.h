/* A running srun or salloc. Its standard input stays open for as long as we want its job, so the
 * job also ends when we die. */
#pragma once

#include "model/slurm.h"

#include <gio/gio.h>

/* Every job of ours has a name that starts so. */
#define SLURM_JOB_PREFIX "perfbisect-"

typedef struct Client Client;

/* Starts `argv`, and gives it `line` unless that is NULL. */
Client *client_start(const char *const *argv, const char *line, GCancellable *cancellable,
                     GError **error);
/* Waits for a whole line that starts with `prefix`, and returns the rest of it. Where the client
 * ends without one, the error holds what it said: PB_ERROR_INVALID if Slurm refuses the job as it
 * is described, and PB_ERROR_BUSY if another try may work. */
char *client_await(Client *client, const char *prefix, GError **error);
/* Ends its job, unless that has answered and ends by itself. */
void client_close(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_close)
