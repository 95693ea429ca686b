/* The placement check: tells a change of code from one that only moves code.
 *
 * Moving code permutes a program's speeds at the offsets, so the log ratios at the offsets then sum
 * to zero. The direct test is therefore on rounds, each the mean of one pair at every offset. That
 * takes four times the runs, so where all offsets tell the same story the pairs are pooled. */
#include "analysis/paired.h"

#include <glib.h>
#include <math.h>

/* Four offsets do not average placement out exactly. A mean below this share of the distance
 * between the offsets' log ratios is put down to what is left. */
#define PLACEMENT_RESIDUE 0.125
/* Ruling out this share is enough. With one bound for both verdicts, a mean near it gets neither.
 */
#define CLEARED_RESIDUE 0.15

/* One stray pair must not be able to vouch for an offset. */
#define MIN_ROUNDS 2

/* The tests on rounds and on offset 0 are further chances of a false alarm, so they get a
 * smaller share of it than the pooled test. */
#define SECOND_CHANCE_SHARE 2

typedef struct {
    Pair *pairs[PAIRED_OFFSETS];
    size_t counts[PAIRED_OFFSETS];
    size_t rounds;
    Pair *balanced; /* all pairs in order, less those that got ahead of the current round */
    size_t balanced_count;
} Spread;

static void spread_clear(Spread *spread)
{
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
        g_free(spread->pairs[offset]);
    g_free(spread->balanced);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spread, spread_clear)

static Spread spread_of(const Pair *pairs, size_t count)
{
    Spread spread = {.rounds = count, .balanced = g_new(Pair, count)};
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        spread.pairs[offset] = g_new(Pair, count);
        for (size_t i = 0; i < count; i++)
            if (pairs[i].offset == offset && !(pairs[i].a_cut && pairs[i].b_cut))
                spread.pairs[offset][spread.counts[offset]++] = pairs[i];
        spread.rounds = MIN(spread.rounds, spread.counts[offset]);
    }

    size_t taken[PAIRED_OFFSETS] = {0};
    for (size_t i = 0; i < count; i++)
        if (taken[pairs[i].offset]++ <= spread.rounds)
            spread.balanced[spread.balanced_count++] = pairs[i];
    return spread;
}

static PairedResult test_rounds(const Spread *spread, const PairedOptions *options)
{
    g_autofree Pair *rounds = g_new(Pair, spread->rounds);
    for (size_t i = 0; i < spread->rounds; i++) {
        Pair round = {.a = 1, .b = 1};
        for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
            const Pair *pair = &spread->pairs[offset][i];
            round.a *= pow(pair->a, 1.0 / PAIRED_OFFSETS);
            round.b *= pow(pair->b, 1.0 / PAIRED_OFFSETS);
            round.a_cut |= pair->a_cut;
            round.b_cut |= pair->b_cut;
        }
        rounds[i] = round;
    }
    return paired_test(rounds, spread->rounds, options);
}

static double range_of(const double log_ratios[PAIRED_OFFSETS])
{
    double least = INFINITY, most = -INFINITY;
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        least = fmin(least, log_ratios[offset]);
        most = fmax(most, log_ratios[offset]);
    }
    return most - least;
}

double placement_tolerance(const double log_ratios[PAIRED_OFFSETS], double threshold)
{
    return fmax(log1p(threshold), PLACEMENT_RESIDUE * range_of(log_ratios));
}

/* Whether every offset bears the pooled verdict out. */
static bool offsets_agree(const PairedResult *pooled, const double log_ratios[PAIRED_OFFSETS],
                          const PairedOptions *options)
{
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        bool agrees = pooled->verdict == PAIRED_CHANGED
                          ? log_ratios[offset] * log(pooled->estimate.ratio) > 0
                          : !paired_of_interest(options, log_ratios[offset]);
        if (!agrees)
            return false;
    }
    return pooled->verdict != PAIRED_UNDECIDED;
}

