/* Go's benchmark text: "BenchmarkName-8  1000  52.1 ns/op  16 B/op". */
#include "model/formats/reader.h"

#include <string.h>

typedef struct {
    Reader *reader;
    GHashTable *directions; /* from unit to Better */
    const char *package;
    const char
        *pending; /* a name whose figures the benchmark's own output pushed to a later line */
} GoText;

typedef gboolean LineReader(GoText *go, char **words, GError **error);

static gboolean each_line(GoText *go, char *text, LineReader *read, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(8, NULL, TRUE);
    for (char *line; (line = strsep(&text, "\n"));) {
        g_ptr_array_set_size(words, 0);
        for (char *word; (word = strsep(&line, " \t"));)
            if (*word)
                g_ptr_array_add(words, word);
        if (words->len > 0 && !read(go, (char **)words->pdata, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_word(const char *word, const char *expected)
{
    return word && g_ascii_strcasecmp(word, expected) == 0;
}

static gboolean read_direction(GoText *go, char **words, GError **error G_GNUC_UNUSED)
{
    if (!is_word(words[0], "Unit") || !words[1])
        return TRUE;
    for (char **word = words + 2; *word; word++) {
        if (is_word(*word, "better=higher"))
            g_hash_table_insert(go->directions, words[1], GINT_TO_POINTER(BETTER_HIGHER));
        if (is_word(*word, "better=lower"))
            g_hash_table_insert(go->directions, words[1], GINT_TO_POINTER(BETTER_LOWER));
    }
    return TRUE;
}

/* "Benchmarks" and "Benchmarking" are prose. */
static gboolean is_name(const char *word)
{
    return g_str_has_prefix(word, "Benchmark") && !g_ascii_islower(word[strlen("Benchmark")]);
}

/* Whether the words open with an iteration count, and then with what is meant as a value. */
static gboolean is_result(char **words)
{
    if (!words[0] || !words[1] || words[0][strspn(words[0], "0123456789")])
        return FALSE;
    return strchr("0123456789+-.", words[1][0]) || is_word(words[1], "NaN") ||
           (words[2] && g_str_has_suffix(words[2], "/op"));
}

static gboolean read_values(GoText *go, const char *function, char **pairs, GError **error)
{
    go->pending = NULL;
    g_autofree char *name =
        go->package ? g_strconcat(go->package, ".", function, NULL) : g_strdup(function);
    for (char **pair = pairs; *pair; pair += 2) {
        const char *unit = pair[1];
        if (!unit)
            return fail(error, PB_ERROR_INVALID,
                        "The line of %s ends in \"%s\", which has no unit. Is it cut short?", name,
                        *pair);
        gboolean time = unit_seconds(unit) > 0 && g_str_has_suffix(unit, "/op");
        Column column = {.name = name,
                         .metric = time ? "time" : unit,
                         .unit = unit,
                         .better = time
                                       ? BETTER_LOWER
                                       : GPOINTER_TO_INT(g_hash_table_lookup(go->directions, unit)),
                         .optional = pair != pairs};
        if (!reader_add(go->reader, &column, *pair, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_line(GoText *go, char **words, GError **error)
{
    if (go->pending && is_result(words) && is_word(words[2], "ns/op"))
        return read_values(go, go->pending, words + 1, error);
    /* A log may put a time or a job's name before each line. */
    for (char **word = words; *word; word++) {
        if (is_word(*word, "pkg:") && word[1] && !word[2])
            go->package = word[1];
        if (!is_name(*word))
            continue;
        if (word > words && is_word(word[-1], "FAIL:"))
            reader_note(go->reader, "%.200s failed.", *word);
        else if (is_result(word + 1))
            return read_values(go, *word, word + 2, error);
        else if (word == words)
            go->pending = *word;
    }
    return TRUE;
}

gboolean read_go(Reader *reader, GError **error)
{
    /* A Unit line holds for the whole file, so those are read first. */
    g_autofree char *for_units = g_strdup(reader->text);
    g_autofree char *for_results = g_strdup(reader->text);
    g_autoptr(GHashTable) directions = g_hash_table_new(g_str_hash, g_str_equal);
    GoText go = {.reader = reader, .directions = directions};
    return each_line(&go, for_units, read_direction, error) &&
           each_line(&go, for_results, read_line, error);
}
