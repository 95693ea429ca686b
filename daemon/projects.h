/* Keeps the database's picture of a repository's branches up to date. */
#pragma once

#include "repo/repo.h"
#include "store/store.h"

/* Reads which branches are tracked, their tips and their configs, and queues the measuring of
 * whatever has changed. Returns the project's id; 0 on failure. */
gint64 projects_update(Store *store, Repo *repo, GError **error);
/* Likewise, and has the daemon watch the repository from now on. */
gint64 projects_watch(Store *store, Repo *repo, GError **error);
/* Likewise for one that daemon.yml names, for as long as it does. A URL is cloned. */
gboolean projects_watch_listed(Store *store, const char *location, GError **error);

/* Opens the repository that a project or a job names, and no other. */
Repo *projects_open(const char *location, GError **error);
