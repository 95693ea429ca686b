/* What the readers of the formats share. A reader finds values, and hands each to reader_add. */
#pragma once

#include "model/error.h"
#include "model/formats/formats.h"

typedef struct {
    const Benchmark *benchmark;
    const char *text;         /* valid UTF-8 with \n line ends, and no colour codes */
    GPtrArray *tallies;       /* the values of each name and metric, in order of appearance */
    GHashTable *by_key;       /* the same, by name and metric */
    GHashTable *main_metrics; /* by name */
    GPtrArray *notes;
} Reader;

/* Finding nothing is no error here. */
typedef gboolean FormatReader(Reader *reader, GError **error);
FormatReader read_bencher, read_coremark, read_github, read_go, read_google, read_hyperfine,
    read_pattern, read_perf;

typedef enum {
    BETTER_UNSTATED,
    BETTER_LOWER,
    BETTER_HIGHER,
} Better;

typedef struct {
    const char *name;
    const char *metric;
    const char *unit;       /* NULL where the text states none */
    const char *usual_unit; /* what the format's users mean, unless the benchmark says otherwise */
    Better better;
    gboolean optional; /* a value that is no finite number is noted, and fails nothing */
} Column;

/* reader.c */

void reader_init(Reader *reader, const Benchmark *benchmark, const char *text);
void reader_clear(Reader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)
/* Adds one repetition, from a number as it was printed. A name's first metric is its main one. */
gboolean reader_add(Reader *reader, const Column *column, const char *number, GError **error);
/* Records why a row gave no figure. */
void reader_note(Reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends the median of each name and metric. */
void reader_fold(Reader *reader, GArray *figures);
/* Compiles one of our own patterns: by bytes, by lines, and in any letter case. */
GRegex *reader_regex(const char *pattern);

/* numbers.c */

/* Reads a finite number that is not negative, with the separators of any locale, as long as they
 * leave no doubt. The message continues a sentence that names the figure. */
gboolean number_parse(const char *text, double *value, GError **error);
/* The seconds in a unit of time such as "ms" or "ns/op"; 0 for any other unit. */
double unit_seconds(const char *unit);
/* Whether a unit or a metric's name tells of work done in a given time. */
gboolean unit_is_rate(const char *unit);

/* documents.c */

typedef gboolean DocumentReader(Reader *reader, json_object *document, GError **error);
/* Calls `read` for each JSON document among the text's other lines. Broken JSON is taken for log
 * text, unless it holds the key `telltale`. */
gboolean reader_each_document(Reader *reader, const char *telltale, DocumentReader *read,
                              GError **error);
/* The member of that name in any letter case; NULL where it is absent or null. */
json_object *member(json_object *object, const char *key);
const char *member_text(json_object *object, const char *key);
/* reader_add for a JSON number, or one that is written as text. Spaces around the name go. */
gboolean reader_add_json(Reader *reader, const Column *column, json_object *number, GError **error);
