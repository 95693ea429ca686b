/* bench/search-sim: the product's search beside models of its peers, on recorded noise. */
#include "bench/sim/history.h"
#include "bench/sim/peers.h"
#include "bench/sim/scenarios.h"

#include <math.h>
#include <stdio.h>
#include <sys/resource.h>

static struct {
    char *noise, *history, *workload, *scenario, *steps, *tools;
    int seed, trials, commits, machines;
    double run_seconds, build_seconds;
    gboolean first_half, scale;
} settings = {
    .workload = "move",
    .scenario = "step",
    .steps = "0,2,5,10,20",
    .tools = "perfbisect,git-bisect,asv,pinpoint,pinpoint-paired",
    .seed = 1,
    .trials = 1000,
    .commits = 256,
    .machines = 1,
    .run_seconds = 0.045,
    .build_seconds = 3,
};

static const GOptionEntry OPTIONS[] = {
    {"noise", 0, 0, G_OPTION_ARG_FILENAME, &settings.noise, "Recorded noise (none)", "FILE"},
    {"first-half", 0, 0, G_OPTION_ARG_NONE, &settings.first_half,
     "Use the half of the noise that is for tuning", NULL},
    {"seed", 0, 0, G_OPTION_ARG_INT, &settings.seed, "Seed of the trials (1)", "N"},
    {"trials", 0, 0, G_OPTION_ARG_INT, &settings.trials, "Trials a cell (1000)", "N"},
    {"scenario", 0, 0, G_OPTION_ARG_STRING, &settings.scenario, "Kind of history (step)", "NAME"},
    {"steps", 0, 0, G_OPTION_ARG_STRING, &settings.steps, "Sizes in percent (0,2,5,10,20)", "LIST"},
    {"commits", 0, 0, G_OPTION_ARG_INT, &settings.commits, "Commits to search (256)", "N"},
    {"history", 0, 0, G_OPTION_ARG_FILENAME, &settings.history, "Replay a recorded history",
     "FILE"},
    {"workload", 0, 0, G_OPTION_ARG_STRING, &settings.workload, "Its workload (move)", "NAME"},
    {"tools", 0, 0, G_OPTION_ARG_STRING, &settings.tools,
     "Of perfbisect,git-bisect,asv,pinpoint,pinpoint-paired (all)", "LIST"},
    {"run-seconds", 0, 0, G_OPTION_ARG_DOUBLE, &settings.run_seconds, "A run (0.045)", "S"},
    {"build-seconds", 0, 0, G_OPTION_ARG_DOUBLE, &settings.build_seconds, "A build (3)", "S"},
    {"nodes", 0, 0, G_OPTION_ARG_INT, &settings.machines, "Machines that perfbisect builds on (1)",
     "N"},
    {"scale", 0, 0, G_OPTION_ARG_NONE, &settings.scale,
     "Instead, time each step of one search among --commits with merges", NULL},
    G_OPTION_ENTRY_NULL,
};

static const struct {
    const char *name;
    void (*run)(World *world, GArray *blamed); /* NULL for the product's own search */
} TOOLS[] = {
    {"perfbisect", NULL},        {"git-bisect", peer_git_bisect},           {"asv", peer_asv_find},
    {"pinpoint", peer_pinpoint}, {"pinpoint-paired", peer_pinpoint_paired},
};

/* What the trials of one cell have in common. */
typedef struct {
    const Noise *noise;
    const Scenario *scenario;
    const GArray *history;
    double percent;
} Cell;

typedef struct {
    guint right, wrong, inconclusive, intervals, covering;
    double runs, builds, unanswered_seconds;
} Tally;

static World *world_for(const Cell *cell, guint32 trial)
{
    guint count = cell->history ? cell->history->len : (guint)settings.commits + 1;
    World *world = world_new(count, cell->noise, settings.seed * 1000003U + trial);
    world->run_seconds = settings.run_seconds;
    world->build_seconds = settings.build_seconds;
    if (cell->history)
        history_apply(cell->history, world);
    else
        cell->scenario->shape(world, 1 + cell->percent / 100);
    return world;
}

