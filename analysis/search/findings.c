/* What the confirmations prove. Nothing here rests on the belief or on a model of the noise. */
#include "analysis/search/state.h"

#include <math.h>
#include <string.h>

/* An innocent suspect that passes by chance does so with a slight change. So a change below this
 * share of the gap gets so many times less of the chance of a false alarm. */
#define SLIGHT_SHARE 0.25
#define SLIGHT_CAUTION 10

static guint last_commit(const Suspect *suspect)
{
    return g_array_index(suspect->commits, guint, suspect->commits->len - 1);
}

/* The nodes that confirmations were started on, in that order. */
static GArray *accused_nodes(const SearchInput *input)
{
    GArray *accused = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autofree bool *seen = g_new0(bool, input->node_count);
    for (guint i = 0; i < input->pair_count; i++) {
        const SearchProbe *probe = &input->pairs[i].probe;
        if (probe->confirmation && !seen[probe->b]) {
            seen[probe->b] = true;
            g_array_append_val(accused, probe->b);
        }
    }
    return accused;
}

/* The k-th suspect gets 2/(k(k+1)) of the usual chance of a false alarm, so that any number of
 * them together get twice that chance. */
static size_t tests_for(const Search *search, guint node)
{
    g_autoptr(GArray) accused = accused_nodes(search->input);
    size_t earlier = 0;
    while (earlier < accused->len && g_array_index(accused, guint, earlier) != node)
        earlier++;
    return (earlier + 1) * (earlier + 2) / 2;
}

typedef struct {
    double change, least, most;
} Share;

/* The part of an edge's change that the culprits found so far account for. */
static Share blamed_share(const Search *search, const Edge *edge)
{
    Share share = {0};
    for (guint i = 0; i < search->settled->len; i++) {
        const Settled *step = &g_array_index(search->settled, Settled, i);
        int span = zones_span(search, search->zone_of[step->node], edge);
        if (!step->blamed || step->layout || span == 0)
            continue;
        share.change += span * step->change;
        share.least += span > 0 ? step->least : -step->most;
        share.most += span > 0 ? step->most : -step->least;
    }
    return share;
}

/* Judges `pairs` of `edge` after taking `known` out of each. */
static PairedComparison judge(const Search *search, const Edge *edge, const GArray *pairs,
                              double known, size_t tests)
{
    const SearchInput *input = search->input;
    double best =
        (search_station(search, edge->a)->best + search_station(search, edge->b)->best) / 2;
    PairedOptions options = {
        .threshold = input->threshold,
        .higher_is_better = input->higher_is_better,
        .tests = tests * MAX(input->tests, 1),
        .quiet_value = isinf(best) ? 0 : exp(input->higher_is_better ? -best : best),
        .offsets = edges_can_relink(search, edge->a, edge->b),
    };

    g_autofree Pair *shifted = g_memdup2(pairs->data, pairs->len * sizeof(Pair));
    double half = exp(known / 2);
    for (guint i = 0; i < pairs->len; i++) {
        shifted[i].a *= half;
        shifted[i].b /= half;
    }
    return paired_compare(shifted, pairs->len, &options);
}

PairedComparison findings_judge_ends(const Search *search, bool residual)
{
    const Edge *ends = edges_find(search, search->older, search->newer);
    return judge(search, ends, ends->pairs, residual ? blamed_share(search, ends).change : 0, 1);
}

/* The edge of a merge spans other culprits. The merge gets the benefit of the doubt about their
 * sizes, or an error in those would pass for a step of its own. */
