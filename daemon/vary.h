/* Compares build settings of one revision: every combination against the first. */
#pragma once

#include "daemon/compare.h"

/* Each combination is a build, and a share of the budget. */
#define VARY_MAX_COMBINATIONS 64

/* Reads words like "NAME=a,b,c" into an array of objects with "name" and "values", which is a
 * compare job's "vary" option. */
json_object *vary_parse(const char *const *words, GError **error);

/* Adds "vary" and "results" to `report`. Each result has the "settings" that it was built with. */
gboolean vary_compare(Session *session, json_object *settings, const CompareRequest *plain,
                      json_object *report, GError **error);