static double step_at(const World *world, guint commit)
{
    return world->commits[commit].level - world->commits[commit - 1].level;
}

static void count_interval(const PairedEstimate *estimate, double truth, Tally *tally)
{
    const double rounding = 1e-9;
    tally->intervals++;
    tally->covering +=
        log(estimate->low) <= truth + rounding && truth - rounding <= log(estimate->high);
}

/* Returns whether the search came to an answer. A layout change blames nobody. */
static bool run_product(World *world, GArray *blamed, Tally *tally)
{
    SearchInput input = world_input(world);
    input.machines = settings.machines;
    input.seed = g_rand_int(world->random);
    g_autoptr(SearchStep) step = world_search(world, input);

    const SearchVerdict *verdict = &step->verdict;
    for (guint i = 0; i < verdict->changes->len; i++) {
        const SearchChange *change = &g_array_index(verdict->changes, SearchChange, i);
        guint commit = g_array_index(change->commits, guint, change->commits->len - 1);
        if (change->cause == PLACEMENT_LAYOUT)
            continue;
        g_array_append_val(blamed, commit);
        count_interval(&change->estimate, step_at(world, commit), tally);
    }
    if (verdict->outcome == SEARCH_NO_CHANGE)
        count_interval(&verdict->ends, world->commits[world->count - 1].level, tally);
    return verdict->outcome != SEARCH_INCONCLUSIVE && (blamed->len || !verdict->drift->len);
}

/* A trial is right if it blames the largest step and no commit without one. In a made-up history
 * whose steps do not cancel, it must blame every step. A recording is too rough to rank steps that
 * are within a tenth of each other. */
static void judge(const Cell *cell, const World *world, const GArray *blamed, bool answered,
                  Tally *tally)
{
    const double no_step = 1e-9;
    double largest = 0, largest_blamed = 0;
    guint steps = 0;
    for (guint v = 1; v < world->count; v++) {
        largest = fmax(largest, fabs(step_at(world, v)));
        steps += fabs(step_at(world, v)) > no_step;
    }
    bool innocent = false;
    for (guint i = 0; i < blamed->len; i++) {
        double size = fabs(step_at(world, g_array_index(blamed, guint, i)));
        innocent |= size < no_step;
        largest_blamed = fmax(largest_blamed, size);
    }
    tally->wrong += innocent;
    tally->inconclusive += !answered;
    tally->right += answered && !innocent &&
                    largest_blamed > (cell->history ? 0.9 * largest : largest - no_step) &&
                    (cell->history || cell->scenario->steps_cancel || blamed->len == steps);
}

