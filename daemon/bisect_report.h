/* A bisection as JSON. docs/reports.md describes it. */
#pragma once

#include "daemon/bisect_search.h"

/* Writes the state of a planned search into a job's progress. */
void bisect_describe_progress(const Search *search, json_object *progress);

/* The report on finished searches, which are of Search and share one graph. */
json_object *bisect_report(const GPtrArray *searches);
