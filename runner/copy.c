/* Copies files and folders into snapshots and checkouts. */
#include "runner/copy.h"

#include "model/error.h"
#include "model/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <gio/gio.h>
#include <glib/gstdio.h>

static void close_walk(FTS *walk)
{
    fts_close(walk);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, close_walk)

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static FTS *walk_from(const char *path)
{
    return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                    by_name);
}

static gboolean is_copied(const FTSENT *entry)
{
    return entry->fts_info == FTS_F || entry->fts_info == FTS_SL;
}

/* Makes the folders above `path` real ones, and clears `path` itself. Returns the whole of it. */
static char *make_way(const char *root, const char *path, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    g_autofree char *at = g_strdup(root);
    for (char **part = parts; *part; part++) {
        if (!paths_make_folder(at, error))
            return NULL;
        g_autofree char *parent = at;
        at = g_build_filename(parent, *part, NULL);
        GStatBuf status;
        if (!part[1] || g_lstat(at, &status) != 0 || !S_ISDIR(status.st_mode))
            paths_remove(at);
    }
    return g_steal_pointer(&at);
}

static gboolean copy_entry(const FTSENT *entry, const char *target, GError **error)
{
    if (entry->fts_info == FTS_D)
        return paths_make_folder(target, error);
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR) {
        errno = entry->fts_errno;
        return fail_errno(error, "read", entry->fts_path);
    }
    if (!is_copied(entry))
        return TRUE;
    g_autoptr(GFile) source = g_file_new_for_path(entry->fts_path);
    g_autoptr(GFile) copy = g_file_new_for_path(target);
    g_autoptr(GError) cause = NULL;
    GFileCopyFlags flags = entry->fts_info == FTS_SL ? G_FILE_COPY_NOFOLLOW_SYMLINKS : 0;
    if (!g_file_copy(source, copy, flags, NULL, NULL, NULL, &cause))
        return fail(error, PB_ERROR_FAILED,
                    "Cannot copy %s: %s. Check the free space and the "
                    "permissions, then try again.",
                    entry->fts_path, cause->message);
    utimensat(AT_FDCWD, target, (struct timespec[]){{1, 0}, {1, 0}}, AT_SYMLINK_NOFOLLOW);
    return TRUE;
}

/* Visits what is to be copied: to `target`, or with none, only to check its size. */
static gboolean copy_tree(const char *from, const char *target, CopyFilter *skip, void *data,
                          GError **error)
{
    gint64 bytes = 0;
    g_autoptr(FTS) walk = walk_from(from);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_info != FTS_DP &&
            (g_str_equal(entry->fts_name, ".git") || (skip && skip(entry->fts_path, data)))) {
            fts_set(walk, entry, FTS_SKIP);
            continue;
        }
        bytes += entry->fts_info == FTS_F ? entry->fts_statp->st_size : 0;
        if (bytes > COPY_MAX_BYTES)
            return fail(error, PB_ERROR_LIMIT,
                        "%s is over the limit of 2 GiB for a workload. Name it by an absolute "
                        "path, and it is used where it is.",
                        from);
        g_autofree char *path = g_strconcat(target, entry->fts_path + strlen(from), NULL);
        if (path && !copy_entry(entry, path, error))
            return FALSE;
    }
    return walk || fail_errno(error, "read", from);
}

gboolean copy_into(const char *from, const char *root, const char *path, CopyFilter *skip,
                   void *data, GError **error)
{
    if (!copy_tree(from, NULL, skip, data, error))
        return FALSE;
    g_autofree char *target = make_way(root, path, error);
    return target && copy_tree(from, target, skip, data, error);
}

GStrv copy_list(const char *folder)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(FTS) walk = walk_from(folder);
    for (FTSENT *entry; walk && (entry = fts_read(walk));)
        if (is_copied(entry) && entry->fts_level > 0)
            g_strv_builder_add(paths, entry->fts_path + strlen(folder) + 1);
    return g_strv_builder_end(paths);
}
