/* A figure that the user's regular expression picks out. */
#include "model/formats/reader.h"

#include <string.h>

/* Whether a digit goes on into `rest` as one number. */
static gboolean number_goes_on(const char *rest)
{
    if (g_ascii_tolower(*rest) == 'e')
        rest += rest[1] == '+' || rest[1] == '-' ? 2 : 1;
    else if (*rest == '.' || *rest == ',')
        rest++;
    return g_ascii_isdigit(*rest);
}

/* Whether the match begins or ends inside a number, as (\d+) does in 1,234 or 1.5e3. Where the
 * pattern itself goes on past the figure, the user has said where the number ends. */
static gboolean splits_number(const char *text, const int whole[2], const int figure[2])
{
    if (figure[1] == whole[1] && number_goes_on(text + figure[1]))
        return TRUE;
    if (figure[0] != whole[0])
        return FALSE;
    int before = figure[0];
    while (before > 0 && figure[0] - before < 2 && strchr(".,eE+-", text[before - 1]))
        before--;
    return before > 0 && g_ascii_isdigit(text[before - 1]) && number_goes_on(text + before);
}

static gboolean add_match(Reader *reader, const GMatchInfo *match, GError **error)
{
    const Benchmark *benchmark = reader->benchmark;
    /* Of alternatives that each have a group, only one takes part. */
    int group = g_regex_get_capture_count(g_match_info_get_regex(match)) > 0;
    int whole[2], figure[2] = {-1, -1};
    g_match_info_fetch_pos(match, 0, &whole[0], &whole[1]);
    while (figure[0] < 0 && group < g_match_info_get_match_count(match))
        g_match_info_fetch_pos(match, group++, &figure[0], &figure[1]);

    g_autofree char *number =
        figure[0] < 0 ? g_strdup("")
                      : g_strndup(reader->text + figure[0], MAX(figure[1] - figure[0], 0));
    if (*number && splits_number(reader->text, whole, figure))
        return fail(error, PB_ERROR_INVALID,
                    "The pattern %s takes only part of a number. Write its group as ([0-9.,e+-]+).",
                    benchmark->pattern);
    /* The end of a sentence or a clause is no part of it. */
    if (g_str_has_suffix(number, ".") || g_str_has_suffix(number, ","))
        number[strlen(number) - 1] = '\0';
    Column column = {.name = "", .metric = benchmark->metric ? benchmark->metric : "printed"};
    return reader_add(reader, &column, number, error);
}

gboolean read_pattern(Reader *reader, GError **error)
{
    const char *pattern = reader->benchmark->pattern;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, &cause);
    g_autoptr(GMatchInfo) match = NULL;
    if (regex)
        g_regex_match_full(regex, reader->text, -1, 0, 0, &match, &cause);
    for (; !cause && g_match_info_matches(match); g_match_info_next(match, &cause))
        if (!add_match(reader, match, error))
            return FALSE;
    return !cause || fail(error, PB_ERROR_INVALID, "%s.", cause->message);
}
