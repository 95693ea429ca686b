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

enum {
    FIELD_BINARY = 2,
    FIELD_WORKLOAD,
    FIELD_TIMES
};

static Commit commit_of(char **fields)
{
    Commit commit = {.level = INFINITY, .broken = g_str_equal(fields[FIELD_BINARY], "unbuildable")};
    if (commit.broken)
        return commit;
    commit.binary = g_ascii_strtoull(fields[FIELD_BINARY], NULL, 16);
    for (char **time = &fields[FIELD_TIMES]; *time; time++)
        commit.level = fmin(commit.level, log(g_ascii_strtod(*time, NULL)));
    return commit;
}

GArray *history_read(const char *path, const char *workload, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;

    g_autoptr(GArray) history = g_array_new(FALSE, FALSE, sizeof(Commit));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ",", -1);
        if (g_strv_length(fields) > FIELD_TIMES && g_str_equal(fields[FIELD_WORKLOAD], workload))
            g_array_append_vals(history, (Commit[]){commit_of(fields)}, 1);
    }

    Commit *commits = (Commit *)history->data;
    if (history->len < 2 || commits[0].broken || commits[history->len - 1].broken) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s has no history of workload %s whose ends build", path, workload);
        return NULL;
    }
    for (guint v = 0; v < history->len; v++)
        for (guint other = 0; other < history->len; other++)
            if (commits[other].binary == commits[v].binary)
                commits[v].level = fmin(commits[v].level, commits[other].level);
    return g_steal_pointer(&history);
}

void history_apply(const GArray *history, World *world)
{
    const Commit *recorded = (const Commit *)history->data;
    for (guint v = 0; v < history->len; v++) {
        Commit *commit = &world->commits[v];
        commit->broken = recorded[v].broken;
        commit->binary = recorded[v].binary;
        commit->level = commit->broken ? commit[-1].level : recorded[v].level - recorded[0].level;
        world->nodes[v].fixed_placement = true; /* only offset 0 was recorded */
    }
}
