/* A simulated history on a simulated machine. */
#include "bench/sim/world.h"

#include <math.h>
#include <stdio.h>

/* A relink goes through the compile cache. In Lua it takes about this share of a build. */
#define RELINK_SHARE 0.14
#define RELINKS_AT_ONCE 2

Noise *noise_read(const char *path, int half, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;

    g_autoptr(Noise) noise = g_new(Noise, 1);
    noise->seconds = g_array_new(FALSE, FALSE, sizeof(double));
    noise->slowdowns = g_array_new(FALSE, FALSE, sizeof(double));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    guint count = g_strv_length(lines);
    for (guint i = half * count / 2; i < (half + 1) * count / 2; i++) {
        double seconds, slowdown;
        if (sscanf(lines[i], "%lf,%lf", &seconds, &slowdown) == 2 && slowdown > 0) {
            g_array_append_val(noise->seconds, seconds);
            g_array_append_val(noise->slowdowns, slowdown);
        }
    }
    if (noise->seconds->len < 2) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s has too few rows of the form seconds,slowdown", path);
        return NULL;
    }
    return g_steal_pointer(&noise);
}

void noise_free(Noise *noise)
{
    g_array_unref(noise->seconds);
    g_array_unref(noise->slowdowns);
    g_free(noise);
}

World *world_new(guint count, const Noise *noise, guint32 seed)
{
    World *world = g_new(World, 1);
    *world = (World){
        .count = count,
        .commits = g_new0(Commit, count),
        .nodes = g_new0(SearchNode, count),
        .noise = noise,
        .run_seconds = 0.045,
        .build_seconds = 3,
        .random = g_rand_new_with_seed(seed),
        .pairs = g_array_new(FALSE, FALSE, sizeof(SearchPair)),
    };
    for (guint v = 0; v < count; v++) {
        world->nodes[v] = (SearchNode){.parents = world->commits[v].parents, .weight = 1};
        world_set_parents(world, v, (int)v - 1, -1);
    }
    if (noise)
        world->row = g_rand_int_range(world->random, 0, (gint32)noise->seconds->len);
    return world;
}

void world_free(World *world)
{
    g_free(world->commits);
    g_free(world->nodes);
    g_rand_free(world->random);
    g_array_unref(world->pairs);
    g_free(world);
}

void world_set_parents(World *world, guint commit, int first, int second)
{
    world->commits[commit].parents[0] = first;
    world->commits[commit].parents[1] = second;
    world->nodes[commit].parent_count = (first >= 0) + (second >= 0);
}

static bool *descendants_of(const World *world, guint commit)
{
    bool *descends = g_new0(bool, world->count);
    descends[commit] = true;
    for (guint v = commit + 1; v < world->count; v++)
        for (guint i = 0; i < world->nodes[v].parent_count; i++)
            descends[v] |= descends[world->commits[v].parents[i]];
    return descends;
}

void world_add_step(World *world, guint commit, double ratio)
{
    g_autofree bool *descends = descendants_of(world, commit);
    for (guint v = commit; v < world->count; v++)
        world->commits[v].level += descends[v] ? log(ratio) : 0;
}

void world_add_shift(World *world, guint commit, int offsets)
{
    g_autofree bool *descends = descendants_of(world, commit);
    for (guint v = commit; v < world->count; v++)
        world->commits[v].shift += descends[v] ? offsets : 0;
}

static void wait_for(World *world, double seconds)
{
    world->seconds += seconds;
    if (!world->noise)
        return;
    const GArray *times = world->noise->seconds;
    double span = g_array_index(times, double, times->len - 1) - g_array_index(times, double, 0);
    world->row = (world->row + (guint)(seconds / span * times->len)) % times->len;
}

static void finish_build(World *world, guint commit)
{
    world->builds++;
    world->nodes[commit].state =
        world->commits[commit].broken ? SEARCH_NODE_UNBUILDABLE : SEARCH_NODE_BUILT;
    world->nodes[commit].identity = world->commits[commit].binary;
}

bool world_build(World *world, guint commit)
{
    if (world->nodes[commit].state == SEARCH_NODE_UNKNOWN) {
        wait_for(world, world->build_seconds);
        finish_build(world, commit);
    }
    return world->nodes[commit].state == SEARCH_NODE_BUILT;
}

