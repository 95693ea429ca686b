/* Private checkouts, for building. */
#pragma once

#include "repo/repo.h"

/* Fills `folder`, which is empty or absent, with a repository of its own, detached at `commit`. It
 * borrows the objects of `repo` and has its tags, so `git describe` works. Submodules are checked
 * out likewise, at the commits that `commit` names, and LFS files hold their real content. All
 * files have the same time.
 *
 * PB_ERROR_NOT_FOUND means that this commit cannot be had, though others may; PB_ERROR_FAILED, that
 * the machine let us down. Either way the caller removes what is left in `folder`. */
gboolean repo_check_out(Repo *repo, const CommitId *commit, const char *folder, GError **error);

/* Applies a unified diff to a checkout, also where its lines have moved. One that is applied
 * already is left so. PB_ERROR_INVALID where it does not apply. */
gboolean repo_apply_patch(const char *folder, GBytes *patch, GError **error);
