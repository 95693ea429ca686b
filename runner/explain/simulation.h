/* Instruction counts without hardware counters, from Valgrind's cachegrind. */
#pragma once

#include "runner/runner.h"

#define SIMULATION_METRIC "simulated-instructions"

gboolean simulation_is_wanted(const Benchmark *benchmark);

/* One run under the simulator. */
typedef struct Simulation Simulation;

/* Sets the tool and the scratch folder in `options`, for as long as the result lives. Fails where
 * Valgrind is not installed. */
Simulation *simulation_begin(RunOptions *options, GError **error);
/* Replaces the figures of the run's sample, which would be the simulator's own, by the count. */
void simulation_finish(const Simulation *simulation, Sample *sample);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)
