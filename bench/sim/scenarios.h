/* The histories that the simulator tries. */
#pragma once

#include "bench/sim/world.h"

typedef struct {
    const char *name;
    const char *description;
    /* Shapes a flat, linear world around a step of `ratio`, which is 1 for none. */
    void (*shape)(World *world, double ratio);
    bool steps_cancel; /* so that only the largest has to be found */
} Scenario;

/* Ends with an entry whose name is NULL. */
extern const Scenario SCENARIOS[];

/* Reads one workload of a recorded history, with rows `index,commit,binary,workload,ms...`, as an
 * array of Commit. A binary's level is the best time that any commit with it had. */
GArray *history_read(const char *path, const char *workload, GError **error);

/* Makes a world of `history->len` commits replay it. */
void history_apply(const GArray *history, World *world);
