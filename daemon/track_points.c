/* Turns a comparison with the reference into points. */
#include "daemon/track.h"

#include <math.h>

/* One metric's later value over its earlier. */
typedef struct {
    const Figure *figure;
    gboolean followed;
    double ratio, low, high; /* the last two are NAN where nothing was measured */
    double placed;           /* the ratio as built, where placement alone sets it apart; else NAN */
    double values[2];
} Reading;

/* A point is its ratio to the reference, which in a history may be the later commit. */
static Point point_of(const Tracker *tracker, const Segment *segment, const Reading *reading)
{
    double power = tracker->position < segment->reference ? -1 : 1;
    double ends[] = {pow(reading->low, power), pow(reading->high, power)};
    gboolean bounded = reading->low > 0 && isfinite(reading->high);
    return (Point){.position = tracker->position,
                   .segment = segment->id,
                   .value = segment->level * pow(reading->ratio, power),
                   .low = bounded ? segment->level * fmin(ends[0], ends[1]) : NAN,
                   .high = bounded ? segment->level * fmax(ends[0], ends[1]) : NAN,
                   .placed = segment->level * pow(reading->placed, power),
                   .job = tracker->session->job->id};
}

/* A segment starts at the value that the reference has now, which is its point unless it has one.
 */
static gboolean start_segment(const Tracker *tracker, const Subject *subject,
                              const Reading *reading, Segment *segment, GError **error)
{
    Store *store = tracker->session->store;
    segment->id = 0;
    segment->reference = subject->reference;
    segment->level = reading->values[tracker->position < subject->reference];
    g_autoptr(GArray) last = store_points(store, segment->series, subject->reference + 1, 1, error);
    if (!last || !store_save_segment(store, segment, error))
        return FALSE;
    Point point = {subject->reference,       segment->id, segment->level, NAN, NAN, NAN,
                   tracker->session->job->id};
    return (last->len && g_array_index(last, Point, 0).position == subject->reference) ||
           store_add_point(store, segment->series, &point, error);
}

static gint64 record(const Tracker *tracker, const Subject *subject, const char *name,
                     const Reading *reading, gboolean move, GError **error)
{
    Store *store = tracker->session->store;
    SeriesKey key = {tracker->branch->id, name,  subject->benchmark->name,
                     reading->figure,     FALSE, reading->followed};
    Segment segment = {.series = store_series(store, &key, error), .context = subject->context};
    if (!segment.series || !store_find_segment(store, &segment, error))
        return 0;
    if ((subject->fresh || segment.reference != subject->reference) &&
        !start_segment(tracker, subject, reading, &segment, error))
        return 0;
    Point point = point_of(tracker, &segment, reading);
    /* No ratio leads to zero, or away from it. */
    if (segment.level == 0 || reading->values[0] == 0 || reading->values[1] == 0) {
        point.value = reading->values[tracker->position >= segment.reference];
        point.low = point.high = point.placed = NAN;
    }
    if (move) {
        segment.reference = tracker->position;
        segment.level = point.value;
    }
    return store_add_point(store, segment.series, &point, error) &&
                   store_save_segment(store, &segment, error) &&
                   store_refresh_series(store, segment.series, error)
               ? segment.series
               : 0;
}

/* The followed figure in one side's newest run; `otherwise` where that has none. */
static double last_value(const Comparison *comparison, int side, double otherwise)
{
    const GPtrArray *pairs = comparison->pairs;
    const SamplePair *pair = pairs->len ? pairs->pdata[pairs->len - 1] : NULL;
    const Figure *figure = pair ? figures_find(pair->samples[side]->figures,
                                               comparison->figure.name, comparison->figure.metric)
                                : NULL;
    return figure ? figure->value : otherwise;
}

static Reading read_followed(const Comparison *comparison)
{
    const PairedComparison *outcome = &comparison->outcome;
    Reading reading = {.figure = &comparison->figure,
                       .followed = TRUE,
                       .ratio = 1,
                       .low = NAN,
                       .high = NAN,
                       .placed = NAN,
                       .values = {comparison->values[0], comparison->values[1]}};
    if (comparison->identical)
        return reading;
    reading.ratio = outcome->estimate.ratio;
    if (outcome->estimate.censored || reading.values[0] == 0)
        reading.values[1] = last_value(comparison, 1, reading.values[1]);
    if (outcome->verdict == PAIRED_CHANGED && outcome->cause == PLACEMENT_LAYOUT) {
        reading.placed = reading.ratio;
        reading.ratio = 1;
        for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
            reading.ratio *= pow(outcome->offset_ratios[offset], 1.0 / PAIRED_OFFSETS);
    }
    reading.low = outcome->estimate.low * reading.ratio / outcome->estimate.ratio;
    reading.high = outcome->estimate.high * reading.ratio / outcome->estimate.ratio;
    return reading;
}

/* FALSE where no pair has the figure above zero on both sides. */
static gboolean read_other(const Comparison *comparison, const Figure *figure, Reading *reading)
{
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    double best = INFINITY;
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const SamplePair *pair = comparison->pairs->pdata[i];
        const Figure *a = figures_find(pair->samples[0]->figures, figure->name, figure->metric);
        const Figure *b = figures_find(pair->samples[1]->figures, figure->name, figure->metric);
        if (a && b && a->value > 0 && b->value > 0) {
            g_array_append_vals(pairs, &(Pair){.a = a->value, .b = b->value}, 1);
            best = fmin(best, a->value);
        }
    }
    PairedOptions options = {.threshold = 1, .higher_is_better = figure->higher_is_better};
    PairedEstimate estimate =
        paired_test((Pair *)(void *)pairs->data, pairs->len, &options).estimate;
    *reading = (Reading){figure,
                         FALSE,
                         estimate.ratio,
                         estimate.low,
                         estimate.high,
                         NAN,
                         {best, best * estimate.ratio}};
    return pairs->len > 0;
}

gint64 track_record(const Tracker *tracker, const Subject *subject, const Comparison *comparison,
                    gboolean move, GError **error)
{
    Reading reading = read_followed(comparison);
    gint64 series = record(tracker, subject, comparison->name, &reading, move, error);
    if (!series || !comparison->pairs || comparison->pairs->len == 0)
        return series;
    const GArray *figures = ((SamplePair *)comparison->pairs->pdata[0])->samples[0]->figures;
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        if (g_str_equal(figure->name, comparison->figure.name) &&
            !g_str_equal(figure->metric, comparison->figure.metric) &&
            read_other(comparison, figure, &reading) &&
            !record(tracker, subject, comparison->name, &reading, move, error))
            return 0;
    }
    return series;
}
