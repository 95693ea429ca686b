/* A move of a submodule, unfolded into the steps that it is made of.
 *
 * For each commit of the submodule that the move covers, we make a stand-in: a commit of the outer
 * repository with the submodule at that commit. Stand-ins are joined as the real commits are, so
 * they can be searched, built and measured like any other history. The same move always gives the
 * same stand-ins, and they live among our own objects. */
#pragma once

#include "repo/repo.h"

typedef struct {
    char *path;            /* of the submodule; where a move is one step, of the innermost */
    Repo *repo;            /* that submodule's own */
    CommitId older, newer; /* the stand-ins for the two ends */
    int steps;             /* how many commits the move covers */
    GHashTable *originals; /* for unfolding_original */
} Unfolding;

/* NULL without an error unless all that differs is the commit of one submodule (and perhaps
 * .gitmodules). PB_ERROR_INVALID where the submodule does not move forward along its history. */
Unfolding *repo_unfold(Repo *repo, const CommitId *older, const CommitId *newer, GError **error);
/* The submodule's commit for a stand-in; NULL for any other. */
const CommitId *unfolding_original(const Unfolding *unfolding, const CommitId *stand_in);
void unfolding_free(Unfolding *unfolding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unfolding, unfolding_free)
