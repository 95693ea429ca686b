/* Which commits are likely culprits, judging by what their diffs touch. It only steers the search,
 * so a wrong guess costs a few builds and never the answer. */
#pragma once

#include "daemon/bisect_graph.h"

/* Sets the weights of `nodes`, which are those of `graph`, from the HotLines of its older end.
 * Leaves them as they are if the diffs cannot be read within `seconds`. */
void bisect_weigh(Repo *repo, const Graph *graph, const GArray *hot_lines, double seconds,
                  SearchNode *nodes);
