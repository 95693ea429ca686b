/* perf stat -x: "value,unit,event,[variance%,]run time,percentage,...". */
#include "model/formats/reader.h"

#include <string.h>

/* Group 2 is whatever separator the user chose. A raw event, cpu/event=1,umask=2/, holds commas. */
#define ROW                                                                                        \
    "^[ \\t]*+(<not [a-z]+>|nan|inf|[0-9][0-9.,]{0,40}?)([,;|:@#\\t])([a-z]{0,20})\\2"             \
    "([a-z][\\w.-]{0,200}/[^/\\n]{0,400}/\\w{0,9}|[a-z][\\w.:=-]{0,200}?)\\2"                      \
    "(?:[0-9.,]{1,9}%\\2)?[0-9]{1,20}\\2[0-9]"

static gboolean read_row(Reader *reader, const GMatchInfo *match, GError **error)
{
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    const char *value = groups[1], *separator = groups[2], *unit = groups[3], *event = groups[4];
    if (*value == '<') {
        reader_note(reader, "perf gave %s for %s.", value, event);
        return TRUE;
    }
    if (strchr(value, *separator))
        return fail(error, PB_ERROR_INVALID,
                    "perf gave \"%s\" for %s, where the comma may part two fields or mark "
                    "decimals. Run it with LC_ALL=C, and without -I.",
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
