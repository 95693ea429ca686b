/* Decides what the search does next: compare the ends, locate, confirm, account for the gap. */
#include "analysis/search/state.h"

#include <math.h>

#define MIN_END_PAIRS 2

#define CONFIRM_BELIEF 0.75
#define DRIFT_BELIEF 0.95

/* Less belief will do once the best probe is about next to nothing. That happens when two commits
 * both plainly make a step. */
#define STUCK_BELIEF 0.3
#define FUTILE_BELIEF 0.02

/* This share of the pairs keeps checking the gap, so that the search does not chase a false one
 * for long. */
#define UPKEEP_SHARE 0.06

/* A zone with less belief than this is not shown as remaining. */
#define REMAINING_BELIEF 0.005

/* A probe starts with this share of the pairs that it is expected to need. */
#define FIRST_BATCH_SHARE 0.2

/* What a clear change takes to confirm; for the forecast. */
#define CONFIRM_PAIRS 9

static void search_clear(Search *search)
{
    g_free(search->prior);
    g_array_unref(search->edges);
    g_array_unref(search->stations);
    g_free(search->station_of);
    g_free(search->zone_of);
    g_array_unref(search->zone_bits);
    g_array_unref(search->settled);
    g_free(search->belief);
    g_free(search->zone_belief);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static void change_clear(gpointer change)
{
    g_array_unref(((SearchChange *)change)->commits);
}

static SearchStep *step_new(void)
{
    SearchStep *step = g_new0(SearchStep, 1);
    step->builds = g_array_new(FALSE, FALSE, sizeof(guint));
    step->probes = g_array_new(FALSE, FALSE, sizeof(SearchProbe));
    step->ahead = g_array_new(FALSE, FALSE, sizeof(guint));
    step->verdict.changes = g_array_new(FALSE, FALSE, sizeof(SearchChange));
    g_array_set_clear_func(step->verdict.changes, change_clear);
    step->verdict.drift = g_array_new(FALSE, FALSE, sizeof(SearchDrift));
    step->verdict.remaining = g_array_new(FALSE, FALSE, sizeof(guint));
    return step;
}

void search_step_free(SearchStep *step)
{
    if (!step)
        return;
    g_array_unref(step->builds);
    g_array_unref(step->probes);
    g_array_unref(step->ahead);
    g_array_unref(step->verdict.changes);
    g_array_unref(step->verdict.drift);
    g_array_unref(step->verdict.remaining);
    g_free(step->belief);
    g_free(step);
}

static double mean_build_seconds(const Search *search)
{
    double seconds = 0, count = 0;
    for (guint v = 0; v < search->input->node_count; v++)
        if (search->input->nodes[v].state == SEARCH_NODE_UNKNOWN) {
            seconds += search->input->nodes[v].build_seconds;
            count++;
        }
    return count ? seconds / count : 0;
}

static double forecast(const Search *search, double pairs_per_probe)
{
    double collision = 0;
    for (guint v = 0; v < search->input->node_count; v++)
        collision += search->belief[v] * search->belief[v];
    double probes = collision > 0 ? -log2(collision) : 0;
    double rounds = probes / log2(MAX(search->input->machines, 1) + 1);
    return rounds * mean_build_seconds(search) +
           (probes + CONFIRM_PAIRS) * pairs_per_probe * search_pair_seconds(search);
}

static void locate(const Search *search, SearchStep *step)
{
    guint machines = MAX(search->input->machines, 1);
    /* One machine looks ahead to the quartiles, one of which follows the probe at the median. */
    Choice choice = probes_choose(search, machines > 1 ? machines : 3, step->ahead);
    step->seconds_left = forecast(search, choice.pairs);

    double belief;
    guint suspect = belief_best_suspect(search, &belief);
    bool stuck = belief >= STUCK_BELIEF && choice.belief < FUTILE_BELIEF;
    if (belief >= CONFIRM_BELIEF || stuck || choice.belief < 0) {
        g_array_set_size(step->ahead, 0);
        requests_confirmation(search, suspect, step);
        return;
    }

    step->phase = SEARCH_PHASE_LOCATE;
    requests_pairs(search, (SearchProbe){.a = choice.a, .b = choice.b}, search->averaged,
                   search->averaged ? PAIRED_OFFSETS : choice.pairs * FIRST_BATCH_SHARE, step);
    if (step->action == SEARCH_BUILD && machines > 1 && step->ahead->len > 1) {
        g_array_set_size(step->builds, 0);
        g_array_append_vals(step->builds, step->ahead->data, step->ahead->len);
        g_array_set_size(step->ahead, 0);
    }
}

/* Narrows the drift to the stations between which the level leaves one end for the other, if the
 * levels are precise enough to tell. */
static SearchDrift drift_of(const Search *search, const PairedEstimate *estimate)
{
    const double margin = 0.03; /* of the gap */
    SearchDrift drift = {.from = search->older, .to = search->newer, .estimate = *estimate};
    if (GAP_Z * search->noise > margin * fabs(search->gap))
        return drift;
    for (guint v = search->older + 1; v < search->newer && drift.to == search->newer; v++) {
        const Station *station = search_station(search, v);
        if (station && station->level / search->gap < margin)
            drift.from = v;
        else if (station && station->level / search->gap > 1 - margin)
            drift.to = v;
    }
    return drift;
}

static guint pairs_on(const Search *search, SearchProbe probe)
{
    const Edge *edge = edges_find(search, probe.a, probe.b);
    return edge ? edge->pairs->len : 0;
}

/* The stretch between culprits that has the fewest pairs. Measuring around the culprits keeps the
 * doubt about their sizes out of the gap. Its `a` is NO_NODE if there is no such stretch. */
static SearchProbe thinnest_stretch(const Search *search)
{
    SearchProbe thinnest = {.a = NO_NODE};
    for (guint from = search->older; from != NO_NODE;) {
        SearchProbe stretch = {.a = from, .b = search->newer};
        from = NO_NODE;
        for (guint i = 0; i < search->settled->len; i++) {
            const Settled *step = &g_array_index(search->settled, Settled, i);
            if (step->blamed && !step->layout && step->node > stretch.a && step->node < from) {
                from = step->node;
                stretch.b = step->edge->a;
            }
        }
        if (stretch.a < stretch.b &&
            (thinnest.a == NO_NODE || pairs_on(search, stretch) < pairs_on(search, thinnest)))
            thinnest = stretch;
    }
    return thinnest;
}

static void locate_or_check_gap(const Search *search, SearchStep *step)
{
    SearchProbe check = thinnest_stretch(search);
    locate(search, step);
    if (step->phase != SEARCH_PHASE_LOCATE || step->action != SEARCH_MEASURE ||
        check.a == NO_NODE || pairs_on(search, check) >= UPKEEP_SHARE * search->input->pair_count)
        return;
    g_array_set_size(step->probes, 0);
    requests_pairs(search, check, search->averaged, 1, step);
}

/* Spends about one build's time on finding out whether a gap is left; more if one seems to be, or
 * if a large one could be. A gap that still looks likely after that is searched for. */
static void account(const Search *search, const Settled *culprit, SearchStep *step)
{
    const double suspicious_z = 1.5, likely_z = 2, large_share = 0.2;       /* of the culprit */
    const double least_effort = 2, most_effort = 12, suspicious_effort = 5; /* pairs a stretch */
    double least = gap_tolerance(search, culprit), gap = fabs(search->gap),
           error = search->gap_error;
    double large = fmax(2.5 * least, large_share * fabs(culprit->change));
    SearchProbe stretch = thinnest_stretch(search);
    if (stretch.a == NO_NODE || gap + error < least)
        return;

    double effort = CLAMP(mean_build_seconds(search) / search_pair_seconds(search) / 2,
                          least_effort, most_effort);
    if ((gap > least && gap > suspicious_z * error) || gap + likely_z * error > large)
        effort *= suspicious_effort;
    if (pairs_on(search, stretch) < fmax(effort, search->averaged ? PAIRED_OFFSETS : 1)) {
        step->phase = SEARCH_PHASE_ACCOUNT;
        requests_pairs(search, stretch, search->averaged, search->averaged ? PAIRED_OFFSETS : 1,
                       step);
    } else if (gap > least && gap > likely_z * error && search->drift_belief < DRIFT_BELIEF) {
        locate_or_check_gap(search, step);
    }
}

/* Leaves the action at SEARCH_DONE if nothing is left to do. */
static void plan(const Search *search, const PairedComparison *ends, SearchStep *step)
{
    const Settled *culprit = findings_largest(search);
    bool layout_only = ends->verdict == PAIRED_CHANGED && ends->cause == PLACEMENT_LAYOUT;
    if (ends->verdict == PAIRED_RULED_OUT || (layout_only && search->averaged) ||
        (culprit && culprit->censored))
        return;

    double gap = fabs(search->gap);
    bool gap_shows = search_ends(search)->pairs->len >= MIN_END_PAIRS &&
                     gap >= gap_tolerance(search, culprit) && gap >= GAP_Z * search->gap_error;
    if (!gap_shows && culprit)
        account(search, culprit, step);
    else if (ends->verdict == PAIRED_UNDECIDED &&
             (!gap_shows || search->drift_belief >= DRIFT_BELIEF))
        requests_ends(search, ends, step);
    else if (search->drift_belief < DRIFT_BELIEF)
        locate_or_check_gap(search, step);
    else if (!layout_only)
        g_array_append_vals(step->verdict.drift, (SearchDrift[]){drift_of(search, &ends->estimate)},
                            1);
}

static bool ends_are_one_program(const Search *search)
{
    const SearchNode *nodes = search->input->nodes;
    return nodes[search->older].identity &&
           nodes[search->older].identity == nodes[search->newer].identity;
}

static void list_remaining(const Search *search, bool all, GArray *remaining)
{
    for (guint v = 0; v < search->input->node_count; v++)
        if (search->prior[v] > 0 &&
            (all || search->zone_belief[search->zone_of[v]] >= REMAINING_BELIEF))
            g_array_append_val(remaining, v);
}

static void finish(const Search *search, bool out_of_budget, SearchStep *step)
{
    SearchVerdict *verdict = &step->verdict;
    step->action = SEARCH_DONE;
    step->seconds_left = 0;
    g_array_set_size(step->builds, 0);
    g_array_set_size(step->probes, 0);
    g_array_set_size(step->ahead, 0);

    if (verdict->changes->len || verdict->drift->len)
        verdict->outcome = SEARCH_FOUND;
    else
        verdict->outcome = out_of_budget ? SEARCH_INCONCLUSIVE : SEARCH_NO_CHANGE;
    verdict->ends = ends_are_one_program(search) ? (PairedEstimate){.ratio = 1, .low = 1, .high = 1}
                                                 : findings_judge_ends(search, false).estimate;
}

static double unexplained(const Search *search, const SearchVerdict *verdict)
{
    const Settled *culprit = findings_largest(search);
    if ((culprit && culprit->censored) || isinf(search_ends(search)->error))
        return NAN;
    return verdict->drift->len ? 1 : exp(search->gap);
}

SearchStep *search_next(const SearchInput *input)
{
    g_return_val_if_fail(input->node_count >= 2, NULL);
    SearchStep *step = step_new();
    g_auto(Search) search = {.input = input};
    range_load(&search);
    edges_load(&search);
    zones_load(&search);
    findings_load(&search, &step->verdict);

    PairedComparison ends = findings_judge_ends(&search, true);
    edges_summarise(&search);
    levels_fit(&search);
    search.averaged = gap_needs_averaging(&search, &ends);
    if (search.averaged) {
        edges_summarise(&search);
        levels_fit(&search);
    }
    belief_update(&search);

    step->action = SEARCH_DONE;
    if (!ends_are_one_program(&search))
        plan(&search, &ends, step);
    const Edge *left = step->action == SEARCH_DONE ? gap_left_suspect(&search) : NULL;
    if (left)
        requests_confirmation(&search, left->b, step);
    bool unfinished = step->action != SEARCH_DONE;
    if (unfinished && step->phase != SEARCH_PHASE_ACCOUNT)
        list_remaining(&search, step->phase == SEARCH_PHASE_ENDS, step->verdict.remaining);
    if (unfinished && step->phase == SEARCH_PHASE_ENDS && search.drift_belief < DRIFT_BELIEF) {
        probes_choose(&search, MAX(input->machines, 1), step->ahead);
        step->seconds_left = forecast(&search, 1);
    }
    if (!unfinished || search.spent_seconds >= input->budget_seconds)
        finish(&search, unfinished, step);

    step->verdict.unexplained = unexplained(&search, &step->verdict);
    step->belief = g_steal_pointer(&search.belief);
    return step;
}
