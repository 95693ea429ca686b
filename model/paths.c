/* Where perfbisect keeps its files. */
#include "model/paths.h"

#include "model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/file.h>

static char *under_home(const char *in_home, const char *xdg_folder, const char *name)
{
    const char *home = g_getenv("PERFBISECT_HOME");
    g_autofree char *path = home && *home ? g_build_filename(home, in_home, name, NULL)
                                          : g_build_filename(xdg_folder, "perfbisect", name, NULL);
    return g_canonicalize_filename(path, NULL);
}

char *paths_state(const char *name)
{
    return under_home("", g_get_user_state_dir(), name);
}

char *paths_cache(const char *name)
{
    return under_home("cache", g_get_user_cache_dir(), name);
}

char *paths_helper(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "/");
    /* The build folder, an installation that was staged or moved, and the configured one. */
    const char *places[] = {".", "../libexec/perfbisect", PKGLIBEXECDIR};
    char *path = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *place = g_canonicalize_filename(places[i], folder);
        g_free(path);
        path = g_build_filename(place, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            break;
    }
    return path;
}

gboolean paths_make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0700) == 0 || fail_errno(error, "create", path);
}

void paths_remove(const char *path)
{
    GStatBuf status;
    if (g_lstat(path, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode)) {
        g_chmod(path, 0700);
        g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            g_autofree char *child = g_build_filename(path, name, NULL);
            paths_remove(child);
        }
    }
    g_remove(path);
}

int paths_lock(const char *path, int operation, GError **error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        fail_errno(error, "open", path);
        return -1;
    }
    if (TEMP_FAILURE_RETRY(flock(fd, operation)) == 0)
        return fd;
    if (errno == EWOULDBLOCK)
        g_set_error(error, PB_ERROR, PB_ERROR_BUSY, "Another process holds %s.", path);
    else
        fail_errno(error, "lock", path);
    close(fd);
    return -1;
}

gboolean paths_write(const char *path, const char *text, gssize length, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (g_file_set_contents_full(path, text, length, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &cause))
        return TRUE;
    return fail(error, PB_ERROR_FAILED, "%s.%s", cause->message,
                cause->code == G_FILE_ERROR_NOSPC
                    ? " The disk is full: free some space, then try again."
                    : "");
}

gboolean paths_is_inside(const char *path, const char *folder)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *top = realpath(folder, NULL);
    return real && top && g_str_has_prefix(real, top) && strchr("/", real[strlen(top)]);
}
