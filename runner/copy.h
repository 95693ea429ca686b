/* Copies files and folders into snapshots and checkouts. */
#pragma once

#include <glib.h>

/* Larger workloads are refused. Data of that size belongs outside, named by an absolute path. */
#define COPY_MAX_BYTES (G_GINT64_CONSTANT(2) << 30)

/* Whether to leave out a file or folder, given by its whole path. */
typedef gboolean CopyFilter(const char *path, void *data);

/* Copies the file or folder `from` to `path` under `root`, in place of what is there. Nothing is
 * written outside `root`, whatever links it holds. The copies date from 1970, so that make takes
 * none of them for a finished product. `skip` may be NULL. */
gboolean copy_into(const char *from, const char *root, const char *path, CopyFilter *skip,
                   void *data, GError **error);

/* The files and links under `folder`, relative to it and sorted. None where it is absent. */
GStrv copy_list(const char *folder);
