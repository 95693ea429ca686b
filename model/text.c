/* Quantities as people type and read them. */
#include "model/text.h"

#include "model/error.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    double factor;
} Unit;

/* Reads a number and a unit at `*text`, and moves past them. NAN where there are none. */
static double take_quantity(const char **text, const Unit *units)
{
    char *end;
    double number = g_ascii_strtod(*text, &end);
    if (end == *text || number < 0 || !isfinite(number))
        return NAN;
    end += strspn(end, " ");
    size_t length = strcspn(end, "0123456789 ");
    *text = end + length + strspn(end + length, " ");
    for (; units->name; units++)
        if (strlen(units->name) == length && g_ascii_strncasecmp(end, units->name, length) == 0)
            return length == 0 && **text ? NAN : number * units->factor;
    return NAN;
}

gboolean text_parse_duration(const char *text, double *seconds, GError **error)
{
    static const Unit units[] = {{"", 1},     {"ms", 1e-3}, {"s", 1},     {"sec", 1}, {"m", 60},
                                 {"min", 60}, {"h", 3600},  {"d", 86400}, {NULL, 0}};
    *seconds = 0;
    for (const char *rest = text; *rest && !isnan(*seconds);)
        *seconds += take_quantity(&rest, units);
    return *seconds > 0 || fail(error, PB_ERROR_INVALID,
                                "\"%s\" is not a duration. Write one like 30s, 10m or 2h.", text);
}

gboolean text_parse_percent(const char *text, double *percent, GError **error)
{
    static const Unit units[] = {{"", 1}, {"%", 1}, {NULL, 0}};
    const char *rest = text;
    *percent = take_quantity(&rest, units);
    return (*percent > 0 && *percent < 100 && !*rest) ||
           fail(error, PB_ERROR_INVALID,
                "\"%s\" is not a percentage between 0 and 100. Write one like 3 or 0.5.", text);
}

gboolean text_parse_size(const char *text, double *bytes, GError **error)
{
    static const Unit units[] = {{"", 1},    {"k", 1e3},  {"kb", 1e3}, {"m", 1e6},   {"mb", 1e6},
                                 {"g", 1e9}, {"gb", 1e9}, {"t", 1e12}, {"tb", 1e12}, {NULL, 0}};
    const char *rest = text;
    *bytes = take_quantity(&rest, units);
    return (*bytes > 0 && !*rest) ||
           fail(error, PB_ERROR_INVALID, "\"%s\" is not a size. Write one like 500M or 10G.", text);
}

char *text_duration(double seconds)
{
    if (seconds < 0.9995e-6)
        return g_strdup_printf("%.3g ns", seconds * 1e9);
    if (seconds < 0.9995e-3)
        return g_strdup_printf("%.3g µs", seconds * 1e6);
    if (seconds < 0.9995)
        return g_strdup_printf("%.3g ms", seconds * 1e3);
    if (seconds < 100)
        return g_strdup_printf("%.3g s", seconds);
    long whole = lround(seconds);
    if (whole < 3600)
        return g_strdup_printf("%ld min %ld s", whole / 60, whole % 60);
    return g_strdup_printf("%ld h %ld min", whole / 3600, whole % 3600 / 60);
}

char *text_quantity(double value, const char *unit)
{
    if (g_strcmp0(unit, "s") == 0)
        return text_duration(value);
    if (g_strcmp0(unit, "B") == 0)
        return g_format_size((guint64)value);
    char *text =
        g_strdup_printf(fabs(value) < 1e4 ? "%.4g %s" : "%.0f %s", value, unit ? unit : "");
    return g_strchomp(text);
}

char *text_ratio(double ratio)
{
    if (!isfinite(ratio))
        return g_strdup("unbounded");
    if (ratio >= 2)
        return g_strdup_printf("%.1fx", ratio);
    return g_strdup_printf("%+.1f%%", (ratio - 1) * 100);
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c != '\r')
            g_string_append_unichar(safe, g_unichar_iscntrl(c) && c != '\n' && c != '\t' ? '?' : c);
    }
    return g_string_free(safe, FALSE);
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replace = diagonal + (g_ascii_tolower(*a) != b[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *text_nearest(const char *word, const char *const *known)
{
    const char *nearest = *known;
    for (; *known; known++)
        if (edit_distance(word, *known) < edit_distance(word, nearest))
            nearest = *known;
    return nearest;
}

char *text_hash(const char *text)
{
    char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    hash[16] = '\0';
    return hash;
}

int text_compare(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

char *text_end(const char *text, size_t length, size_t bytes)
{
    const char *end = text + length;
    if (length > bytes) {
        const char *line = memchr(end - bytes, '\n', bytes - 1);
        text = line ? line + 1 : end - bytes;
    }
    return g_utf8_make_valid(text, end - text);
}
