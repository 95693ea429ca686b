/* The checks on the two revisions that a job starts from. */
#pragma once

#include "daemon/session.h"

typedef struct {
    Build *builds[2]; /* the older and the newer */
} Ends;

/* Makes the builds that ask for debug information. Where that breaks one, as by a check of the
 * binary's size, it clears `debug` in both requests. */
gboolean ends_try_debug(Session *session, BuildRequest requests[2], GError **error);

/* Builds both revisions, trying again where an earlier job saw one fail. It is an error, with the
 * next step, if either does not build. Each request's `retry` is set here. */
Ends *ends_build(Session *session, const BuildRequest requests[2], GError **error);
void ends_free(Ends *ends);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ends, ends_free)

/* Warms `benchmark` up on both ends. It is a PB_ERROR_INVALID, with the next step, if it does not
 * run there, lacks its metric, or uses nothing from the checkout. A tracked workload that differs
 * between the ends becomes a note. */
gboolean ends_check(Session *session, const Ends *ends, const Benchmark *benchmark, GError **error);

/* Of Figure, after ends_check(): what there is to follow in `benchmark`, as the older end gave it.
 * That is one figure, unless its output reports on several benchmarks and none was picked. */
GArray *ends_figures(Session *session, const Ends *ends, const Benchmark *benchmark);

/* "BENCHMARK", or "BENCHMARK/FIGURE" for one of several in its output. */
char *ends_figure_name(const Benchmark *benchmark, const Figure *figure);