/* Whether the offsets lie much further apart than the pairs at one offset mostly do. */
static bool offsets_differ(const Spread *spread, const double log_ratios[PAIRED_OFFSETS])
{
    const double factor = 4;
    int tight = 0;
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        double misses = 0;
        for (size_t i = 0; i < spread->counts[offset]; i++)
            misses += fabs(pair_log_ratio(&spread->pairs[offset][i]) - log_ratios[offset]);
        tight += 2 * factor * misses / (double)spread->counts[offset] < range_of(log_ratios);
    }
    return tight >= PAIRED_OFFSETS - 1;
}

/* The pooled median is that of one offset, most likely the fastest, whose pairs look the quietest.
 */
static void centre_on_average(const double log_ratios[PAIRED_OFFSETS], PairedEstimate *estimate)
{
    double sum = 0;
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
        sum += log_ratios[offset];
    estimate->ratio = exp(sum / PAIRED_OFFSETS);
    estimate->low = fmin(estimate->low, estimate->ratio);
    estimate->high = fmax(estimate->high, estimate->ratio);
}

/* Judges the average over the offsets. `*pooled` tells whether the verdict holds at each. */
static PairedResult test_average(const Spread *spread, const double log_ratios[PAIRED_OFFSETS],
                                 const PairedOptions *options, bool *pooled)
{
    PairedResult result = paired_test(spread->balanced, spread->balanced_count, options);
    *pooled = spread->rounds >= MIN_ROUNDS && offsets_agree(&result, log_ratios, options);
    if (*pooled && !result.estimate.censored && offsets_differ(spread, log_ratios)) {
        centre_on_average(log_ratios, &result.estimate);
        *pooled = result.verdict != PAIRED_CHANGED ||
                  paired_of_interest(options, log(result.estimate.ratio));
    }
    if (*pooled)
        return result;

    PairedOptions strict = *options;
    strict.threshold = expm1(placement_tolerance(log_ratios, options->threshold));
    strict.tests = MAX(options->tests, 1) * SECOND_CHANCE_SHARE;
    PairedResult averaged = test_rounds(spread, &strict);
    strict.threshold = fmax(options->threshold, expm1(CLEARED_RESIDUE * range_of(log_ratios)));
    if (averaged.verdict == PAIRED_UNDECIDED && paired_rules_out(&strict, &averaged.estimate))
        averaged.verdict = PAIRED_RULED_OUT;
    if (spread->rounds == 0)
        averaged.estimate = result.estimate;
    averaged.estimate.pairs = result.estimate.pairs;
    return averaged;
}

PairedComparison paired_compare(const Pair *pairs, size_t count, const PairedOptions *options)
{
    g_auto(Spread) spread = spread_of(pairs, count);
    PairedOptions each = *options;
    each.tests = MAX(options->tests, 1) * (options->offsets ? SECOND_CHANCE_SHARE : 1);

    PairedComparison comparison = {0};
    PairedResult at[PAIRED_OFFSETS];
    double log_ratios[PAIRED_OFFSETS];
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        size_t usable = options->offsets || offset == 0 ? spread.counts[offset] : 0;
        at[offset] = paired_test(spread.pairs[offset], usable, &each);
        comparison.offset_ratios[offset] = usable ? at[offset].estimate.ratio : NAN;
        log_ratios[offset] = log(comparison.offset_ratios[offset]);
        if (options->offsets && usable < spread.counts[comparison.next_offset])
            comparison.next_offset = offset;
    }

    PairedResult result = at[0];
    if (options->offsets) {
        bool pooled;
        result = test_average(&spread, log_ratios, options, &pooled);
        if (result.verdict == PAIRED_CHANGED) {
            comparison.cause = PLACEMENT_CODE;
        } else if (result.verdict == PAIRED_RULED_OUT && !pooled) {
            /* What is left to settle is the builds as they are. */
            comparison.code_cleared = true;
            comparison.next_offset = 0;
            result.verdict = at[0].verdict;
            if (result.verdict == PAIRED_CHANGED) {
                comparison.cause = PLACEMENT_LAYOUT;
                result.estimate = at[0].estimate;
            }
        }
    }
    comparison.verdict = result.verdict;
    comparison.estimate = result.estimate;
    return comparison;
}
