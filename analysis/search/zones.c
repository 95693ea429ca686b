/* Splits the history into zones, so that the belief costs the same for any size of graph. */
#include "analysis/search/state.h"

#include <string.h>

enum {
    WORD_BITS = 64
};

static guint words_of(const Search *search)
{
    return (search->stations->len + WORD_BITS - 1) / WORD_BITS;
}

/* For each node, a bit for each station that it is an ancestor of (or is). */
static guint64 *reach_of(const Search *search, gsize words)
{
    const SearchInput *input = search->input;
    guint64 *reach = g_new0(guint64, input->node_count * words);
    for (guint v = input->node_count; v-- > 0;) {
        guint station = search->station_of[v];
        if (station != NO_NODE)
            reach[v * words + station / WORD_BITS] |= (guint64)1 << station % WORD_BITS;
        for (guint i = 0; i < input->nodes[v].parent_count; i++)
            for (gsize word = 0; word < words; word++)
                reach[input->nodes[v].parents[i] * words + word] |= reach[v * words + word];
    }
    return reach;
}

static guint find_or_add_zone(Search *search, const guint64 *bits, gsize words)
{
    /* Neighbours mostly share a zone, so the latest zones are the likeliest. */
    for (guint zone = search->zone_count; zone-- > 0;) {
        const guint64 *known = &g_array_index(search->zone_bits, guint64, zone * words);
        if (memcmp(bits, known, words * sizeof *bits) == 0)
            return zone;
    }
    g_array_append_vals(search->zone_bits, bits, (guint)words);
    return search->zone_count++;
}

void zones_load(Search *search)
{
    gsize words = words_of(search);
    g_autofree guint64 *reach = reach_of(search, words);
    search->zone_bits = g_array_new(FALSE, FALSE, sizeof(guint64));
    search->zone_of = g_new(guint, search->input->node_count);
    for (guint v = 0; v < search->input->node_count; v++)
        search->zone_of[v] = find_or_add_zone(search, &reach[v * words], words);
}

int zones_reach(const Search *search, guint zone, guint node)
{
    guint station = search->station_of[node];
    gsize word = (gsize)zone * words_of(search) + station / WORD_BITS;
    return (int)(g_array_index(search->zone_bits, guint64, word) >> station % WORD_BITS & 1);
}

int zones_span(const Search *search, guint zone, const Edge *edge)
{
    return zones_reach(search, zone, edge->b) - zones_reach(search, zone, edge->a);
}
