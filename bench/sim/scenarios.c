/* The histories that the simulator tries. */
#include "bench/sim/scenarios.h"

#include <math.h>

static guint random_commit(World *world)
{
    return g_rand_int_range(world->random, 1, (gint32)world->count);
}

static void shape_step(World *world, double ratio)
{
    world_add_step(world, random_commit(world), ratio);
}

static void shape_diluted(World *world, double ratio)
{
    shape_step(world, ratio);
    world->diluting = true;
}

static void add_shifts(World *world, guint count)
{
    for (guint i = 0; i < count; i++)
        world_add_shift(world, random_commit(world),
                        g_rand_int_range(world->random, 1, PAIRED_OFFSETS));
}

/* As recorded for a float loop in Lua: 20% at one offset, and a shift every eleventh commit. */
static void shape_placement(World *world, double ratio)
{
    shape_step(world, ratio);
    world->placement[1] = log(1.2);
    add_shifts(world, world->count / 11);
}

/* As seen for a loop of moves in Lua on a Zen 3: every offset has its own speed. */
static void shape_rough(World *world, double ratio)
{
    const double speeds[PAIRED_OFFSETS] = {1, 0.87, 1.07, 1.13};
    shape_step(world, ratio);
    shape_step(world, cbrt(ratio));
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
        world->placement[offset] = log(speeds[offset]);
    add_shifts(world, world->count / 4);
}

static void shape_two_steps(World *world, double ratio)
{
    shape_step(world, ratio);
    shape_step(world, sqrt(ratio));
}

/* As in a year of an interpreter's history: two of three lesser steps go the same way. */
static void shape_many_steps(World *world, double ratio)
{
    shape_step(world, ratio);
    for (int i = 0; i < 6; i++)
        shape_step(world,
                   pow(ratio, g_rand_double_range(world->random, 0.1, 0.45) * (i % 3 ? 1 : -1)));
}

static void shape_drift(World *world, double ratio)
{
    for (guint v = 1; v < world->count; v++)
        world_add_step(world, v, pow(ratio, 1.0 / (world->count - 1)));
}

const Scenario SCENARIOS[] = {
    {"step", "one step at a random commit", shape_step, false},
    {"diluted", "the step shrinks in slow spells", shape_diluted, false},
    {"placement", "many commits also shift code, which costs or saves 20%", shape_placement, false},
    {"rough", "most commits shift code, by up to 30%; a second step of a third of the size",
     shape_rough, true},
    {"two-steps", "a second step of half the size", shape_two_steps, false},
    {"many-steps", "six more steps of 10-45% of the size, two of them the other way",
     shape_many_steps, true},
    {"drift", "every commit takes an equal share of the step", shape_drift, true},
    {NULL, NULL, NULL, false},
};
