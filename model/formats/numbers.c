/* Numbers and units as benchmarks print them. */
#include "model/formats/reader.h"

#include <math.h>
#include <string.h>

/* Longer text is no number that a program printed. */
#define MAX_NUMBER_BYTES 64
/* Nothing that is measured comes near this, and it leaves room for sums and changes of unit. */
#define MAX_VALUE 1e200

/* Ways to write a number, tried in order. A `decimal` of 0 marks one that can be read two ways. */
static const struct {
    const char *pattern;
    char decimal;
} notations[] = {
    {"^[1-9]\\d{0,2},\\d{3}$", 0},
    {"^(\\d+,\\d+)(e[-+]?\\d+)?$", ','},
    {"^[1-9]\\d{0,2}(([,_' ]|\xc2\xa0|\xe2\x80\xaf)\\d{3})+(\\.\\d+)?$", '.'},
    {"^[1-9]\\d{0,2}(([._' ]|\xc2\xa0|\xe2\x80\xaf)\\d{3})+(,\\d+)?$", ','},
};

static gboolean parse_plain(const char *text, double *value)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && !strpbrk(text, "xX");
}

static gpointer compile_notations(gpointer regexes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(notations); i++)
        ((GRegex **)regexes)[i] =
            g_regex_new(notations[i].pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    return NULL;
}

static gboolean parse_separated(const char *text, double *value, gboolean *ambiguous)
{
    static GRegex *regexes[G_N_ELEMENTS(notations)];
    static GOnce once = G_ONCE_INIT;
    g_once(&once, compile_notations, regexes);
    for (size_t i = 0; i < G_N_ELEMENTS(notations); i++) {
        if (!g_regex_match(regexes[i], text, 0, NULL))
            continue;
        g_autoptr(GString) plain = g_string_new(NULL);
        for (const char *c = text; *c; c++)
            if (*c == notations[i].decimal || g_ascii_isalnum(*c) || strchr("+-", *c))
                g_string_append_c(plain, *c == notations[i].decimal ? '.' : *c);
        *ambiguous = !notations[i].decimal;
        return !*ambiguous && parse_plain(plain->str, value);
    }
    return FALSE;
}

gboolean number_parse(const char *text, double *value, GError **error)
{
    char number[MAX_NUMBER_BYTES];
    gboolean fits = g_strlcpy(number, text ? text : "", sizeof number) < sizeof number;
    gboolean ambiguous = FALSE;
    if (!*g_strstrip(number))
        return fail(error, PB_ERROR_INVALID, "has no value.");
    if (fits && (parse_plain(number, value) || parse_separated(number, value, &ambiguous))) {
        if (!(fabs(*value) < MAX_VALUE))
            return fail(error, PB_ERROR_INVALID, "is %s, which is no measurement.", number);
        return *value >= 0 ||
               fail(error, PB_ERROR_INVALID, "is %s, and negative figures have no ratio.", number);
    }
    if (ambiguous)
        return fail(error, PB_ERROR_INVALID,
                    "is \"%s\", where the comma may mark thousands or decimals. Print it without "
                    "separators, as LC_ALL=C does.",
                    number);
    g_autofree char *shown = g_utf8_make_valid(number, -1);
    return fail(error, PB_ERROR_INVALID, "is \"%s\", which is not a number.", shown);
}

static const struct {
    double seconds;
    const char *names[9];
} time_units[] = {
    {1e-12, {"ps", "picoseconds"}},
    {1e-9, {"ns", "nsec", "nsecs", "nanosecond", "nanoseconds"}},
    {1e-6, {"us", "\xc2\xb5s", "\xce\xbcs", "usec", "usecs", "microsecond", "microseconds"}},
    {1e-3, {"ms", "msec", "msecs", "millisecond", "milliseconds"}},
    {1, {"s", "sec", "secs", "second", "seconds"}},
    {60, {"min", "minute", "minutes"}},
};

double unit_seconds(const char *unit)
{
    g_autofree char *name = g_strstrip(g_ascii_strdown(unit, -1));
    if (g_str_has_suffix(name, "/op") || g_str_has_suffix(name, "/iter"))
        *strrchr(name, '/') = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(time_units); i++)
        if (g_strv_contains(time_units[i].names, name))
            return time_units[i].seconds;
    return 0;
}

gboolean unit_is_rate(const char *unit)
{
    static const char *const rates[] = {"fps",  "qps",    "rps",        "tps",   "iops",
                                        "mips", "mflops", "gflops",     "hz",    "kbps",
                                        "mbps", "gbps",   "throughput", "score", NULL};
    g_autofree char *name = g_strstrip(g_strdelimit(g_ascii_strdown(unit, -1), "_-", ' '));
    const char *slash = strrchr(name, '/'), *per = g_strrstr(name, " per ");
    return g_strv_contains(rates, name) || (slash && unit_seconds(slash + 1) > 0) ||
           (per && unit_seconds(per + strlen(" per ")) > 0);
}
