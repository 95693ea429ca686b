/* Takes waiting for a core out of a pair's times. */
#include "model/queueing.h"

#include "model/sample.h"

void queueing_leave_out(const GArray *figures_a, const GArray *figures_b, double *a, double *b)
{
    const Figure *queued_a = figures_find(figures_a, "", "queued-time");
    const Figure *queued_b = figures_find(figures_b, "", "queued-time");
    if (queued_a && queued_b && queued_a->value < *a && queued_b->value < *b) {
        *a -= queued_a->value;
        *b -= queued_b->value;
    }
}
