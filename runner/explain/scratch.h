/* Folders in which a tool that runs beside a benchmark leaves its files. */
#pragma once

#include <glib.h>

/* Makes a private one in the cache, which a farm's machines share and `perfbisect gc` sweeps.
 * The caller removes it. */
char *scratch_make(GError **error);
