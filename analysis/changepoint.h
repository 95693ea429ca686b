/* Change points in a series of noisy levels.
 *
 * This assumes roughly normal noise and has no error guarantee: what it finds is a suspicion, to be
 * measured again with paired_compare() before anybody is told. */
#pragma once

#include <glib.h>

/* One commit's value over that of the series' first commit (or of any fixed reference). */
typedef struct {
    double ratio;
    double low, high; /* its interval, as in PairedEstimate; both 0 if it has none */
} SeriesPoint;

typedef struct {
    guint index;      /* the first point at the new level; at least 1 */
    double ratio;     /* the level up to the next change over the level since the last one */
    double low, high; /* about 95% */
} ChangePoint;

/* Returns the ChangePoints of at least `threshold` (0.03 for 3%) either way, in order.
 *
 * Points count by the width of their intervals, and by how much neighbours scatter beyond that.
 * Small steps that add up to the threshold are reported as one. A lone point that the next one
 * takes back is passed over, but the last point alone can make a change. Points whose ratio is not
 * a positive number are ignored. */
GArray *changepoint_find(const SeriesPoint *points, guint count, double threshold);
