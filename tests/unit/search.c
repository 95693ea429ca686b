/* Tests of the search on simulated histories. Each runs once on exact figures and then several
 * times on recorded noise. */
#include "bench/sim/world.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

enum {
    TRIALS = 6
};

static Noise *noise;

static World *world_for(guint trial, guint count)
{
    return world_new(count, trial ? noise : NULL, trial);
}

static SearchStep *search(World *world)
{
    return world_search(world, world_input(world));
}

static const SearchChange *change_at(const SearchStep *step, guint index)
{
    assert_in_range(index + 1, 1, step->verdict.changes->len);
    return &g_array_index(step->verdict.changes, SearchChange, index);
}

/* Asserts that the change at `index` is the commits from `first` to `last`, of about `ratio`. */
static void assert_change(const SearchStep *step, guint index, guint first, guint last,
                          double ratio)
{
    const SearchChange *change = change_at(step, index);
    assert_int_equal(step->verdict.outcome, SEARCH_FOUND);
    assert_int_equal(change->commits->len, last - first + 1);
    assert_int_equal(g_array_index(change->commits, guint, 0), first);
    /* Nine pairs of a slow spell can be far off, but then the interval must say so. */
    if (fabs(log(change->estimate.ratio) / log(ratio) - 1) > 0.6)
        assert_true(change->estimate.low <= ratio && ratio <= change->estimate.high);
}

static void assert_only_change(World *world, guint first, guint last, double ratio)
{
    g_autoptr(SearchStep) step = search(world);
    assert_int_equal(step->verdict.changes->len, 1);
    assert_change(step, 0, first, last, ratio);
    assert_int_equal(step->verdict.remaining->len, 0);
    assert_int_equal(step->verdict.drift->len, 0);
}

static void finds_a_step_anywhere_in_either_direction(void **state G_GNUC_UNUSED)
{
    for (guint count = 2; count < 10; count++)
        for (guint culprit = 1; culprit < count; culprit++) {
            g_autoptr(World) world = world_for(culprit % 2 * count, count);
            double ratio = count % 2 ? 1.2 : 0.8;
            world_add_step(world, culprit, ratio);
            assert_only_change(world, culprit, culprit, ratio);
        }
}

static void exact_figures_take_one_build_and_one_pair_a_halving(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) world = world_for(0, 257);
    world_add_step(world, 100, 1.5);
    assert_only_change(world, 100, 100, 1.5);
    assert_in_range(world->builds, 2, 2 + 8);
    assert_in_range(world->pairs->len, 9, 2 + 8 + 9 + 4);
}

static void a_flat_history_is_no_change(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        g_autoptr(World) world = world_for(trial, 100);
        g_autoptr(SearchStep) step = search(world);
        assert_int_equal(step->verdict.outcome, SEARCH_NO_CHANGE);
        assert_true(step->verdict.ends.low > 0.99 && step->verdict.ends.high < 1.01);
    }
}

static void a_spent_budget_blames_nobody_and_can_be_raised(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) world = world_for(0, 257);
    world_add_step(world, 77, 1.3);
    SearchInput input = world_input(world);
    input.budget_seconds = 0.55;
    g_autoptr(SearchStep) step = world_search(world, input);
    const GArray *remaining = step->verdict.remaining;
    assert_int_equal(step->verdict.outcome, SEARCH_INCONCLUSIVE);
    assert_int_equal(step->verdict.changes->len, 0);
    assert_in_range(remaining->len, 2, 128);
    assert_in_range(77, g_array_index(remaining, guint, 0),
                    g_array_index(remaining, guint, remaining->len - 1));
    assert_only_change(world, 77, 77, 1.3);
}

static void a_finished_search_replays_without_measuring(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) world = world_for(1, 100);
    world_add_step(world, 31, 1.1);
    assert_only_change(world, 31, 31, 1.1);
    guint runs = world->runs;
    assert_only_change(world, 31, 31, 1.1);
    assert_int_equal(world->runs, runs);
}

static void recovers_from_a_misleading_measurement(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) world = world_for(0, 129);
    world_add_step(world, 100, 1.3);
    SearchPair lie = {
        {.a = 0, .b = 64}, {0.045, 0.045, SEARCH_RUN_OK}, {0.0585, 0.06, SEARCH_RUN_OK}};
    world_build(world, 64);
    g_array_append_val(world->pairs, lie);
    assert_only_change(world, 100, 100, 1.3);
}

/* 0 ... 10 ... 29 ------ 50 ... 59
 *        \              /
 *         30 ... ... 49              */
static World *world_with_branch(guint trial, int fork)
{
    World *world = world_for(trial, 60);
    world_set_parents(world, 30, fork, -1);
    world_set_parents(world, 50, 29, 49);
    return world;
}

