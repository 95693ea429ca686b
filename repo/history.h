/* Ranges of the commit graph. */
#pragma once

#include "repo/repo.h"

/* Node 0 is the older end and node `count - 1` the newer. Between them lies older..newer, parents
 * before children. The parents of node i, first parent first and without those outside the range,
 * are parents[first_parent[i]] up to but not including parents[first_parent[i + 1]]. */
typedef struct {
    int count;
    CommitId *ids;
    CommitId *trees;
    int *first_parent;
    int *parents;
    GHashTable *nodes; /* for history_find */
} History;

/* PB_ERROR_INVALID unless `older` is an ancestor of `newer`. Equal ends give a single node. */
History *repo_history(Repo *repo, const CommitId *older, const CommitId *newer, GError **error);
/* The node of `id`, or -1. */
int history_find(const History *history, const CommitId *id);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* An array of CommitId: `tip` and its first parents, newest first. It has at most `limit` (0 for no
 * limit), and ends before `stop` and its ancestors where that is not NULL. */
GArray *repo_first_parents(Repo *repo, const CommitId *tip, const CommitId *stop, int limit,
                           GError **error);
/* An array of CommitId: the one commit of "REV", or those of "A..B", which leaves out A. */
GArray *repo_expand(Repo *repo, const char *expression, GError **error);
