/* The search for the changes of one benchmark: does what analysis/search.h asks for. */
#pragma once

#include "daemon/bisect_graph.h"
#include "daemon/ends.h"

typedef struct {
    Session *session;
    const Graph *graph;
    const Benchmark *benchmark;
    SearchNode *nodes;
    gboolean *retried;    /* for each node: this job has tried to build it itself */
    GArray *figures;      /* of Figure: what is left to follow, the current one first */
    guint tests;          /* how many searches share the chance of a false alarm */
    GPtrArray *measured;  /* of SamplePair */
    GArray *pairs;        /* of SearchPair: those, for the current figure */
    double spent;         /* measuring time */
    double build_seconds; /* what a build is expected to take */
    double build_cores;   /* how many cores it keeps busy */
    double run_seconds;   /* the longer of the ends' warm-ups */
    gboolean parallel;    /* the benchmark uses several cores */
    guint machines;       /* how many builds are made at once */
    GArray *ahead;        /* of guint: the nodes being built in the background */
    guint candidates;     /* how many are left, for people to watch */
    char *unchecked;      /* why a build could not be relinked, or NULL */
    SearchStep *step;     /* what to do next, or the verdict */
} Search;

/* Checks the benchmark on the ends, and replays what the job has measured of it. `benchmarks` is
 * how many the job searches. */
Search *search_open(Session *session, const Graph *graph, const Ends *ends,
                    const Benchmark *benchmark, guint benchmarks, GError **error);
void search_free(Search *search);

/* Works out the next step, given that measuring may go on for `seconds_left`. */
void search_plan(Search *search, double seconds_left);
/* Carries out that step. Sets `*finished` where it was the verdict, and the verdict stands. */
gboolean search_advance(Search *search, gboolean *finished, GError **error);

/* What a sample says of `wanted`. */
SearchRun search_to_run(const Sample *sample, const Figure *wanted);

static inline const Figure *search_figure(const Search *search)
{
    return &g_array_index(search->figures, Figure, 0);
}
