/* Sends one runner's requests to nodes. Safe to use from several threads. */
#pragma once

#include "runner/private.h"
#include "runner/slurm/client.h"

typedef struct {
    Runner *runner;
    const Slurm *slurm;
    char *name;                 /* of its Slurm jobs */
    char *snapshot;             /* the copy of the workload that nodes can see */
    char *hardware, *toolchain; /* what a node must have; NULL for any */
    GMutex mutex;
    GString *excluded; /* nodes, with commas */
} Cluster;

/* A request with the runner's settings, and `benchmark` if it is not NULL. */
json_object *cluster_request(const Cluster *cluster, const Benchmark *benchmark);

/* Waits for a node of our own. Closing the client gives it back. */
Client *cluster_allocate(Cluster *cluster, char **job, GCancellable *cancellable, GError **error);
/* One try at `request`: in the allocation `job`, or with NULL as an ordinary job. PB_ERROR_BUSY
 * where it was lost, or met a node of another kind. */
json_object *cluster_send(Cluster *cluster, json_object *request, const char *job,
                          GCancellable *cancellable, GError **error);

/* After a failed try, which is counted in `*tries`: where another is worth it, waits, clears
 * `error` and returns TRUE. */
gboolean cluster_retry(int *tries, GCancellable *cancellable, GError **error);
