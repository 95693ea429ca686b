/* Models of other tools' procedures. */
#include "bench/sim/peers.h"

#include <math.h>

#define HYPERFINE_RUNS 10
#define HYPERFINE_SECONDS 3.0

#define ASV_WARM_UP_RUNS 2
#define ASV_RUNS 10

#define PINPOINT_PAIRS 30
#define PINPOINT_FIRST_SAMPLES 20
#define PINPOINT_MOST_SAMPLES 160
#define PINPOINT_PAIRED_Z 1.96    /* p = 0.05 */
#define PINPOINT_DIFFERENT_Z 2.58 /* p = 0.01 */
#define PINPOINT_SAME_Z 2.33      /* 99% of real changes of the expected size score higher */

/* Builds the working commit nearest to the middle, or returns `low` if there is none between. */
static guint build_middle(World *world, guint low, guint high)
{
    guint middle = (low + high) / 2;
    for (guint distance = 0; distance < high - low; distance++) {
        if (middle + distance > low && middle + distance < high &&
            world_build(world, middle + distance))
            return middle + distance;
        if (middle > low + distance && world_build(world, middle - distance))
            return middle - distance;
    }
    return low;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const double *values, guint count, double share)
{
    g_autofree double *sorted = g_memdup2(values, count * sizeof(double));
    qsort(sorted, count, sizeof(double), compare_doubles);
    return sorted[(guint)(share * count)];
}

static double hyperfine(World *world, guint commit)
{
    world_build(world, commit);
    double total = world_run(world, commit, 0);
    guint runs = MAX(HYPERFINE_RUNS, (guint)(HYPERFINE_SECONDS / total));
    for (guint i = 1; i < runs; i++)
        total += world_run(world, commit, 0);
    return total / runs;
}

void peer_git_bisect(World *world, GArray *blamed)
{
    guint low = 0, high = world->count - 1, middle;
    double older = hyperfine(world, low), newer = hyperfine(world, high);
    while ((middle = build_middle(world, low, high)) != low) {
        if ((hyperfine(world, middle) > (older + newer) / 2) == (newer > older))
            high = middle;
        else
            low = middle;
    }
    g_array_append_val(blamed, high);
}

static double asv_time(World *world, guint commit)
{
    world_build(world, commit);
    double times[ASV_WARM_UP_RUNS + ASV_RUNS];
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        times[i] = world_run(world, commit, 0);
    return quantile(times + ASV_WARM_UP_RUNS, ASV_RUNS, 0.5);
}

void peer_asv_find(World *world, GArray *blamed)
{
    guint low = 0, high = world->count - 1, middle;
    double at_low = asv_time(world, low), at_high = asv_time(world, high);
    /* Its user has to say which direction to look for, and is right. */
    double direction = world->commits[high].level < 0 ? -1 : 1;
    while ((middle = build_middle(world, low, high)) != low) {
        double at_middle = asv_time(world, middle);
        if (direction * log(at_middle / at_low) >= direction * log(at_high / at_middle)) {
            high = middle;
            at_high = at_middle;
        } else {
            low = middle;
            at_low = at_middle;
        }
    }
    g_array_append_val(blamed, high);
}

typedef struct {
    World *world;
    bool paired;
    double magnitude; /* of the change between the ends */
    double (*samples)[PINPOINT_MOST_SAMPLES];
    guint *counts;
    GArray *blamed;
} Pinpoint;

/* Wilcoxon's signed-rank statistic, in standard deviations. */
static double signed_rank_z(const double *differences, guint count)
{
    double positive = 0, n = count;
    for (guint i = 0; i < count; i++)
        for (guint j = 0; j <= i; j++)
            positive += differences[i] + differences[j] > 0;
    return (positive - n * (n + 1) / 4) / sqrt(n * (n + 1) * (2 * n + 1) / 24);
}

/* Mann and Whitney's statistic, in standard deviations. */
static double rank_sum_z(const double *a, const double *b, guint count)
{
    double greater = 0, n = count;
    for (guint i = 0; i < count; i++)
        for (guint j = 0; j < count; j++)
            greater += b[j] > a[i];
    return (greater - n * n / 2) / sqrt(n * n * (2 * n + 1) / 12);
}

