/* Tests of the change-point detection. */
#include "analysis/changepoint.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

enum {
    COUNT = 1000
};

static SeriesPoint points[COUNT];

/* A flat series with normal noise of `scatter`, and intervals that reach `claimed` either way. */
static void fill(guint32 seed, double scatter, double claimed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (guint i = 0; i < COUNT; i++) {
        double normal =
            sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
        double ratio = exp(scatter * normal);
        points[i] = (SeriesPoint){ratio, ratio / (1 + claimed), ratio * (1 + claimed)};
    }
}

static void scale(guint from, guint to, double by)
{
    for (guint i = from; i < to; i++)
        points[i] = (SeriesPoint){points[i].ratio * by, points[i].low * by, points[i].high * by};
}

static void assert_indices(guint count, const guint *expected, guint expected_count)
{
    g_autoptr(GArray) changes = changepoint_find(points, count, 0.03);
    assert_int_equal(changes->len, expected_count);
    for (guint i = 0; i < expected_count; i++)
        assert_int_equal(g_array_index(changes, ChangePoint, i).index, expected[i]);
}

static void noise_alone_has_no_change(void **state G_GNUC_UNUSED)
{
    for (guint32 seed = 0; seed < 20; seed++) {
        fill(seed, 0.04, 0.01); /* the intervals know nothing of placement */
        assert_indices(COUNT, NULL, 0);
    }
    assert_indices(0, NULL, 0);
    assert_indices(1, NULL, 0);
}

static void finds_a_regression_and_its_fix(void **state G_GNUC_UNUSED)
{
    fill(1, 0.01, 0.025);
    scale(400, 405, 1.1);
    scale(700, COUNT, 0.9);
    assert_indices(COUNT, (guint[]){400, 405, 700}, 3);

    g_autoptr(GArray) changes = changepoint_find(points, COUNT, 0.03);
    const ChangePoint *last = &g_array_index(changes, ChangePoint, 2);
    assert_float_equal(last->ratio, 0.9, 0.003);
    assert_true(last->low < last->ratio && last->ratio < last->high && last->high < 0.91);
}

static void only_the_newest_point_counts_alone(void **state G_GNUC_UNUSED)
{
    fill(2, 0.005, 0.015);
    scale(1, 2, 1.1);
    assert_indices(2, (guint[]){1}, 1);
    assert_indices(COUNT, NULL, 0);
    scale(COUNT - 1, COUNT, 1.1);
    assert_indices(COUNT, (guint[]){COUNT - 1}, 1);
    points[COUNT - 1].high = 1.5;
    points[COUNT - 1].low = 0.8;
    assert_indices(COUNT, NULL, 0);
}

static void small_steps_count_once_they_add_up(void **state G_GNUC_UNUSED)
{
    fill(3, 0, 0);
    for (guint i = 100; i < COUNT; i += 100)
        scale(i, COUNT, 1.01);
    assert_indices(250, NULL, 0);
    g_autoptr(GArray) changes = changepoint_find(points, COUNT, 0.03);
    assert_in_range(changes->len, 1, 3);
}

static void copes_without_intervals_and_with_gaps(void **state G_GNUC_UNUSED)
{
    fill(4, 0.01, 0);
    scale(500, COUNT, 1.2);
    for (guint i = 0; i < COUNT; i++)
        points[i] = (SeriesPoint){.ratio = i % 7 == 1 ? NAN : points[i].ratio};
    assert_indices(COUNT, (guint[]){500}, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_alone_has_no_change),
        cmocka_unit_test(finds_a_regression_and_its_fix),
        cmocka_unit_test(only_the_newest_point_counts_alone),
        cmocka_unit_test(small_steps_count_once_they_add_up),
        cmocka_unit_test(copes_without_intervals_and_with_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
