/* A simulated history on a simulated machine, for the search's benchmark and its tests. */
#pragma once

#include "analysis/search.h"

/* A recording of a machine: how much slower than its best each of many successive runs was. */
typedef struct {
    GArray *seconds;   /* double: when the run began */
    GArray *slowdowns; /* double */
} Noise;

/* Reads `seconds,slowdown` rows, and keeps the first (0) or the second (1) half of them. */
Noise *noise_read(const char *path, int half, GError **error);
void noise_free(Noise *noise);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Noise, noise_free)

enum {
    WORLD_MAX_PARENTS = 2,
    WORLD_MAX_RUNS = 8,
};

/* Recorded runs of one commit at each offset, as logarithms less its level. */
typedef struct {
    double levels[PAIRED_OFFSETS][WORLD_MAX_RUNS];
    int counts[PAIRED_OFFSETS];
} Runs;

typedef struct {
    guint parents[WORLD_MAX_PARENTS];
    double level; /* the logarithm of its time over the older end's, on a quiet machine */
    int shift;    /* how many offsets its hot code lies from the older end's */
    bool broken;  /* it does not build */
    guint64 binary;
    const Runs *runs; /* where not NULL, each run draws one of these */
} Commit;

typedef struct {
    guint count;
    Commit *commits;
    SearchNode *nodes;

    const Noise *noise; /* NULL for a machine that never varies */
    double run_seconds, build_seconds;
    double placement[PAIRED_OFFSETS]; /* what lying at each offset adds to the level */
    bool diluting;                    /* levels shrink by the slowdown of the moment */
    double failure_rate;              /* of runs */

    GRand *random;
    guint row; /* of the noise */
    double seconds;
    double unanswered_seconds; /* those that passed before the first culprit was confirmed */
    guint runs, builds;
    GArray *pairs;               /* SearchPair */
    double slowest_step_seconds; /* the most real time that one search_next() took */
} World;

/* A flat, linear history of 45 ms runs and 3 s builds, at a random point of the noise. */
World *world_new(guint count, const Noise *noise, guint32 seed);
void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

/* Replaces a commit's parents. Negative ones are left out. */
void world_set_parents(World *world, guint commit, int first, int second);
/* Multiplies the time of `commit` and of all its descendants by `ratio`. */
void world_add_step(World *world, guint commit, double ratio);
/* Moves the hot code by `offsets` from `commit` on. */
void world_add_shift(World *world, guint commit, int offsets);

/* Each lets time pass. A build returns whether it worked, and is free the second time. */
bool world_build(World *world, guint commit);
double world_run(World *world, guint commit, int offset);

/* The product's defaults for a search of this world. */
SearchInput world_input(const World *world);
/* Drives search_next() to its end, from the pairs that the world already has. */
SearchStep *world_search(World *world, SearchInput input);
