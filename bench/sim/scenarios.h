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