static void finds_the_culprit_on_any_side_of_a_merge(void **state G_GNUC_UNUSED)
{
    const guint culprits[] = {20, 29, 30, 41, 49, 50, 51};
    for (guint trial = 0; trial < TRIALS; trial++)
        for (size_t i = 0; i < G_N_ELEMENTS(culprits); i++) {
            g_autoptr(World) world = world_with_branch(trial, trial % 2 ? -1 : 10);
            world_add_step(world, culprits[i], 1.2);
            assert_only_change(world, culprits[i], culprits[i], 1.2);
        }
}

static void does_not_blame_a_merge_for_both_its_sides(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        g_autoptr(World) world = world_with_branch(trial, 10);
        world_add_step(world, 29, 1.5);
        world_add_step(world, 49, 1.25);
        g_autoptr(SearchStep) step = search(world);
        assert_int_equal(step->verdict.changes->len, 2);
        assert_change(step, 0, 29, 29, 1.5);
        assert_change(step, 1, 49, 49, 1.25);
    }
}

static void is_not_misled_by_what_an_old_branch_lacks(void **state G_GNUC_UNUSED)
{
    /* So many that in some, the culprit's size is far enough off to look like a step at the merge.
     */
    for (guint trial = 0; trial < 10 * TRIALS; trial++) {
        /* Node 30 is the fork point, from before a speed-up that the older end has. */
        g_autoptr(World) world = world_with_branch(trial, -1);
        world->nodes[30].weight = 0;
        for (guint v = 30; v < 50; v++)
            world->commits[v].level = log(1.2);
        world_add_step(world, 45, 1.2);
        assert_only_change(world, 45, 45, 1.2);
    }
}

static void jumps_over_broken_commits_or_names_them_all(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        bool inside = trial % 2;
        g_autoptr(World) world = world_for(trial, 200);
        for (guint v = 80; v < 140; v++)
            world->commits[v].broken = true;
        world_add_step(world, inside ? 111 : 160, 1.3);
        assert_only_change(world, inside ? 80 : 160, inside ? 140 : 160, 1.3);
        if (!inside)
            assert_in_range(world->builds, 2, 16);
    }
}

static void honours_skips_and_marks(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) world = world_for(0, 1000);
    world_add_step(world, 501, 1.2);
    world->nodes[501].state = SEARCH_NODE_SKIPPED;
    world->nodes[498].mark = SEARCH_MARK_LIKE_OLDER;
    world->nodes[505].mark = SEARCH_MARK_LIKE_NEWER;
    assert_only_change(world, 501, 502, 1.2);
    assert_in_range(world->builds, 2, 6);
}

static void uses_weights_and_identities(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) weighted = world_for(0, 1000);
    world_add_step(weighted, 700, 1.2);
    for (guint v = 0; v < 1000; v++)
        weighted->nodes[v].weight = v % 100 ? 0.001 : 1;
    assert_only_change(weighted, 700, 700, 1.2);
    assert_in_range(weighted->builds, 2, 8);

    g_autoptr(World) same = world_for(1, 10);
    same->commits[0].binary = same->commits[9].binary = 1;
    g_autoptr(SearchStep) step = search(same);
    assert_int_equal(step->verdict.outcome, SEARCH_NO_CHANGE);
    assert_int_equal(same->runs, 0);
}

static void failed_runs_never_count_as_fast(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        g_autoptr(World) world = world_for(trial, 100);
        world->failure_rate = 0.25;
        world_add_step(world, 60, 1.2);
        assert_only_change(world, 60, 60, 1.2);
    }
}

static void cuts_a_thousandfold_step_short(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        bool slower = trial % 2;
        g_autoptr(World) world = world_for(trial, 100);
        world->run_seconds = slower ? 0.045 : 45;
        world->build_seconds = 0.01;
        world_add_step(world, 37, slower ? 1000 : 0.001);
        g_autoptr(SearchStep) step = search(world);
        assert_change(step, 0, 37, 37, slower ? 20 : 0.05);
        assert_true(change_at(step, 0)->estimate.censored);
        assert_true(world->seconds < 45);
    }
}

static void finds_several_steps_largest_first(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        g_autoptr(World) world = world_for(trial, 200);
        world_add_step(world, 20, 1.2);
        world_add_step(world, 90, 1.8);
        world_add_step(world, 170, 1.45);
        g_autoptr(SearchStep) step = search(world);
        assert_int_equal(step->verdict.changes->len, 3);
        assert_change(step, 0, 90, 90, 1.8);
        assert_change(step, 1, 170, 170, 1.45);
        assert_change(step, 2, 20, 20, 1.2);
        assert_float_equal(step->verdict.unexplained, 1, trial ? 0.08 : 1e-6);
    }
}

