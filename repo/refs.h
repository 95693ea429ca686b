/* Branches, hooks and the remote: what the service watches. Returned strings are the caller's. */
#pragma once

#include "repo/repo.h"

typedef struct {
    char *name; /* as in "main" */
    CommitId tip;
} Branch;

/* An array of Branch, which owns their names: the local branches, sorted by name. */
GArray *repo_branches(Repo *repo, GError **error);
/* The main line: what origin's HEAD names, where that branch is here too; in a bare repository,
 * what HEAD names; else "main", "master" or the current branch. NULL where there is none. */
char *repo_default_branch(Repo *repo);
/* The absolute folder in which git looks for hooks, which may not exist yet. NULL for a URL. */
char *repo_hooks_folder(Repo *repo);
/* The absolute git folder that all working trees of the repository share. */
const char *repo_common_folder(const Repo *repo);
/* The page of the URL, or of origin, on its forge, as in "https://github.com/lua/lua", without any
 * user name or password. NULL where there is none. */
char *repo_web_url(Repo *repo);

/* Whether it was opened by URL. */
gboolean repo_is_mirror(const Repo *repo);
/* Brings a URL's mirror up to date, deleted branches too. Does nothing to any other repository. */
gboolean repo_fetch(Repo *repo, GError **error);
