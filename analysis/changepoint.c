/* Finds change points by seeded binary segmentation: split where two adjoining means differ most
 * clearly within any of a set of overlapping windows, and repeat on both sides. */
#include "analysis/changepoint.h"

#include <math.h>
#include <stdbool.h>

/* An interval that is valid at any stopping time reaches about this many standard errors. */
#define INTERVAL_Z 2.5
#define REPORTED_Z 2

/* For normal noise, the median distance between two draws is this many standard deviations. */
#define MEDIAN_DISTANCE 0.954

/* With fewer points than this, real steps would pass for scatter. */
#define MIN_POINTS_FOR_SCATTER 8

/* A split must beat the largest score that noise is expected to give by this much. */
#define SPLIT_MARGIN 1.5

/* Keeps exact figures from dividing by zero. */
#define MIN_ERROR 1e-4

typedef struct {
    guint index;
    double level, error;
    double weights, sum; /* of the points before this one */
} Point;

typedef struct {
    double change, error;
} Difference;

static gint compare_doubles(gconstpointer left, gconstpointer right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(GArray *values)
{
    g_array_sort(values, compare_doubles);
    return values->len ? g_array_index(values, double, (values->len - 1) / 2) : 0;
}

/* The usable points, with room for one more. The error is NAN where there is no interval. */
static Point *read_points(const SeriesPoint *series, guint *count)
{
    Point *points = g_new0(Point, *count + 1);
    guint usable = 0;
    for (guint i = 0; i < *count; i++) {
        if (!(series[i].ratio > 0) || isinf(series[i].ratio))
            continue;
        double width = log(series[i].high / series[i].low);
        points[usable++] = (Point){
            .index = i,
            .level = log(series[i].ratio),
            .error = isfinite(width) ? width / 2 / INTERVAL_Z : NAN,
        };
    }
    *count = usable;
    return points;
}

/* Raises each point's error to the scatter between neighbours, which placement also adds to. */
static void widen_errors(Point *points, guint count, double threshold)
{
    g_autoptr(GArray) distances = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 1; i < count; i++)
        g_array_append_vals(distances, (double[]){fabs(points[i].level - points[i - 1].level)}, 1);
    bool enough = count >= MIN_POINTS_FOR_SCATTER;
    double scatter = enough ? median(distances) / MEDIAN_DISTANCE : 0;
    for (guint i = 0; i < count; i++) {
        double own = isnan(points[i].error) && !enough ? threshold / 2 : points[i].error;
        points[i].error = fmax(fmax(own, scatter), MIN_ERROR);
    }
}

/* Pulls a point that is far beyond both neighbours back to the nearer one. */
static void remove_spikes(Point *points, guint count)
{
    for (guint i = 1; i + 1 < count; i++) {
        double low = fmin(points[i - 1].level, points[i + 1].level);
        double high = fmax(points[i - 1].level, points[i + 1].level);
        double nearest = CLAMP(points[i].level, low, high);
        if (fabs(points[i].level - nearest) > REPORTED_Z * points[i].error)
            points[i].level = nearest;
    }
}

/* The mean of the points from `split` to `end` less that of those from `start` to `split`. */
static Difference difference(const Point *points, guint start, guint split, guint end)
{
    double before = points[split].weights - points[start].weights;
    double after = points[end].weights - points[split].weights;
    return (Difference){
        .change = (points[end].sum - points[split].sum) / after -
                  (points[split].sum - points[start].sum) / before,
        .error = sqrt(1 / before + 1 / after),
    };
}

/* The clearest split between `start` and `end`, or 0 if none scores above `needed`. */
static guint best_split(const Point *points, guint start, guint end, double needed)
{
    guint best = 0;
    for (guint width = end - start; width >= 2; width /= 2)
        for (guint from = start; from + 1 < end; from += width / 2) {
            guint to = MIN(from + width, end);
            for (guint split = from + 1; split < to; split++) {
                Difference step = difference(points, from, split, to);
                if (fabs(step.change) > needed * step.error) {
                    needed = fabs(step.change) / step.error;
                    best = split;
                }
            }
        }
    return best;
}

/* The first point of each segment, and then `count`. */
static GArray *segment(const Point *points, guint count)
{
    double needed = sqrt(2 * log(count)) + SPLIT_MARGIN;
    GArray *bounds = g_array_new(FALSE, FALSE, sizeof(guint));
    g_array_append_vals(bounds, (guint[]){0, count}, 2);
    for (guint i = 1; i < bounds->len;) {
        guint split = best_split(points, g_array_index(bounds, guint, i - 1),
                                 g_array_index(bounds, guint, i), needed);
        if (split)
            g_array_insert_val(bounds, i, split);
        else
            i++;
    }
    return bounds;
}

static Difference difference_at(const Point *points, const GArray *bounds, guint i)
{
    const guint *bound = &g_array_index(bounds, guint, i);
    return difference(points, bound[-1], bound[0], bound[1]);
}

/* Joins the most alike neighbouring segments until all that are left differ enough. */
static void join_minor_steps(const Point *points, GArray *bounds, double least)
{
    while (bounds->len > 2) {
        guint smallest = 0;
        double smallest_change = least;
        for (guint i = 1; i + 1 < bounds->len; i++) {
            double change = fabs(difference_at(points, bounds, i).change);
            if (change < smallest_change) {
                smallest_change = change;
                smallest = i;
            }
        }
        if (!smallest)
            return;
        g_array_remove_index(bounds, smallest);
    }
}

GArray *changepoint_find(const SeriesPoint *series, guint count, double threshold)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(ChangePoint));
    g_autofree Point *points = read_points(series, &count);
    if (count < 2)
        return changes;
    widen_errors(points, count, threshold);
    remove_spikes(points, count);
    for (guint i = 0; i < count; i++) {
        double weight = 1 / (points[i].error * points[i].error);
        points[i + 1].weights = points[i].weights + weight;
        points[i + 1].sum = points[i].sum + weight * points[i].level;
    }

    g_autoptr(GArray) bounds = segment(points, count);
    join_minor_steps(points, bounds, log1p(threshold));
    for (guint i = 1; i + 1 < bounds->len; i++) {
        Difference step = difference_at(points, bounds, i);
        ChangePoint change = {
            .index = points[g_array_index(bounds, guint, i)].index,
            .ratio = exp(step.change),
            .low = exp(step.change - REPORTED_Z * step.error),
            .high = exp(step.change + REPORTED_Z * step.error),
        };
        g_array_append_val(changes, change);
    }
    return changes;
}
