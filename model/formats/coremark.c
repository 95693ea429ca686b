/* CoreMark's report. */
#include "model/formats/reader.h"

gboolean read_coremark(Reader *reader, GError **error)
{
    /* A run of under 10 s prints an error too, but its rate is sound. */
    g_autoptr(GRegex) wrong = reader_regex("ERROR! +(list|matrix|state) +crc");
    if (g_regex_match(wrong, reader->text, 0, NULL))
        return fail(
            error, PB_ERROR_INVALID,
            "CoreMark reports a CRC error: it computed wrong results, so its rate means nothing.");

    g_autoptr(GRegex) rate = reader_regex("Iterations/Sec[ \\t]*+:[ \\t]*+(\\S*)");
    g_autoptr(GMatchInfo) match = NULL;
    const Column column = {
        .name = "coremark", .metric = "rate", .unit = "iterations/s", .better = BETTER_HIGHER};
    for (g_regex_match(rate, reader->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        if (!reader_add(reader, &column, number, error))
            return FALSE;
    }
    return TRUE;
}
