/* The commits of a bisection, numbered as the search wants them. */
#pragma once

#include "analysis/search.h"
#include "daemon/session.h"

typedef struct {
    guint count;
    CommitId *ids;
    guint64 *trees;    /* equal where the trees are */
    SearchNode *nodes; /* before any benchmark has run; `build_seconds` is 1, or 0 if cached */
    guint *parents;    /* what the nodes point into */
    GHashTable *index;
    gboolean profiled[2]; /* that end is built with debug information, to find its hot lines */
} Graph;

/* The range from `older` to `newer`, with the job's marks, its skip list, and what it has built.
 * The commits from which side branches forked are in it too, though they cannot be blamed. */
Graph *graph_load(Session *session, const CommitId *older, const CommitId *newer, GError **error);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* How the search builds a node. */
BuildRequest graph_request(const Graph *graph, guint node, int offset);

/* The node of `id`, or -1. */
int graph_find(const Graph *graph, const CommitId *id);
