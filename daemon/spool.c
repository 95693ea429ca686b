/* How git hooks reach the daemon. */
#include "daemon/spool.h"

#include "model/error.h"
#include "repo/refs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

char *spool_path(const Repo *repo)
{
    return g_build_filename(repo_common_folder(repo), SPOOL_FOLDER, NULL);
}

gboolean spool_create(const Repo *repo, GError **error)
{
    g_autofree char *path = spool_path(repo);
    g_autofree char *objects = g_build_filename(repo_common_folder(repo), "objects", NULL);
    struct stat model;
    if (stat(objects, &model) != 0)
        return fail_errno(error, "read", objects);
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return fail_errno(error, "create", path);
    int folder = open(path, OPEN_FOLDER);
    if (folder < 0)
        return fail_errno(error, "open", path);
    /* Only root can give it away, and a folder that another user made is right already. */
    if (fchown(folder, geteuid() == 0 ? model.st_uid : (uid_t)-1, model.st_gid) == 0)
        fchmod(folder, (model.st_mode & ACCESSPERMS) | S_IRWXG | S_ISGID);
    close(folder);
    return TRUE;
}

void spool_clear(const char *path)
{
    int folder = open(path, OPEN_FOLDER);
    if (folder < 0)
        return;
    if (unlinkat(folder, SPOOL_REQUEST, 0) != 0)
        unlinkat(folder, SPOOL_REQUEST, AT_REMOVEDIR);
    close(folder);
}

void spool_remove(const Repo *repo)
{
    g_autofree char *path = spool_path(repo);
    spool_clear(path);
    rmdir(path);
}
