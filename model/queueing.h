/* The time that a run spent waiting for a core. */
#pragma once

#include <glib.h>

/* A lone thread that waits for a core is waiting for other programs, so this takes that time off
 * the wall times `a` and `b` of a pair, whose runs have these arrays of Figure. It must be known
 * for both runs, or a busy machine would count against one side only. */
void queueing_leave_out(const GArray *figures_a, const GArray *figures_b, double *a, double *b);
