/* How git hooks reach the daemon: through a folder in the repository that all its pushers can
 * write.
 *
 * A request is an empty file, and means only "look at the branches". The daemon never opens it, so
 * whoever can write the folder can cause nothing but a look. */
#pragma once

#include "repo/repo.h"

#define SPOOL_FOLDER "perfbisect-spool"
#define SPOOL_REQUEST "request"

char *spool_path(const Repo *repo);
/* Makes the folder, for those who may write the repository's objects. */
gboolean spool_create(const Repo *repo, GError **error);
/* Removes the request, so that the next hook makes a new one. Look at the branches after this. */
void spool_clear(const char *path);
void spool_remove(const Repo *repo);