double world_run(World *world, guint commit, int offset)
{
    double slowdown = 1;
    if (world->noise) {
        slowdown = g_array_index(world->noise->slowdowns, double, world->row);
        world->row = (world->row + 1) % world->noise->slowdowns->len;
    }
    const Commit *truth = &world->commits[commit];
    double level = truth->level + world->placement[(truth->shift + offset) % PAIRED_OFFSETS];
    const Runs *runs = truth->runs;
    if (runs)
        level += runs->levels[offset][g_rand_int_range(world->random, 0, runs->counts[offset])];
    double seconds =
        world->run_seconds * slowdown * exp(world->diluting ? level / slowdown : level);
    world->seconds += seconds;
    world->runs++;
    return seconds;
}

static SearchRun run_for_probe(World *world, guint commit, const SearchProbe *probe)
{
    double seconds = world_run(world, commit, probe->offset);
    SearchRun run = {.value = seconds, .seconds = seconds};
    if (probe->limit_seconds > 0 && seconds > probe->limit_seconds) {
        world->seconds -= seconds - probe->limit_seconds;
        run = (SearchRun){probe->limit_seconds, probe->limit_seconds, SEARCH_RUN_CUT};
    }
    if (world->failure_rate > 0 && g_rand_double(world->random) < world->failure_rate)
        run = (SearchRun){.seconds = run.seconds, .status = SEARCH_RUN_FAILED};
    return run;
}

/* `relinked` has a bit for each offset that a commit already has. */
static void relink(World *world, const GArray *probes, guint machines, guint8 *relinked)
{
    for (guint i = 0, made = 0; i < 2 * probes->len; i++) {
        const SearchProbe *probe = &g_array_index(probes, SearchProbe, i / 2);
        guint commit = i % 2 ? probe->b : probe->a;
        if (probe->offset && !(relinked[commit] >> probe->offset & 1) && made++ % machines == 0)
            wait_for(world, RELINK_SHARE * world->build_seconds);
        relinked[commit] |= 1 << probe->offset;
    }
}

static void measure_pair(World *world, const SearchProbe *probe)
{
    guint sides[2] = {probe->a, probe->b};
    SearchRun runs[2];
    int first = g_rand_boolean(world->random);
    runs[first] = run_for_probe(world, sides[first], probe);
    runs[!first] = run_for_probe(world, sides[!first], probe);
    SearchPair pair = {.probe = *probe, .a = runs[0], .b = runs[1]};
    g_array_append_val(world->pairs, pair);
}

/* Each machine takes one pair at a time, and the slowest holds the others up. */
static void measure(World *world, const GArray *probes, guint machines)
{
    double start = 0, end = world->seconds;
    for (guint i = 0; i < probes->len; i++) {
        if (i % machines == 0)
            start = end;
        world->seconds = start;
        measure_pair(world, &g_array_index(probes, SearchProbe, i));
        end = fmax(end, world->seconds);
    }
    world->seconds = end;
}

SearchInput world_input(const World *world)
{
    const double default_budget = 30 * 60;
    return (SearchInput){
        .nodes = world->nodes,
        .node_count = world->count,
        .threshold = 0.01,
        .budget_seconds = default_budget,
        .run_seconds = world->run_seconds * fmin(exp(world->commits[world->count - 1].level), 1),
        .timed = true,
        .machines = 1,
    };
}

static bool blames_anybody(const SearchVerdict *verdict)
{
    for (guint i = 0; i < verdict->changes->len; i++)
        if (g_array_index(verdict->changes, SearchChange, i).cause != PLACEMENT_LAYOUT)
            return true;
    return false;
}

SearchStep *world_search(World *world, SearchInput input)
{
    g_autofree guint8 *relinked = g_new0(guint8, world->count);
    for (guint v = 0; v < world->count; v++)
        world->nodes[v].build_seconds = world->build_seconds;

    for (;;) {
        input.pairs = (const SearchPair *)world->pairs->data;
        input.pair_count = world->pairs->len;
        gint64 start = g_get_monotonic_time();
        g_autoptr(SearchStep) step = search_next(&input);
        double took = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        world->slowest_step_seconds = fmax(world->slowest_step_seconds, took);
        if (!blames_anybody(&step->verdict))
            world->unanswered_seconds = world->seconds;
        if (step->action == SEARCH_DONE)
            return g_steal_pointer(&step);

        for (guint i = 0; i < step->builds->len; i++) {
            if (i % input.machines == 0)
                wait_for(world, world->build_seconds);
            finish_build(world, g_array_index(step->builds, guint, i));
        }
        relink(world, step->probes, MAX(input.machines, RELINKS_AT_ONCE), relinked);
        measure(world, step->probes, input.machines);
    }
}
