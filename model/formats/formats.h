/* Reads the figures that a benchmark prints or writes. */
#pragma once

#include "model/config.h"
#include "model/sample.h"

/* Larger results are refused, with PB_ERROR_LIMIT. Parsed JSON takes up to 50 times its size. */
#define FORMATS_MAX_BYTES (8 << 20)

/* Whether `name` is a known format, in any letter case. The error lists those that are. */
gboolean formats_check(const char *name, GError **error);
/* Whether the tool prints that format to standard error. FALSE for NULL. */
gboolean formats_uses_stderr(const char *name);

/* Appends to `figures` one Figure for each name and metric in `text`, read by the benchmark's
 * `format` or `pattern`; its `unit` and `better` serve where the text states none.
 *
 * One process is one sample, so repetitions are folded into their median. Each name's main metric
 * comes before its others. Times are in seconds. A pattern's figure has the name "", and the
 * benchmark's `metric` or else "printed".
 *
 * Text that holds no figure, or a number that is not finite or can be read in two ways, is
 * PB_ERROR_INVALID, and then nothing is appended. */
gboolean formats_read(const Benchmark *benchmark, const char *text, size_t length, GArray *figures,
                      GError **error);
