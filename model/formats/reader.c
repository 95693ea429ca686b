/* Gathers the values that a reader finds, and folds them into figures. */
#include "model/formats/reader.h"

/* More would tell nobody anything new. */
#define MAX_NOTES 20

typedef struct {
    Figure figure;
    GArray *values; /* of double */
} Tally;

static void tally_free(gpointer data)
{
    Tally *tally = data;
    g_free(tally->figure.name);
    g_free(tally->figure.metric);
    g_free(tally->figure.unit);
    g_array_unref(tally->values);
    g_free(tally);
}

static guint tally_hash(gconstpointer figure)
{
    return g_str_hash(((const Figure *)figure)->name) * 31 +
           g_str_hash(((const Figure *)figure)->metric);
}

static gboolean tally_equal(gconstpointer one, gconstpointer other)
{
    const Figure *a = one, *b = other;
    return g_str_equal(a->name, b->name) && g_str_equal(a->metric, b->metric);
}

void reader_init(Reader *reader, const Benchmark *benchmark, const char *text)
{
    *reader = (Reader){.benchmark = benchmark,
                       .text = text,
                       .tallies = g_ptr_array_new_with_free_func(tally_free),
                       .by_key = g_hash_table_new(tally_hash, tally_equal),
                       .main_metrics = g_hash_table_new(g_str_hash, g_str_equal),
                       .notes = g_ptr_array_new_with_free_func(g_free)};
}

void reader_clear(Reader *reader)
{
    g_hash_table_unref(reader->main_metrics);
    g_hash_table_unref(reader->by_key);
    g_ptr_array_unref(reader->tallies);
    g_ptr_array_unref(reader->notes);
}

void reader_note(Reader *reader, const char *format, ...)
{
    if (reader->notes->len == MAX_NOTES)
        g_ptr_array_add(reader->notes, g_strdup("More rows gave no figure."));
    if (reader->notes->len > MAX_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(reader->notes, g_utf8_make_valid(note, -1));
}

GRegex *reader_regex(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
}

/* Whether the benchmark's own `unit` and `better` are meant for this column. */
static gboolean is_followed(const Reader *reader, const Column *column)
{
    const char *metric = reader->benchmark->metric;
    if (!metric)
        metric = g_hash_table_lookup(reader->main_metrics, column->name);
    return !metric || g_ascii_strcasecmp(metric, column->metric) == 0;
}

static const char *unit_of(const Reader *reader, const Column *column)
{
    if (column->unit)
        return column->unit;
    if (reader->benchmark->unit && is_followed(reader, column))
        return reader->benchmark->unit;
    return column->usual_unit ? column->usual_unit : "";
}

static gboolean higher_is_better(const Reader *reader, const Column *column, const char *unit)
{
    if (column->better != BETTER_UNSTATED)
        return column->better == BETTER_HIGHER;
    if (reader->benchmark->better && is_followed(reader, column))
        return g_ascii_strcasecmp(reader->benchmark->better, "higher") == 0;
    return unit_is_rate(unit) || unit_is_rate(column->metric);
}

static Tally *find_tally(Reader *reader, const Column *column, const char *unit)
{
    Figure key = {.name = (char *)column->name, .metric = (char *)column->metric};
    Tally *tally = g_hash_table_lookup(reader->by_key, &key);
    if (tally || reader->tallies->len == FORMATS_MAX_FIGURES)
        return tally;
    tally = g_new(Tally, 1);
    tally->figure = (Figure){.name = g_strdup(column->name),
                             .metric = g_strdup(column->metric),
                             .unit = g_strdup(unit),
                             .higher_is_better = higher_is_better(reader, column, unit)};
    tally->values = g_array_new(FALSE, FALSE, sizeof(double));
    g_ptr_array_add(reader->tallies, tally);
    g_hash_table_add(reader->by_key, tally);
    if (!g_hash_table_contains(reader->main_metrics, column->name))
        g_hash_table_insert(reader->main_metrics, tally->figure.name, tally->figure.metric);
    return tally;
}

static gboolean check_label(const char *label, GError **error)
{
    if (strnlen(label, FORMATS_MAX_NAME_BYTES + 1) > FORMATS_MAX_NAME_BYTES)
        return fail(error, PB_ERROR_LIMIT, "The results hold a name of over %d bytes. Shorten it.",
                    FORMATS_MAX_NAME_BYTES);
    return g_utf8_validate(label, -1, NULL) ||
           fail(error, PB_ERROR_INVALID, "The results hold a name that is not text.");
}

gboolean reader_add(Reader *reader, const Column *column, const char *number, GError **error)
{
    if (!check_label(column->name, error) || !check_label(column->metric, error))
        return FALSE;
    const char *unit = unit_of(reader, column);
    if (!check_label(unit, error))
        return FALSE;

    const char *of = *column->name ? " of " : "";
    g_autoptr(GError) cause = NULL;
    double value;
    if (!number_parse(number, &value, &cause)) {
        g_prefix_error(&cause, "The figure \"%s\"%s%s ", column->metric, of, column->name);
        if (column->optional)
            reader_note(reader, "%s", cause->message);
        else
            g_propagate_error(error, g_steal_pointer(&cause));
        return column->optional;
    }
    double seconds = unit_seconds(unit);
    if (seconds > 0) {
        value *= seconds;
        unit = "s";
    }

    Tally *tally = find_tally(reader, column, unit);
    if (!tally)
        return fail(error, PB_ERROR_LIMIT, "The results hold over %d figures. Split them up.",
                    FORMATS_MAX_FIGURES);
    if (g_ascii_strcasecmp(tally->figure.unit, unit) != 0)
        return fail(error, PB_ERROR_INVALID,
                    "The figure \"%s\"%s%s comes both in \"%s\" and in \"%s\". Give the two "
                    "different names.",
                    column->metric, of, column->name, tally->figure.unit, unit);
    g_array_append_val(tally->values, value);
    return TRUE;
}

static int by_value(gconstpointer one, gconstpointer other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

void reader_fold(Reader *reader, GArray *figures)
{
    for (guint i = 0; i < reader->tallies->len; i++) {
        Tally *tally = reader->tallies->pdata[i];
        g_array_sort(tally->values, by_value);
        double below = g_array_index(tally->values, double, (tally->values->len - 1) / 2);
        double above = g_array_index(tally->values, double, tally->values->len / 2);
        tally->figure.value = below + (above - below) / 2;
        figures_add(figures, &tally->figure);
    }
}
