/* Quantities as people type and read them. Returned strings are the caller's. */
#pragma once

#include <glib.h>

/* Reads "90", "500ms", "30s", "10m", "2h", "1d" or "1h30m" as a positive number of seconds. */
gboolean text_parse_duration(const char *text, double *seconds, GError **error);
/* Reads "3", "0.5" or "3%" as a percentage above 0 and below 100. */
gboolean text_parse_percent(const char *text, double *percent, GError **error);
/* Reads "500M" or "10G" as a positive number of bytes. */
gboolean text_parse_size(const char *text, double *bytes, GError **error);

/* "291 ms", "4.2 s", "3 min 20 s". */
char *text_duration(double seconds);
/* A figure with its unit, scaled where that reads better. */
char *text_quantity(double value, const char *unit);
/* A ratio as "+3.1%", "-35.5%" or "12.0x"; "unbounded" where it is not finite. */
char *text_ratio(double ratio);

/* `text` as valid UTF-8 with no control characters but newlines and tabs, safe for a terminal. */
char *text_printable(const char *text);
/* The entry of NULL-terminated `known` that `word` is most like. */
const char *text_nearest(const char *word, const char *const *known);
/* 16 hex digits that stand for `text` in a key or a file name. */
char *text_hash(const char *text);
/* Orders the keys of a GTree of strings. */
int text_compare(gconstpointer a, gconstpointer b, gpointer unused);
/* At most the last `bytes` of `text`, from the start of a line where there is one, as UTF-8. */
char *text_end(const char *text, size_t length, size_t bytes);
