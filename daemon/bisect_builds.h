/* The builds of one search: those that it needs now, and those that it may need next. */
#pragma once

#include "daemon/bisect_search.h"

/* Records what the first run of a node's build showed; `footprint` is NULL if it did not build. */
void builds_learn(Search *search, guint node, const Build *build, const Footprint *footprint);
/* Sets what building each node would cost now. */
void builds_price(Search *search);

/* Makes the step's builds, all at once. */
gboolean builds_make(Search *search, GError **error);
/* Readies the background for the step's probes: empties it for a confirmation, and otherwise
 * starts there what the search is likely to ask for next. */
gboolean builds_before_probes(Search *search, GError **error);
/* A node's build at the offset of `probe`. Leaves `*build` NULL where it turns out that there is
 * none, and tells the search so through the node. */
gboolean builds_for_probe(Search *search, guint node, const SearchProbe *probe, Build **build,
                          GError **error);

/* An earlier job's failure may have been the machine's. Tries those that border a culprit again,
 * and sets `*revived` if one builds now. */
gboolean builds_retry_borders(Search *search, gboolean *revived, GError **error);
