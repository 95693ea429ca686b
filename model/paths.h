/* Where perfbisect keeps its files. Returned paths are absolute, and the caller's. */
#pragma once

#include <glib.h>

/* `name` in the folder of what must last: $PERFBISECT_HOME, or the XDG state folder. */
char *paths_state(const char *name);
/* `name` in the folder of what can be made again: $PERFBISECT_HOME/cache, or the XDG cache. */
char *paths_cache(const char *name);
/* The helper program `name`, in the libexec folder or beside a perfbisect that is not installed. */
char *paths_helper(const char *name);

/* Makes a private folder, with its parents. */
gboolean paths_make_folder(const char *path, GError **error);
/* Replaces a private file, all or nothing. `length` may be -1 for a string. */
gboolean paths_write(const char *path, const char *text, gssize length, GError **error);
/* Removes a file or a whole folder, read-only parts too, following no links. */
void paths_remove(const char *path);
/* Opens `path`, creating it, and takes flock(2) `operation` on it. Returns the descriptor, which
 * holds the lock until closed, or -1: PB_ERROR_BUSY where LOCK_NB found it held. */
int paths_lock(const char *path, int operation, GError **error);
/* Whether `path` exists and, with its links followed, is `folder` or lies inside it. */
gboolean paths_is_inside(const char *path, const char *folder);
