/* What the cluster is doing. */
#pragma once

#include "model/slurm.h"

/* An object with the partition's "nodes" (name, state, cpus, features) and our "jobs" there (name,
 * id, state, node, time, reason), all as text. */
json_object *slurm_status(const Slurm *slurm, GError **error);
