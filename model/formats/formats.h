/* Reads the figures that a benchmark prints or writes. */
#pragma once

#include "model/config.h"
#include "model/sample.h"

/* Results past these limits are refused with PB_ERROR_LIMIT. They bound the memory that reading
 * takes: parsed JSON is many times its text. */
#define FORMATS_MAX_BYTES (8 << 20)
#define FORMATS_MAX_FIGURES 50000
#define FORMATS_MAX_NAME_BYTES 2000
#define FORMATS_MAX_JSON_CONTAINERS 100000
#define FORMATS_MAX_JSON_VALUES 1000000

/* Whether `name` is a known format, in any letter case. The error lists those that are. */
gboolean formats_check(const char *name, GError **error);
/* Whether the tool prints that format to standard error. FALSE for NULL. */
gboolean formats_uses_stderr(const char *name);

/* Appends to `figures` one Figure for each name and metric in `text`, read by the benchmark's
 * `format` or `pattern`, or with neither by the format that the text is in. Its `unit` and `better`
 * serve for the metric that it follows, where the text states none.
 *
 * One process is one sample, so repetitions are folded into their median. Each name's main metric
 * comes before its others. Times are in seconds. A pattern's figure has the name "", and the
 * benchmark's `metric` or else "printed".
 *
 * Text that holds no figure, or a number that is not finite or can be read in two ways, is
 * PB_ERROR_INVALID, and then nothing is appended. */
gboolean formats_read(const Benchmark *benchmark, const char *text, size_t length, GArray *figures,
                      GError **error);
/* The same, and appends to `notes` a sentence for each row that gave no figure, such as a skipped
 * benchmark or a counter that was not supported. The array frees them. */
gboolean formats_read_noting(const Benchmark *benchmark, const char *text, size_t length,
                             GArray *figures, GPtrArray *notes, GError **error);
