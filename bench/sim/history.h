/* Recorded histories, for the simulator to replay. bench/data/README.md has their format. */
#pragma once

#include "bench/sim/world.h"

typedef struct {
    Commit commit;
    Runs runs;
    double weight; /* as the search has it beforehand */
} Recorded;

/* Reads one workload, as an array of Recorded. Where only offset 0 was recorded, a binary's level
 * is the best time that any commit with it had. Otherwise it is the mean, and runs are replayed. */
GArray *history_read(const char *path, const char *workload, GError **error);

/* Makes a world of `history->len` commits replay it. The history must outlive the world. */
void history_apply(const GArray *history, World *world);