static gint compare_doubles(gconstpointer left, gconstpointer right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void run_cell(const Cell *cell, size_t tool)
{
    g_autoptr(GArray) seconds = g_array_new(FALSE, FALSE, sizeof(double));
    Tally tally = {0};
    for (int trial = 0; trial < settings.trials; trial++) {
        g_autoptr(World) world = world_for(cell, trial);
        g_autoptr(GArray) blamed = g_array_new(FALSE, FALSE, sizeof(guint));
        bool answered = true;
        if (TOOLS[tool].run)
            TOOLS[tool].run(world, blamed);
        else
            answered = run_product(world, blamed, &tally);
        judge(cell, world, blamed, answered, &tally);
        tally.unanswered_seconds += world->unanswered_seconds;
        tally.runs += world->runs;
        tally.builds += world->builds;
        g_array_append_val(seconds, world->seconds);
    }
    g_array_sort(seconds, compare_doubles);

    double percent = 100.0 / settings.trials;
    g_autofree char *label =
        cell->history ? g_strdup(settings.workload) : g_strdup_printf("%g%%", cell->percent);
    printf("%-6s %-16s %6.1f %6.1f %6.1f %8.0f %7.0f %6.1f", label, TOOLS[tool].name,
           tally.right * percent, tally.wrong * percent, tally.inconclusive * percent,
           g_array_index(seconds, double, seconds->len / 2), tally.runs / settings.trials,
           tally.builds / settings.trials);
    if (tally.intervals)
        printf(" %8.1f %7.0f", 100.0 * tally.covering / tally.intervals,
               tally.unanswered_seconds / settings.trials);
    putchar('\n');
    fflush(stdout);
}

static void run_tools(const Cell *cell)
{
    g_auto(GStrv) wanted = g_strsplit(settings.tools, ",", -1);
    for (size_t tool = 0; tool < G_N_ELEMENTS(TOOLS); tool++)
        if (g_strv_contains((const char *const *)wanted, TOOLS[tool].name))
            run_cell(cell, tool);
}

/* Topic branches of up to 20 commits, forked up to 200 commits back and merged one by one. */
static void add_merges(World *world)
{
    for (guint tip = 0; tip + 25 < world->count;) {
        guint length = g_rand_int_range(world->random, 1, 21);
        guint back = g_rand_int_range(world->random, 0, 200);
        world_set_parents(world, tip + 1, (int)(tip - MIN(back, tip)), -1);
        world_set_parents(world, tip + length + 1, (int)tip, (int)(tip + length));
        tip += length + 1;
    }
}

static void run_scale(const Noise *noise)
{
    g_autoptr(World) world = world_new(settings.commits + 1, noise, settings.seed);
    add_merges(world);
    guint culprit = g_rand_int_range(world->random, 1, (gint32)world->count);
    world_add_step(world, culprit, 1.1);
    g_autoptr(SearchStep) last = world_search(world, world_input(world));
    const GArray *changes = last->verdict.changes;
    bool right = changes->len == 1 && g_array_index(g_array_index(changes, SearchChange, 0).commits,
                                                    guint, 0) == culprit;

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%d commits: %s after %u builds; slowest step %.1f ms; peak memory %ld MB\n",
           settings.commits, right ? "right" : "NOT RIGHT", world->builds,
           world->slowest_step_seconds * 1e3, usage.ru_maxrss / 1024);
}

static bool run_cells(const Noise *noise, GError **error)
{
    Cell cell = {.noise = noise, .scenario = SCENARIOS};
    while (cell.scenario->name && !g_str_equal(cell.scenario->name, settings.scenario))
        cell.scenario++;
    if (!cell.scenario->name) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "there is no scenario %s; --help lists them", settings.scenario);
        return false;
    }
    g_autoptr(GArray) history = NULL;
    if (settings.history && !(history = history_read(settings.history, settings.workload, error)))
        return false;
    cell.history = history;

    printf("%-6s %-16s %6s %6s %6s %8s %7s %6s %8s %7s\n", "step", "tool", "right%", "wrong%",
           "open%", "median s", "runs", "builds", "covered%", "first s");
    g_auto(GStrv) steps = g_strsplit(history ? "0" : settings.steps, ",", -1);
    for (char **step = steps; *step; step++) {
        cell.percent = g_ascii_strtod(*step, NULL);
        run_tools(&cell);
    }
    return true;
}

static bool parse_options(int argc, char **argv, GError **error)
{
    g_autoptr(GString) scenarios = g_string_new("Scenarios:\n");
    for (const Scenario *scenario = SCENARIOS; scenario->name; scenario++)
        g_string_append_printf(scenarios, "  %-12s%s\n", scenario->name, scenario->description);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, OPTIONS, NULL);
    g_option_context_set_description(context, scenarios->str);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (settings.trials > 0 && settings.commits > 0 && settings.machines > 0 &&
        settings.run_seconds > 0 && settings.build_seconds >= 0)
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "give only positive counts and times");
    return false;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Noise) noise = NULL;
    if (parse_options(argc, argv, &error) && settings.noise)
        noise = noise_read(settings.noise, !settings.first_half, &error);
    if (!error && settings.scale)
        run_scale(noise);
    else if (!error)
        run_cells(noise, &error);
    if (error)
        fprintf(stderr, "search-sim: %s\n", error->message);
    return error ? 2 : 0;
}
