/* The changes in series, and the regressions that slowdowns are gathered into. */
#pragma once

#include "model/commit.h"
#include "model/json.h"
#include "store/store.h"

typedef struct {
    gint64 series;
    gint64 older, newer; /* positions */
    const char *kind;    /* as in schema.sql */
    double ratio;
    gint64 job, regression; /* 0 for none */
    gboolean bisected, fixed;
} Change;

/* Replaces one of the same kind that ends at the same position or, if this one was bisected, that
 * it narrows. */
gboolean store_add_change(Store *store, const Change *change, GError **error);
/* Whether a change other than one of layout has been noted anywhere in older..newer. */
gboolean store_change_is_known(Store *store, const Change *change, gboolean *known, GError **error);
/* After a bisection's changes were added: removes the ranges that they narrow, and dismisses what
 * was only suspected. */
gboolean store_retire_changes(Store *store, gint64 job, GError **error);
/* Dismisses the slowdown of `benchmark`, or of all for NULL, that a bisection did not bear out. */
gboolean store_dismiss_changes(Store *store, gint64 job, const char *benchmark, GError **error);
/* The followed series that a report's change belongs on: objects with id and imported. */
json_object *store_matching_series(Store *store, gint64 branch, const char *benchmark,
                                   const char *metric, GError **error);

/* The slowdowns on a branch that belong to a regression and are not known to be fixed, as objects
 * with id, series, benchmark, source, ratio, older, newer and just_faster (the series has a
 * speed-up that ends at `tip`). */
json_object *store_standing_slowdowns(Store *store, gint64 branch, gint64 tip, GError **error);
gboolean store_fix_change(Store *store, gint64 change, GError **error);

typedef struct {
    gint64 id; /* 0 for one that is not stored */
    gint64 branch;
    const char *benchmark;
    double ratio;
    CommitId older, newer;
    gboolean named; /* `newer` is the culprit, and has these: */
    const char *subject, *author;
    json_object *changes; /* NULL until it is bisected */
    gint64 job;
} Regression;

/* Adds or changes it, and sets its id. A fixed one opens again. */
gboolean store_save_regression(Store *store, Regression *regression, GError **error);
/* Sets 0 where there is none. */
gboolean store_regression_by_culprit(Store *store, gint64 project, const CommitId *culprit,
                                     gint64 *id, GError **error);
/* The one that waits for the bisection `job`. */
gboolean store_regression_awaiting(Store *store, gint64 job, gint64 *id, GError **error);
/* The one without a culprit whose range holds `change`. */
gboolean store_regression_around(Store *store, const Change *change, gint64 *id, GError **error);
/* An object with its columns, and with its project's "project" (name), "web_url" and "branch". */
json_object *store_regression(Store *store, gint64 id, GError **error);
gboolean store_remove_regression(Store *store, gint64 id, GError **error);

/* Has people told of it, unless they were already or it is ignored. */
gboolean store_announce_regression(Store *store, gint64 id, GError **error);
/* Marks as fixed the regressions of a project that no tracked branch has any more. */
gboolean store_close_regressions(Store *store, gint64 project, const CommitId *tip, GError **error);
