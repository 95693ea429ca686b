/* The commits of a bisection. */
#include "daemon/bisect_graph.h"

#include "repo/history.h"
#include "store/jobs.h"
#include "store/samples.h"

/* In a longer range, a few cached builds are not worth a look-up for every commit. */
#define MAX_CACHE_LOOKUPS 20000

/* In a shorter range, knowing the hot lines saves less than finding them costs. */
#define MIN_PROFILED_COMMITS 32

void graph_free(Graph *graph)
{
    if (!graph)
        return;
    g_free(graph->ids);
    g_free(graph->trees);
    g_free(graph->nodes);
    g_free(graph->parents);
    g_hash_table_unref(graph->index);
    g_free(graph);
}

int graph_find(const Graph *graph, const CommitId *id)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(graph->index, id->hex)) - 1;
}

BuildRequest graph_request(const Graph *graph, guint node, int offset)
{
    /* That a relink once failed may have been the machine's fault, and costs little to check. */
    return (BuildRequest){.commit = graph->ids[node],
                          .offset = offset,
                          .debug = (node == 0 && graph->profiled[0]) ||
                                   (node == graph->count - 1 && graph->profiled[1]),
                          .retry = offset != 0};
}

/* The parents of each commit after the first, one after another, with `counts` of them each. */
static GArray *list_parents(Repo *repo, const History *history, guint *counts, GError **error)
{
    g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(CommitId));
    for (int i = 1; i < history->count; i++) {
        g_autoptr(CommitInfo) info = repo_commit(repo, &history->ids[i], error);
        if (!info)
            return NULL;
        counts[i] = info->parent_count;
        g_array_append_vals(parents, info->parents, info->parent_count);
    }
    return g_steal_pointer(&parents);
}

static void add_node(Graph *graph, const CommitId *id, const CommitId *tree, SearchNode node)
{
    guint at = graph->count++;
    graph->ids[at] = *id;
    g_autofree char *start = g_strndup(tree->hex, 16);
    node.identity = graph->trees[at] = g_ascii_strtoull(start, NULL, 16);
    graph->nodes[at] = node;
    g_hash_table_insert(graph->index, graph->ids[at].hex, GUINT_TO_POINTER(at + 1));
}

static Graph *graph_new(Repo *repo, const History *history, GError **error)
{
    g_autofree guint *counts = g_new0(guint, history->count);
    g_autoptr(GArray) parents = list_parents(repo, history, counts, error);
    if (!parents)
        return NULL;
    guint room = history->count + parents->len - history->first_parent[history->count];
    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){.ids = g_new(CommitId, room),
                     .trees = g_new(guint64, room),
                     .nodes = g_new(SearchNode, room),
                     .parents = g_new(guint, parents->len),
                     .index = g_hash_table_new(g_str_hash, g_str_equal)};

    add_node(graph, &history->ids[0], &history->trees[0], (SearchNode){0});
    for (guint i = 0; i < parents->len; i++) {
        const CommitId *parent = &g_array_index(parents, CommitId, i);
        if (history_find(history, parent) < 0 && graph_find(graph, parent) < 0)
            add_node(graph, parent, parent, (SearchNode){0});
    }
    guint used = 0;
    for (int i = 1; i < history->count; i++) {
        add_node(graph, &history->ids[i], &history->trees[i],
                 (SearchNode){graph->parents + used, counts[i], .weight = 1});
        for (guint end = used + counts[i]; used < end; used++)
            graph->parents[used] = graph_find(graph, &g_array_index(parents, CommitId, used));
    }
    return graph;
}

/* The node of a commit between the ends, or NULL. */
static SearchNode *inner_node(Graph *graph, const CommitId *id)
{
    int node = graph_find(graph, id);
    return node > 0 && (guint)node < graph->count - 1 ? &graph->nodes[node] : NULL;
}

static gboolean apply_builds(Session *session, Graph *graph, GError **error)
{
    for (guint i = 0; i < graph->count; i++) {
        g_autoptr(Build) cached =
            graph->count <= MAX_CACHE_LOOKUPS
                ? runner_find_build(session->runner, &(BuildRequest){.commit = graph->ids[i]})
                : NULL;
        graph->nodes[i].build_seconds = cached ? 0 : 1;
    }
    g_autoptr(json_object) builds = store_builds(session->store, session->job->id, error);
    for (size_t i = 0; i < json_length(builds); i++) {
        json_object *build = json_at(builds, i);
        CommitId id = commit_id_from(json_text(build, "commit"));
        SearchNode *node = inner_node(graph, &id);
        if (node && json_int(build, "offset") == 0 && !*json_text(build, "variant"))
            node->state = json_get(build, "failure") ? SEARCH_NODE_UNBUILDABLE : SEARCH_NODE_BUILT;
    }
    return builds != NULL;
}

static gboolean apply_marks(Session *session, Graph *graph, GError **error)
{
    g_autoptr(GArray) marks = store_marks(session->store, session->job->id, error);
    if (!marks)
        return FALSE;
    const char *older_kind = json_flag(session->job->options, "older_is_bad") ? "bad" : "good";
    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = &g_array_index(marks, Mark, i);
        SearchNode *node = inner_node(graph, &mark->commit);
        if (node && g_str_equal(mark->kind, "skip"))
            node->state = SEARCH_NODE_SKIPPED;
        else if (node)
            node->mark = g_str_equal(mark->kind, older_kind) ? SEARCH_MARK_LIKE_OLDER
                                                             : SEARCH_MARK_LIKE_NEWER;
    }
    return TRUE;
}

static void apply_skip_list(Session *session, Graph *graph)
{
    for (char **entry = session->job->config->skip; entry && *entry; entry++) {
        /* A list outlives rewritten history, and a shallow clone may lack what it names. */
        g_autoptr(GArray) commits = repo_expand(session->repo, *entry, NULL);
        if (!commits)
            session_note(session, "The skip list names %s, which is not in the repository.",
                         *entry);
        for (guint i = 0; commits && i < commits->len; i++) {
            SearchNode *node = inner_node(graph, &g_array_index(commits, CommitId, i));
            if (node)
                node->state = SEARCH_NODE_SKIPPED;
        }
    }
}

/* Debug information leaves a program's time as it is, but not every figure, such as its size. Nor
 * is it worth building an end again for. */
static gboolean worth_profiling(Session *session, const Graph *graph, guint end)
{
    const GPtrArray *benchmarks = session->job->config->benchmarks;
    for (guint i = 0; i < benchmarks->len; i++)
        if (!benchmark_is_timed(benchmarks->pdata[i]))
            return FALSE;
    g_autoptr(Build) with_debug = runner_find_build(
        session->runner, &(BuildRequest){.commit = graph->ids[end], .debug = TRUE});
    return graph->count >= MIN_PROFILED_COMMITS &&
           (with_debug || graph->nodes[end].build_seconds > 0);
}

Graph *graph_load(Session *session, const CommitId *older, const CommitId *newer, GError **error)
{
    g_autoptr(History) history = repo_history(session->repo, older, newer, error);
    g_autoptr(Graph) graph = history ? graph_new(session->repo, history, error) : NULL;
    if (!graph || !apply_builds(session, graph, error) || !apply_marks(session, graph, error))
        return NULL;
    apply_skip_list(session, graph);
    graph->profiled[0] = worth_profiling(session, graph, 0);
    graph->profiled[1] = worth_profiling(session, graph, graph->count - 1);
    return g_steal_pointer(&graph);
}