static double deviation(const double *values, guint count)
{
    const double quartiles_apart = 1.35; /* standard deviations, for normal noise */
    return (quantile(values, count, 0.75) - quantile(values, count, 0.25)) / quartiles_apart;
}

/* Gives both commits `count` samples, alternating in random order, and their differences. */
static void top_up(Pinpoint *pinpoint, guint a, guint b, guint count, double *differences)
{
    guint sides[2] = {a, b};
    for (guint i = 0; i < count; i++) {
        int first = g_rand_boolean(pinpoint->world->random);
        for (int turn = 0; turn < 2; turn++) {
            guint commit = sides[turn ^ first];
            if (pinpoint->counts[commit] == i)
                pinpoint->samples[commit][pinpoint->counts[commit]++] =
                    log(world_run(pinpoint->world, commit, 0));
        }
        differences[i] = pinpoint->samples[b][i] - pinpoint->samples[a][i];
    }
}

/* The median change in 30 fresh pairs, or 0 if it is not significant. */
static double verify(Pinpoint *pinpoint, guint a, guint b)
{
    double differences[PINPOINT_PAIRS];
    pinpoint->counts[a] = pinpoint->counts[b] = 0;
    top_up(pinpoint, a, b, PINPOINT_PAIRS, differences);
    bool significant = fabs(signed_rank_z(differences, PINPOINT_PAIRS)) >= PINPOINT_PAIRED_Z;
    return significant ? quantile(differences, PINPOINT_PAIRS, 0.5) : 0;
}

static bool differ(Pinpoint *pinpoint, guint a, guint b)
{
    if (pinpoint->paired)
        pinpoint->counts[a] = pinpoint->counts[b] = 0;
    for (guint count = PINPOINT_FIRST_SAMPLES; count <= PINPOINT_MOST_SAMPLES; count *= 2) {
        double differences[PINPOINT_MOST_SAMPLES];
        top_up(pinpoint, a, b, count, differences);
        const double *left = pinpoint->samples[a], *right = pinpoint->samples[b];
        double z =
            pinpoint->paired ? signed_rank_z(differences, count) : rank_sum_z(left, right, count);
        double noise = pinpoint->paired ? deviation(differences, count)
                                        : hypot(deviation(left, count), deviation(right, count));
        /* Ranks cannot score higher than this, however large the change. */
        double highest = sqrt(0.75 * count);
        if (fabs(z) >= PINPOINT_DIFFERENT_Z)
            return true;
        if (fabs(z) < fmin(pinpoint->magnitude / noise * sqrt(count), highest) - PINPOINT_SAME_Z)
            return false;
    }
    return false;
}

static void split(Pinpoint *pinpoint, guint low, guint high)
{
    guint middle = build_middle(pinpoint->world, low, high);
    if (middle == low) {
        if (verify(pinpoint, low, high) != 0)
            g_array_append_val(pinpoint->blamed, high);
        return;
    }
    bool below = differ(pinpoint, low, middle), above = differ(pinpoint, middle, high);
    if (below)
        split(pinpoint, low, middle);
    if (above)
        split(pinpoint, middle, high);
}

static void run_pinpoint(World *world, bool paired, GArray *blamed)
{
    g_autofree void *samples = g_new(double, (gsize)world->count *PINPOINT_MOST_SAMPLES);
    g_autofree guint *counts = g_new0(guint, world->count);
    Pinpoint pinpoint = {
        .world = world, .paired = paired, .samples = samples, .counts = counts, .blamed = blamed};
    world_build(world, 0);
    world_build(world, world->count - 1);
    pinpoint.magnitude = fabs(verify(&pinpoint, 0, world->count - 1));
    if (pinpoint.magnitude > 0)
        split(&pinpoint, 0, world->count - 1);
}

void peer_pinpoint(World *world, GArray *blamed)
{
    run_pinpoint(world, false, blamed);
}

void peer_pinpoint_paired(World *world, GArray *blamed)
{
    run_pinpoint(world, true, blamed);
}
