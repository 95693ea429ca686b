/* perf stat -x: "value,unit,event,[variance%,]run time,percentage,...". */
#include "model/formats/reader.h"

#include <string.h>

/* Group 2 is the separator that the user chose. A raw event, cpu/event=1,umask=2/, holds commas. */
#define SEPARATOR "[ \"]*+\\2[ \"]*+"
#define EVENT "([a-z][\\w.-]{0,200}+/[^/\\n]{0,400}+/\\w*+|[a-z][\\w.:=-]{0,200}+)"
#define ROW                                                                                        \
    "^[ \\t\"]*+(.{1,60}?)\"?([,;|\\t])[ \"]*+([^,;|\\s\"0-9]{0,20}+)" SEPARATOR EVENT SEPARATOR   \
    "(?:[0-9.,]{1,9}%" SEPARATOR ")?[0-9][0-9.]*+" SEPARATOR

static gboolean read_row(Reader *reader, const GMatchInfo *match, GError **error)
{
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    const char *value = groups[1], *separator = groups[2], *unit = groups[3], *event = groups[4];
    if (*value == '<') {
        reader_note(reader, "perf gave %s for %s.", value, event);
        return TRUE;
    }
    /* A table that the benchmark itself prints. */
    if (!g_ascii_isdigit(*value) && *unit && !g_str_equal(unit, "msec"))
        return TRUE;
    if (strchr(value, *separator))
        return fail(error, PB_ERROR_INVALID,
                    "perf gave \"%s\" for %s, which is several fields or a number with a decimal "
                    "comma. Run it with LC_ALL=C, and without -I or -A.",
                    value, event);
    Column column = {.name = "perf", .metric = event, .unit = unit};
    return reader_add(reader, &column, value, error);
}

gboolean read_perf(Reader *reader, GError **error)
{
    g_autoptr(GRegex) regex = reader_regex(ROW);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, reader->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        if (!read_row(reader, match, error))
            return FALSE;
    return TRUE;
}
