/* The Slurm executor. Builds are ordinary jobs. Pairs run on nodes that we hold exclusively, for as
 * long as there is only measuring to do, so that each pair does not wait in the queue again.
 *
 * Only a complete result counts, and only once: work that gives none is submitted again. All nodes
 * of a job have one kind of hardware and one toolchain; any other is excluded as it turns up. */
#pragma once

#include "runner/executor.h"

typedef struct Farm Farm;

/* Asks a node what it is, which also shows that the set-up works. */
Farm *farm_open(Runner *runner, const Slurm *slurm, GError **error);
void farm_close(Farm *farm);

const char *farm_hardware(const Farm *farm);
const char *farm_toolchain(const Farm *farm);
/* Gives back the nodes that are held for measuring. */
void farm_release(Farm *farm);

Build *farm_build(Runner *runner, const BuildRequest *request, const char *key,
                  GCancellable *cancellable, gboolean *made, GError **error);
gboolean farm_run(Runner *runner, Task *tasks, guint count, GError **error);