static void a_step_that_is_undone_does_not_hide_the_one_that_stays(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        g_autoptr(World) world = world_for(trial, 200);
        world_add_step(world, 60, 1.5);
        world_add_step(world, 130, 1 / 1.5);
        world_add_step(world, 180, 1.2);
        g_autoptr(SearchStep) step = search(world);
        guint count = step->verdict.changes->len;
        assert_true(count == 1 || count == 3);
        assert_change(step, count - 1, 180, 180, 1.2);
    }
}

static void reports_drift_as_drift(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        g_autoptr(World) world = world_for(trial, 257);
        for (guint v = 1; v <= 128; v++)
            world_add_step(world, v, 1.002);
        g_autoptr(SearchStep) step = search(world);
        assert_int_equal(step->verdict.outcome, SEARCH_FOUND);
        assert_int_equal(step->verdict.changes->len, 0);
        assert_int_equal(step->verdict.drift->len, 1);
        const SearchDrift *drift = &g_array_index(step->verdict.drift, SearchDrift, 0);
        assert_float_equal(drift->estimate.ratio, pow(1.002, 128), trial ? 0.2 : 1e-6);
        assert_in_range(drift->from, 0, 32);
        assert_in_range(drift->to, 112, trial ? 256 : 160);
    }
}

static void steps_that_share_the_gap_evenly_are_no_drift(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        g_autoptr(World) world = world_for(trial, 257);
        for (guint v = 18; v < 256; v += 37)
            world_add_step(world, v + trial, 1.3);
        g_autoptr(SearchStep) step = search(world);
        assert_int_equal(step->verdict.changes->len, 7);
        assert_int_equal(step->verdict.drift->len, 0);
    }
}

/* Shaped after Lua's history on a Zen 3, where steps go both ways and most commits move the loop.
 */
static void steps_among_placement_are_no_drift(void **state G_GNUC_UNUSED)
{
    const struct {
        guint commit;
        double ratio;
    } steps[] = {{60, 0.74},  {100, 1.17}, {171, 0.85}, {226, 1.13},
                 {241, 0.77}, {310, 1.1},  {341, 0.84}, {390, 1.1}};
    const double placement[PAIRED_OFFSETS] = {0.07, -0.2, 0.03, 0.1};
    for (guint trial = 0; trial < TRIALS; trial++) {
        g_autoptr(World) world = world_for(trial, 431);
        for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
            world_add_step(world, steps[i].commit, steps[i].ratio);
        for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
            world->placement[offset] = placement[offset];
        for (guint v = 61 + trial; v < 431; v += 5)
            world_add_shift(world, v, g_rand_int_range(world->random, 1, PAIRED_OFFSETS));

        g_autoptr(SearchStep) step = search(world);
        assert_int_equal(step->verdict.drift->len, 0);
        guint blamed = 0;
        for (guint i = 0; i < step->verdict.changes->len; i++) {
            guint commit = g_array_index(change_at(step, i)->commits, guint, 0);
            if (change_at(step, i)->cause != PLACEMENT_CODE)
                continue;
            assert_true(world->commits[commit].level != world->commits[commit - 1].level);
            blamed++;
        }
        assert_in_range(blamed, 1, G_N_ELEMENTS(steps));
    }
}

/* The commits that move the loop also change its average over the offsets, since four do not cover
 * all that placement does. */
static void what_placement_leaves_of_the_gap_is_not_blamed(void **state G_GNUC_UNUSED)
{
    const double placement[PAIRED_OFFSETS] = {0.07, -0.2, 0.03, 0.1};
    g_autoptr(World) world = world_for(0, 200);
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
        world->placement[offset] = placement[offset];
    world_add_step(world, 60, 3);
    world_add_shift(world, 60, 1);
    world_add_step(world, 150, 1.08);
    world_add_shift(world, 150, 1);

    g_autoptr(SearchStep) step = search(world);
    assert_int_equal(step->verdict.changes->len, 1);
    assert_change(step, 0, 60, 60, 3);
    assert_true(step->verdict.unexplained > 1.07);
}

static void a_fast_offset_does_not_make_the_machine_look_slow(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) world = world_for(0, 200);
    world->placement[1] = log(0.6);
    world_add_step(world, 60, 1.5);
    world_add_step(world, 150, 1.005);

    g_autoptr(SearchStep) step = search(world);
    assert_change(step, 0, 60, 60, 1.5);
    assert_float_equal(step->verdict.unexplained, 1.005, 1e-4);
}

