/* Tests of the paired statistics and the placement check. */
#include "analysis/paired.h"

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

enum {
    MOST_PAIRS = 400
};

static const PairedOptions ONE_PERCENT = {.threshold = 0.01};

static PairedResult test_repeated(Pair pair, size_t count, const PairedOptions *options)
{
    Pair pairs[MOST_PAIRS];
    for (size_t i = 0; i < count; i++)
        pairs[i] = pair;
    return paired_test(pairs, count, options);
}

/* Lopsided, heavy-tailed noise on a machine that slows down run by run, in random order. */
static Pair noisy_pair(GRand *random, double ratio, double scatter)
{
    double first = exp(scatter * pow(g_rand_double(random) + 0.01, -0.5));
    double second = exp(scatter * (0.5 + pow(g_rand_double(random) + 0.01, -0.5)));
    return g_rand_boolean(random) ? (Pair){.a = first, .b = second * ratio}
                                  : (Pair){.a = second, .b = first * ratio};
}

static PairedComparison compare_until_decided(const double ratios[PAIRED_OFFSETS], double scatter,
                                              PairedOptions options, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Pair pairs[MOST_PAIRS];
    options.offsets = true;
    PairedComparison comparison = paired_compare(NULL, 0, &options);
    for (size_t i = 0; i < MOST_PAIRS && comparison.verdict == PAIRED_UNDECIDED; i++) {
        pairs[i] = noisy_pair(random, ratios[comparison.next_offset], scatter);
        pairs[i].offset = comparison.next_offset;
        comparison = paired_compare(pairs, i + 1, &options);
    }
    return comparison;
}

static void no_pairs_decide_nothing(void **state G_GNUC_UNUSED)
{
    PairedResult result = paired_test(NULL, 0, &ONE_PERCENT);
    assert_int_equal(result.verdict, PAIRED_UNDECIDED);
    assert_true(result.estimate.ratio == 1 && result.estimate.low == 0);
    assert_true(isinf(result.estimate.high));
}

static void an_exact_change_takes_nine_pairs(void **state G_GNUC_UNUSED)
{
    Pair pair = {.a = 100, .b = 101};
    assert_int_equal(test_repeated(pair, 8, &ONE_PERCENT).verdict, PAIRED_UNDECIDED);
    PairedResult result = test_repeated(pair, 9, &ONE_PERCENT);
    assert_int_equal(result.verdict, PAIRED_CHANGED);
    assert_float_equal(result.estimate.low, 1.01, 1e-6);
    assert_float_equal(result.estimate.high, 1.01, 1e-6);
}

