/* The nodes of the operator's cluster and our jobs there, read no more often than Slurm should be
 * asked. Any thread may use it. */
#pragma once

#include "web/server.h"

typedef struct ClusterView ClusterView;

ClusterView *cluster_view_new(const ServerOptions *options);
void cluster_view_free(ClusterView *view);

/* The caller's: the JSON text of GET /cluster. */
GBytes *cluster_view_get(ClusterView *view);