static void a_suspect_with_a_plain_step_gets_its_verdict(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) world = world_for(0, 200);
    world_add_step(world, 20, 1.2);
    world_add_step(world, 40, 1 / 1.2);
    world_add_step(world, 150, 1.5);
    assert_only_change(world, 150, 150, 1.5);
    world_build(world, 19);
    world_build(world, 20);
    SearchPair pair = {.probe = {19, 20, .confirmation = true},
                       .a = {0.045, 0.045, SEARCH_RUN_OK},
                       .b = {0.054, 0.054, SEARCH_RUN_OK}};
    g_array_append_val(world->pairs, pair);

    g_autoptr(SearchStep) step = search(world);
    assert_change(step, 0, 150, 150, 1.5);
    assert_int_equal(step->verdict.changes->len, 3);
}

static void a_shift_is_layout_and_the_search_goes_on_to_the_code(void **state G_GNUC_UNUSED)
{
    for (guint trial = 0; trial < TRIALS; trial++) {
        bool real = trial % 2 == 0;
        g_autoptr(World) world = world_for(trial, 100);
        world->placement[1] = log(1.3);
        world_add_shift(world, 40, 1);
        world_add_step(world, 80, real ? 1.08 : 1);
        g_autoptr(SearchStep) step = search(world);
        assert_int_equal(step->verdict.changes->len, 1 + real);
        assert_change(step, 0, 40, 40, 1.3);
        assert_int_equal(change_at(step, 0)->cause, PLACEMENT_LAYOUT);
        if (real) {
            assert_change(step, 1, 80, 80, 1.08);
            assert_int_equal(change_at(step, 1)->cause, PLACEMENT_CODE);
        }
    }
}

static void without_relinking_the_cause_is_unchecked(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) world = world_for(1, 20);
    world_add_step(world, 7, 1.2);
    for (guint v = 0; v < 20; v++)
        world->nodes[v].fixed_placement = true;
    g_autoptr(SearchStep) step = search(world);
    assert_int_equal(change_at(step, 0)->cause, PLACEMENT_UNCHECKED);
    for (guint i = 0; i < world->pairs->len; i++)
        assert_int_equal(g_array_index(world->pairs, SearchPair, i).probe.offset, 0);
}

static void more_machines_take_fewer_rounds(void **state G_GNUC_UNUSED)
{
    g_autoptr(World) world = world_for(0, 257);
    world->build_seconds = 600;
    world_add_step(world, 99, 1.2);
    SearchInput input = world_input(world);
    input.machines = 16;
    g_autoptr(SearchStep) step = world_search(world, input);
    assert_change(step, 0, 99, 99, 1.2);
    assert_true(world->seconds < 4 * 600);
}

int main(void)
{
    g_autofree char *folder = g_path_get_dirname(__FILE__);
    g_autofree char *path = g_build_filename(folder, "../../bench/data/noise.csv", NULL);
    g_autoptr(GError) error = NULL;
    noise = noise_read(path, 1, &error);
    g_assert_no_error(error);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_step_anywhere_in_either_direction),
        cmocka_unit_test(exact_figures_take_one_build_and_one_pair_a_halving),
        cmocka_unit_test(a_flat_history_is_no_change),
        cmocka_unit_test(a_spent_budget_blames_nobody_and_can_be_raised),
        cmocka_unit_test(a_finished_search_replays_without_measuring),
        cmocka_unit_test(recovers_from_a_misleading_measurement),
        cmocka_unit_test(finds_the_culprit_on_any_side_of_a_merge),
        cmocka_unit_test(does_not_blame_a_merge_for_both_its_sides),
        cmocka_unit_test(is_not_misled_by_what_an_old_branch_lacks),
        cmocka_unit_test(jumps_over_broken_commits_or_names_them_all),
        cmocka_unit_test(honours_skips_and_marks),
        cmocka_unit_test(uses_weights_and_identities),
        cmocka_unit_test(failed_runs_never_count_as_fast),
        cmocka_unit_test(cuts_a_thousandfold_step_short),
        cmocka_unit_test(finds_several_steps_largest_first),
        cmocka_unit_test(a_step_that_is_undone_does_not_hide_the_one_that_stays),
        cmocka_unit_test(reports_drift_as_drift),
        cmocka_unit_test(steps_that_share_the_gap_evenly_are_no_drift),
        cmocka_unit_test(steps_among_placement_are_no_drift),
        cmocka_unit_test(what_placement_leaves_of_the_gap_is_not_blamed),
        cmocka_unit_test(a_fast_offset_does_not_make_the_machine_look_slow),
        cmocka_unit_test(a_suspect_with_a_plain_step_gets_its_verdict),
        cmocka_unit_test(a_shift_is_layout_and_the_search_goes_on_to_the_code),
        cmocka_unit_test(without_relinking_the_cause_is_unchecked),
        cmocka_unit_test(more_machines_take_fewer_rounds),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    noise_free(noise);
    return failed;
}