static void ties_and_tiny_changes_rule_the_threshold_out(void **state G_GNUC_UNUSED)
{
    const Pair pairs[] = {{.a = 5, .b = 5}, {.a = 0, .b = 0}, {.a = 1000, .b = 1001}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_int_equal(test_repeated(pairs[i], 20, &ONE_PERCENT).verdict, PAIRED_RULED_OUT);
}

static void zeros_and_cut_runs_give_a_bound(void **state G_GNUC_UNUSED)
{
    const Pair pairs[] = {{.a = 0, .b = 3}, {.a = 0.1, .b = 1, .b_cut = true}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        PairedResult result = test_repeated(pairs[i], 9, &ONE_PERCENT);
        assert_int_equal(result.verdict, PAIRED_CHANGED);
        assert_true(result.estimate.censored && isinf(result.estimate.high));
        assert_true(isfinite(result.estimate.ratio) && result.estimate.low > 9.9);
    }
    Pair both_cut = {.a = 1, .b = 1, .a_cut = true, .b_cut = true};
    assert_int_equal(test_repeated(both_cut, 50, &ONE_PERCENT).verdict, PAIRED_UNDECIDED);
}

static void one_side_ignores_improvements(void **state G_GNUC_UNUSED)
{
    PairedOptions options = {.threshold = 0.03, .side = PAIRED_WORSE};
    Pair falls = {.a = 2, .b = 1}, rises = {.a = 1, .b = 2};
    assert_int_equal(test_repeated(falls, 9, &options).verdict, PAIRED_RULED_OUT);
    assert_int_equal(test_repeated(rises, 9, &options).verdict, PAIRED_CHANGED);
    options.higher_is_better = true;
    assert_int_equal(test_repeated(falls, 9, &options).verdict, PAIRED_CHANGED);
    assert_int_equal(test_repeated(rises, 9, &options).verdict, PAIRED_RULED_OUT);
}

static void many_benchmarks_need_more_pairs(void **state G_GNUC_UNUSED)
{
    PairedOptions options = {.threshold = 0.01, .tests = 100};
    Pair pair = {.a = 1, .b = 2};
    assert_int_equal(test_repeated(pair, 15, &options).verdict, PAIRED_UNDECIDED);
    assert_int_equal(test_repeated(pair, 16, &options).verdict, PAIRED_CHANGED);
}

static void looking_after_every_pair_keeps_the_error_rates(void **state G_GNUC_UNUSED)
{
    const int trials = 500, looks = 80;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int alarms = 0, misses = 0;
    for (int trial = 0; trial < trials; trial++) {
        Pair pairs[MOST_PAIRS];
        bool alarm = false, miss = false;
        for (int i = 0; i < looks; i++) {
            pairs[i] = noisy_pair(random, 1, 0.1);
            PairedResult result = paired_test(pairs, i + 1, &ONE_PERCENT);
            alarm |= result.verdict == PAIRED_CHANGED;
            miss |= result.estimate.low > 1 || result.estimate.high < 1;
        }
        alarms += alarm;
        misses += miss;
    }
    assert_in_range(alarms, 0, trials / 100);
    assert_in_range(misses, 1, trials / 20);
}

static void the_interval_covers_the_quiet_effect(void **state G_GNUC_UNUSED)
{
    /* At twice the time, a step of 0.69 shows as 0.83. */
    PairedOptions options = {.threshold = 0.01, .quiet_value = sqrt(0.69)};
    PairedEstimate estimate = test_repeated((Pair){.a = 2, .b = 1.66}, 9, &options).estimate;
    assert_true(estimate.slow_spell);
    assert_true(estimate.low < 0.69 && estimate.high < 0.84);

    Pair pairs[12];
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        pairs[i] = i < 9 ? (Pair){.a = 2, .b = 1.66} : (Pair){.a = 1, .b = 0.69};
    assert_float_equal(paired_test(pairs, 12, &ONE_PERCENT).estimate.ratio, 0.69, 1e-6);
}

static void shifted_code_is_layout(void **state G_GNUC_UNUSED)
{
    const double shifts[][PAIRED_OFFSETS] = {{0.85, 0.81, 1.17, 1.24},
                                             {1.2, 1, 0.833, 1},
                                             {1.1, 1.1, 1.1, 0.751},
                                             {1.2, 1.04, 0.85, 1},
                                             {1.068, 0.869, 0.997, 1.225}};
    for (size_t i = 0; i < G_N_ELEMENTS(shifts); i++)
        for (guint32 seed = 0; seed < 10; seed++) {
            PairedComparison comparison =
                compare_until_decided(shifts[i], 0.005, ONE_PERCENT, seed);
            assert_int_equal(comparison.verdict, PAIRED_CHANGED);
            assert_int_equal(comparison.cause, PLACEMENT_LAYOUT);
            assert_float_equal(comparison.estimate.ratio, shifts[i][0], 0.03);
        }
}

static void a_shift_that_spares_the_build_as_it_is_is_no_change(void **state G_GNUC_UNUSED)
{
    const double ratios[] = {1, 1.2, 1, 0.833};
    assert_int_equal(compare_until_decided(ratios, 0.003, ONE_PERCENT, 1).verdict,
                     PAIRED_RULED_OUT);
}

static void the_code_is_cleared_before_the_layout_is_settled(void **state G_GNUC_UNUSED)
{
    /* At offset 0, the pairs fall on either side of no change. */
    const double ratios[] = {1.03, 1.2, 1, 0.833, 0.97, 1.2, 1, 0.833};
    Pair pairs[48];
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        pairs[i] = (Pair){.a = 1, .b = ratios[i % 8], .offset = (int)(i % PAIRED_OFFSETS)};
    PairedOptions options = {.threshold = 0.01, .offsets = true};
    PairedComparison comparison = paired_compare(pairs, G_N_ELEMENTS(pairs), &options);
    assert_int_equal(comparison.verdict, PAIRED_UNDECIDED);
    assert_true(comparison.code_cleared);
    assert_false(paired_compare(pairs, 8, &options).code_cleared);
}

static void a_real_change_is_code_even_where_placement_hides_it(void **state G_GNUC_UNUSED)
{
    PairedOptions gate = {.threshold = 0.03, .side = PAIRED_WORSE};
    const double hidden[] = {0.917, 1.1, 1.32, 1.1};
    PairedComparison comparison = compare_until_decided(hidden, 0.005, gate, 1);
    assert_int_equal(comparison.cause, PLACEMENT_CODE);
    assert_float_equal(comparison.estimate.ratio, 1.1, 0.02);

    const double clear[] = {0.68, 0.64, 0.63, 0.64};
    comparison = compare_until_decided(clear, 0.005, ONE_PERCENT, 1);
    assert_int_equal(comparison.cause, PLACEMENT_CODE);
    assert_int_equal(comparison.estimate.pairs, 9);
}

static void
the_ratio_is_the_average_though_one_offset_looks_the_quietest(void **state G_GNUC_UNUSED)
{
    const double ratios[] = {0.8, 0.59, 0.79, 0.84};
    PairedComparison comparison = compare_until_decided(ratios, 0.002, ONE_PERCENT, 1);
    assert_int_equal(comparison.cause, PLACEMENT_CODE);
    assert_float_equal(comparison.estimate.ratio, 0.748, 0.01);
}

static void without_offsets_the_cause_is_unchecked(void **state G_GNUC_UNUSED)
{
    Pair pairs[12];
    for (int i = 0; i < 12; i++)
        pairs[i] = i < 3 ? (Pair){.a = 2, .b = 1, .offset = 1} : (Pair){.a = 1, .b = 2};
    PairedComparison comparison = paired_compare(pairs, 12, &ONE_PERCENT);
    assert_int_equal(comparison.verdict, PAIRED_CHANGED);
    assert_int_equal(comparison.cause, PLACEMENT_UNCHECKED);
    assert_true(isnan(comparison.offset_ratios[1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_pairs_decide_nothing),
        cmocka_unit_test(an_exact_change_takes_nine_pairs),
        cmocka_unit_test(ties_and_tiny_changes_rule_the_threshold_out),
        cmocka_unit_test(zeros_and_cut_runs_give_a_bound),
        cmocka_unit_test(one_side_ignores_improvements),
        cmocka_unit_test(many_benchmarks_need_more_pairs),
        cmocka_unit_test(looking_after_every_pair_keeps_the_error_rates),
        cmocka_unit_test(the_interval_covers_the_quiet_effect),
        cmocka_unit_test(shifted_code_is_layout),
        cmocka_unit_test(a_shift_that_spares_the_build_as_it_is_is_no_change),
        cmocka_unit_test(the_code_is_cleared_before_the_layout_is_settled),
        cmocka_unit_test(a_real_change_is_code_even_where_placement_hides_it),
        cmocka_unit_test(the_ratio_is_the_average_though_one_offset_looks_the_quietest),
        cmocka_unit_test(without_offsets_the_cause_is_unchecked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
