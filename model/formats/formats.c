/* The table of result formats, and the cleaning that comes before every reader. */
#include "model/formats/reader.h"

#include <string.h>

typedef struct {
    const char *name;
    FormatReader *read;
    const char *source; /* how to get it, for messages */
    gboolean on_stderr;
    const char *better; /* where the name settles it */
} Format;

#define GITHUB_SOURCE "a JSON list of objects with a name, a unit and a value"

/* Text of unknown format is offered to them in this order. */
static const Format formats[] = {
    {"hyperfine", read_hyperfine, .source = "what hyperfine --export-json writes"},
    {"google-benchmark", read_google, .source = "what --benchmark_format=json prints"},
    {"bencher", read_bencher, .source = "JSON in the Bencher Metric Format"},
    {"github-action-benchmark", read_github, .source = GITHUB_SOURCE},
    {"customSmallerIsBetter", read_github, .source = GITHUB_SOURCE, .better = "lower"},
    {"customBiggerIsBetter", read_github, .source = GITHUB_SOURCE, .better = "higher"},
    {"go", read_go, .source = "what go test -bench prints"},
    {"coremark", read_coremark, .source = "a line with Iterations/Sec"},
    {"perf", read_perf, .source = "what perf stat -x, prints, without -I or -A", .on_stderr = TRUE},
};

static const Format *find_format(const char *name, GError **error)
{
    g_autofree char *wanted = g_strdelimit(g_strstrip(g_strdup(name)), "_ ", '-');
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(formats[i].name, wanted) == 0)
            return &formats[i];
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i].name);
    }
    g_set_error(error, PB_ERROR, PB_ERROR_INVALID, "There is no format \"%s\". Choose from %s.",
                name, known->str);
    return NULL;
}

gboolean formats_check(const char *name, GError **error)
{
    return find_format(name, error) != NULL;
}

gboolean formats_uses_stderr(const char *name)
{
    const Format *format = name ? find_format(name, NULL) : NULL;
    return format && format->on_stderr;
}

/* Valid UTF-8 with \n line ends, and without byte order marks and a terminal's colour codes. */
static char *cleaned(const char *text, size_t length)
{
    char *clean = g_utf8_make_valid(length ? text : "", length);
    char *to = clean;
    for (const char *from = clean; *from;) {
        if (from[0] == '\xef' && from[1] == '\xbb' && from[2] == '\xbf') {
            from += 3;
        } else if (from[0] == '\033' && from[1] == '[') {
            from += 2 + strspn(from + 2, "0123456789;?");
            from += g_ascii_isalpha(*from);
        } else if (from[0] == '\r') {
            from += from[1] == '\n' ? 2 : 1;
            *to++ = '\n';
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    return clean;
}

static gboolean fail_empty(const Reader *reader, const Format *format, GError **error)
{
    const char *text = reader->text;
    if (!text[strspn(text, " \t\n")])
        return fail(error, PB_ERROR_INVALID, "The results are empty.");
    if (reader->notes->len > 0)
        return fail(error, PB_ERROR_INVALID, "The results hold no figure. %s",
                    (char *)reader->notes->pdata[0]);
    if (reader->benchmark->pattern)
        return fail(error, PB_ERROR_INVALID, "Nothing in the results matches the pattern %s",
                    reader->benchmark->pattern);
    if (format)
        return fail(error, PB_ERROR_INVALID,
                    "The results hold no figure in the format %s, which is %s.", format->name,
                    format->source);
    return fail(
        error, PB_ERROR_INVALID,
        "The results hold no figure in any known format. Name the format, or give a pattern.");
}

/* Stops at the first format of which the text holds anything. */
static gboolean read_any(Reader *reader, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats) && !reader->tallies->len && !reader->notes->len;
         i++)
        if (!formats[i].better && !formats[i].read(reader, error))
            return FALSE;
    return TRUE;
}

gboolean formats_read_noting(const Benchmark *benchmark, const char *text, size_t length,
                             GArray *figures, GPtrArray *notes, GError **error)
{
    if (length > FORMATS_MAX_BYTES)
        return fail(
            error, PB_ERROR_LIMIT,
            "The results are over the limit of %d MB. Split them up, or keep logs out of them.",
            FORMATS_MAX_BYTES >> 20);
    if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return fail(error, PB_ERROR_INVALID, "The results are in UTF-16. Save them as UTF-8.");
    const Format *format = benchmark->format ? find_format(benchmark->format, error) : NULL;
    if (benchmark->format && !format)
        return FALSE;

    Benchmark settings = *benchmark;
    if (format && format->better)
        settings.better = (char *)format->better;
    g_autofree char *clean = cleaned(text, length);
    g_auto(Reader) reader;
    reader_init(&reader, &settings, clean);
    FormatReader *read = format ? format->read : benchmark->pattern ? read_pattern : read_any;
    if (!read(&reader, error))
        return FALSE;
    if (reader.tallies->len == 0)
        return fail_empty(&reader, format, error);
    reader_fold(&reader, figures);
    for (guint i = 0; notes && i < reader.notes->len; i++)
        g_ptr_array_add(notes, g_strdup(reader.notes->pdata[i]));
    return TRUE;
}

gboolean formats_read(const Benchmark *benchmark, const char *text, size_t length, GArray *figures,
                      GError **error)
{
    return formats_read_noting(benchmark, text, length, figures, NULL, error);
}
