/* Turns what the search wants to know into builds and batches of pairs. */
#include "analysis/search/state.h"

#include <math.h>

/* Ends that still look alike after this many pairs are measured at all offsets, since placement
 * could be hiding a change. */
#define PLAIN_END_PAIRS 8

/* Runs are cut short at this many times the fastest, but not before MIN_LIMIT seconds. While both
 * sides of a pair hit the limit, it grows. */
#define LIMIT_FACTOR 10
#define MIN_LIMIT 1.0
#define LIMIT_GROWTH 4

/* A batch adds this share of an edge's pairs, which bounds the pairs wasted by not asking. */
#define BATCH_SHARE 0.2
/* It is also short enough to keep the budget and the progress display current. */
#define BATCH_SECONDS 5

/* Asks for `node` to be built unless it is. */
static void require_build(const Search *search, guint node, SearchStep *step)
{
    if (search->input->nodes[node].state == SEARCH_NODE_UNKNOWN)
        g_array_append_val(step->builds, node);
}

static double limit_for(const Search *search, const Edge *edge)
{
    if (!search->input->timed)
        return 0;
    double fastest = INFINITY;
    for (guint i = 0; i < search->stations->len; i++)
        fastest = fmin(fastest, g_array_index(search->stations, Station, i).run_seconds);
    double limit =
        fmax(MIN_LIMIT, LIMIT_FACTOR * (isinf(fastest) ? search->input->run_seconds : fastest));
    return limit * pow(LIMIT_GROWTH, edge ? edge->both_cut : 0);
}

void requests_pairs(const Search *search, SearchProbe probe, bool spread, double least,
                    SearchStep *step)
{
    require_build(search, probe.a, step);
    require_build(search, probe.b, step);
    step->action = step->builds->len ? SEARCH_BUILD : SEARCH_MEASURE;
    if (step->action == SEARCH_BUILD)
        return;

    const Edge *edge = edges_find(search, probe.a, probe.b);
    const GArray *pairs = !edge ? NULL : probe.confirmation ? edge->confirmations : edge->pairs;
    guint have = pairs ? pairs->len : 0, counts[PAIRED_OFFSETS] = {0};
    for (guint i = 0; i < have; i++)
        counts[g_array_index(pairs, Pair, i).offset]++;

    double most =
        fmax(PAIRED_OFFSETS, BATCH_SECONDS * search->input->pair_count / search->spent_seconds);
    guint batch = (guint)CLAMP(fmax(least, BATCH_SHARE * have), 1, most);
    spread = spread && edges_can_relink(search, probe.a, probe.b);
    probe.limit_seconds = limit_for(search, edge);
    for (guint i = 0; i < batch; i++) {
        probe.offset = 0;
        for (int offset = 1; spread && offset < PAIRED_OFFSETS; offset++)
            if (counts[offset] < counts[probe.offset])
                probe.offset = offset;
        counts[probe.offset]++;
        g_array_append_val(step->probes, probe);
    }
}

/* Whether paired_compare() wants the pairs of `judged` spread, or only at offset 0. */
static bool wants_spread(const PairedComparison *comparison, const GArray *judged)
{
    guint counts[PAIRED_OFFSETS] = {0};
    for (guint i = 0; judged && i < judged->len; i++)
        counts[g_array_index(judged, Pair, i).offset]++;
    for (int offset = 1; offset < PAIRED_OFFSETS; offset++)
        if (counts[offset] < counts[0])
            return comparison->next_offset != 0;
    return true;
}

void requests_ends(const Search *search, const PairedComparison *ends, SearchStep *step)
{
    const GArray *pairs = search_ends(search)->pairs;
    bool spread = (search->averaged || pairs->len >= PLAIN_END_PAIRS) && wants_spread(ends, pairs);
    step->phase = SEARCH_PHASE_ENDS;
    /* Where the ends are a suspect and its parent, one pair serves both. */
    SearchProbe probe = {search->older, search->newer,
                         .confirmation = search_ends(search)->confirmations->len > 0};
    requests_pairs(search, probe, spread, 1, step);
}

void requests_confirmation(const Search *search, guint node, SearchStep *step)
{
    g_auto(Suspect) suspect = suspect_of(search, node);
    step->phase = SEARCH_PHASE_CONFIRM;
    require_build(search, node, step);
    for (guint i = 0; i < suspect.bases->len; i++)
        require_build(search, g_array_index(suspect.bases, guint, i), step);
    if (step->builds->len) {
        step->action = SEARCH_BUILD;
        return;
    }

    SearchProbe probe = {.b = node, .confirmation = true};
    PairedComparison comparison = findings_judge(search, &suspect, &probe.a);
    const Edge *edge = edges_find(search, probe.a, node);
    /* The first pair needs no relink, and often clears an innocent suspect. */
    double least = edge && edge->confirmations->len == 1 ? PAIRED_OFFSETS - 1 : 1;
    requests_pairs(search, probe, wants_spread(&comparison, edge ? edge->confirmations : NULL),
                   least, step);
}