static PairedComparison judge_confirmations(const Search *search, const Edge *edge, size_t tests)
{
    Share share = blamed_share(search, edge);
    PairedComparison own = judge(search, edge, edge->confirmations, share.change, tests);
    if (own.verdict == PAIRED_CHANGED &&
        fabs(log(own.estimate.ratio)) < SLIGHT_SHARE * fabs(search_ends(search)->change))
        own = judge(search, edge, edge->confirmations, share.change, tests * SLIGHT_CAUTION);
    if (own.verdict != PAIRED_CHANGED || share.least == share.most)
        return own;
    double whole = share.change + log(own.estimate.ratio);
    if (share.least <= whole && whole <= share.most)
        return (PairedComparison){.verdict = PAIRED_RULED_OUT, .estimate = own.estimate};
    PairedComparison doubted =
        judge(search, edge, edge->confirmations, CLAMP(whole, share.least, share.most), tests);
    return doubted.verdict == PAIRED_CHANGED ? own : doubted;
}

PairedComparison findings_judge(const Search *search, const Suspect *suspect, guint *base)
{
    guint node = last_commit(suspect);
    size_t tests = tests_for(search, node);
    PairedComparison first = {0};
    for (guint i = 0; i < suspect->bases->len; i++) {
        *base = g_array_index(suspect->bases, guint, i);
        const Edge *edge = edges_find(search, *base, node);
        if (!edge)
            return (PairedComparison){0};

        PairedComparison comparison = judge_confirmations(search, edge, tests);
        if (comparison.verdict != PAIRED_CHANGED)
            return comparison;
        if (i > 0 && (comparison.estimate.ratio > 1) != (first.estimate.ratio > 1))
            return (PairedComparison){.verdict = PAIRED_RULED_OUT};
        if (i == 0)
            first = comparison;
        else if (comparison.cause == PLACEMENT_LAYOUT)
            first.cause = PLACEMENT_LAYOUT;
    }
    *base = g_array_index(suspect->bases, guint, 0);
    return first;
}

static void settle(Search *search, guint node, SearchVerdict *verdict)
{
    g_auto(Suspect) suspect = suspect_of(search, node);
    guint base = 0;
    PairedComparison comparison = findings_judge(search, &suspect, &base);
    if (comparison.verdict == PAIRED_UNDECIDED)
        return;

    for (guint i = 0; i < suspect.commits->len; i++)
        search->prior[g_array_index(suspect.commits, guint, i)] = 0;
    Settled step = {
        .node = node,
        .edge = edges_find(search, base, node),
        .blamed = comparison.verdict == PAIRED_CHANGED,
        .layout = comparison.cause == PLACEMENT_LAYOUT,
        .censored = comparison.estimate.censored,
        .change = log(comparison.estimate.ratio),
        .least = log(comparison.estimate.low),
        .most = log(comparison.estimate.high),
    };
    g_array_append_val(search->settled, step);
    if (!step.blamed)
        return;

    SearchChange change = {
        .commits = g_steal_pointer(&suspect.commits),
        .base = base,
        .estimate = comparison.estimate,
        .cause = comparison.cause,
    };
    memcpy(change.offset_ratios, comparison.offset_ratios, sizeof change.offset_ratios);
    g_array_append_val(verdict->changes, change);
}

static gint larger_first(gconstpointer left, gconstpointer right)
{
    double a = fabs(log(((const SearchChange *)left)->estimate.ratio));
    double b = fabs(log(((const SearchChange *)right)->estimate.ratio));
    return (a < b) - (a > b);
}

void findings_load(Search *search, SearchVerdict *verdict)
{
    search->settled = g_array_new(FALSE, FALSE, sizeof(Settled));
    g_autoptr(GArray) accused = accused_nodes(search->input);
    for (guint i = 0; i < accused->len; i++) {
        guint node = g_array_index(accused, guint, i);
        if (node_can_run(&search->input->nodes[node]))
            settle(search, node, verdict);
    }
    g_array_sort(verdict->changes, larger_first);
}

const Settled *findings_largest(const Search *search)
{
    const Settled *largest = NULL;
    for (guint i = 0; i < search->settled->len; i++) {
        const Settled *step = &g_array_index(search->settled, Settled, i);
        if (step->blamed && !step->layout &&
            (!largest || fabs(step->change) > fabs(largest->change)))
            largest = step;
    }
    return largest;
}
