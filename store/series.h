/* Series, their segments and their points. Positions are those of the branch's line. */
#pragma once

#include "model/sample.h"
#include "store/store.h"

typedef struct {
    gint64 branch;
    const char *benchmark; /* as reports name it */
    const char *source;    /* the configured benchmark that gives it */
    const Figure *figure;  /* for its metric, unit and direction */
    gboolean imported, followed;
} SeriesKey;

/* The id of a series, which is added if it is new; 0 on failure. */
gint64 store_series(Store *store, const SeriesKey *key, GError **error);
/* Brings what is derived from a series' points up to date, and announces it. */
gboolean store_refresh_series(Store *store, gint64 series, GError **error);
/* Removes the changes of a branch after `position`, and puts its points there aside. */
gboolean store_cut_series(Store *store, gint64 branch, gint64 position, GError **error);
/* Brings back those whose commits the line has again, after `position`. */
gboolean store_restore_points(Store *store, gint64 branch, gint64 position, GError **error);

typedef struct {
    gint64 id; /* 0 for one that is not stored */
    gint64 series, context;
    gint64 reference;
    double level; /* the value at `reference` */
} Segment;

/* Fills `segment` with the newest one that has its series and context, if there is any. */
gboolean store_find_segment(Store *store, Segment *segment, GError **error);
/* Adds or changes it, and sets its id. */
gboolean store_save_segment(Store *store, Segment *segment, GError **error);
/* Once a step at `position` is known, later commits need not show it again: the segments of that
 * series' benchmark that span it take their newest point as their reference. */
gboolean store_advance_references(Store *store, gint64 series, gint64 position, GError **error);

typedef struct {
    gint64 position;
    gint64 segment;
    double value;
    double low, high; /* NAN for none */
    double placed;    /* the value as built, where only code placement sets it apart; else NAN */
    gint64 job;       /* 0 for none */
} Point;

/* Replaces any point at its position. */
gboolean store_add_point(Store *store, gint64 series, const Point *point, GError **error);
/* Copies the points of a configured benchmark from one position to another. */
gboolean store_repeat_points(Store *store, gint64 branch, const char *source, gint64 from,
                             gint64 to, GError **error);
/* Of Point, oldest first: the last `limit` at positions before `before`. */
GArray *store_points(Store *store, gint64 series, gint64 before, int limit, GError **error);

/* Where the measuring of one configured benchmark stands on a branch. Zero stands for none. */
typedef struct {
    gint64 newest;    /* the position of its newest point */
    gboolean current; /* that point has the context asked about */
    gint64 reference; /* of its newest segment with that context */
    gboolean covered; /* it has a point at the position asked about */
} Standing;

gboolean store_standing(Store *store, gint64 branch, const char *source, gint64 context,
                        gint64 position, Standing *standing, GError **error);

/* The tracked branches that have followed series not yet searched for change points, as objects
 * with project and name. */
json_object *store_unscanned_branches(Store *store, GError **error);
/* Those series, as objects with id, version, benchmark, source and higher_is_better. */
json_object *store_unscanned_series(Store *store, gint64 branch, GError **error);
gboolean store_set_scanned(Store *store, gint64 series, GError **error);
