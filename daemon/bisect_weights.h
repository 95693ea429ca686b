/* Which commits are likely culprits, judging by what their diffs touch. It only steers the search,
 * so a wrong guess costs a few builds and never the answer. */
#pragma once

#include "daemon/bisect_graph.h"

/* Sets the weights of `nodes`, which are those of `graph`, from the HotLines of its older and its
 * newer end. Either may be NULL. An end whose diffs cannot be read within `seconds` has no say. */
void bisect_weigh(Repo *repo, const Graph *graph, GArray *const hot_lines[2], double seconds,
                  SearchNode *nodes);
