/* What the files of repo/ share. Nothing outside the folder includes this. */
#pragma once

#include "model/error.h"
#include "repo/repo.h"

#include <git2.h>
#include <sys/stat.h>

struct Repo {
    GRecMutex lock; /* guards `git`; all else is fixed once it is open */
    git_repository *git;
    char *location;
    char *work_tree;
    char *git_folder;
    char *common_folder;
    char *own_objects; /* the commits that we made, such as snapshots; it may not exist yet */
    char *submodules;  /* our mirrors of its submodules; likewise */
    char *origin;      /* where it was cloned from, or NULL */
    char *shallow_advice;
    gboolean mirror;
    gboolean partial;
    gboolean distrusted; /* see repo_distrust_commits */
};

/* Holds the repository's lock to the end of the block. */
#define REPO_LOCKED(repo)                                                                          \
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&(repo)->lock)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb, git_odb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb_object, git_odb_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_patch, git_patch_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_revwalk, git_revwalk_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_buf, git_buf_dispose)

/* All zeros where `id` is no id, so that looking it up finds nothing. */
static inline git_oid oid_of(const CommitId *id)
{
    git_oid oid = {{0}};
    return git_oid_fromstr(&oid, id->hex) == 0 ? oid : (git_oid){{0}};
}

static inline CommitId id_of(const git_oid *oid)
{
    return commit_id_from(git_oid_tostr_s(oid));
}

/* open.c */

/* Comes before any other use of libgit2; later calls do nothing. */
void libgit2_start(void);
/* Opens exactly `folder`, and looks in none of its parents. */
Repo *repo_open_exactly(const char *folder, GError **error);
/* The value of a git setting, or NULL. */
char *config_value(git_config *config, const char *key);
char *repo_setting(Repo *repo, const char *key);
/* Adds the folders that hold the objects of `repo` itself, without those of its submodules. */
void repo_add_object_folders(Repo *repo, GPtrArray *folders);
/* A short, stable file name for `text`. */
char *hashed_name(const char *text);

/* command.c */

/* Sets "Cannot ACTION: REASON" from libgit2's last error, and returns FALSE. The code is `code`,
 * unless the machine was at fault. */
gboolean fail_git(GError **error, PbError code, const char *action, ...) G_GNUC_PRINTF(3, 4);

typedef struct {
    const char *folder;
    const char *const *env; /* further NAME=value */
    GBytes *input;
    const char *output_file; /* an existing file to write standard output to */
    PbError code;            /* for a non-zero exit, unless the disk is full */
} Command;

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Runs a program, for what libgit2 cannot do, and returns its output without the final newline.
 * The message of `error` is what it complained of. */
char *command_run(const Command *command, const char *const *argv, GError **error);
gboolean command_succeeds(const Command *command, const char *const *argv, GError **error);
/* The setting that makes git read the objects in `folder` too. */
char *command_alternates(const char *folder);

/* grafts.c */

/* Makes libgit2 see shallow ends, grafts and replaced commits as git does. */
gboolean grafts_install(Repo *repo, GError **error);

/* objects.c: callers of the first three hold the lock. */

git_object *repo_object(Repo *repo, const git_oid *oid, git_object_t type, GError **error);
git_commit *repo_find_commit(Repo *repo, const CommitId *id, GError **error);
git_tree *repo_tree(Repo *repo, const CommitId *commit, GError **error);
/* In a partial clone, fetches in one go the files that differ between two trees. NULL stands for
 * the empty tree. */
gboolean repo_fetch_files(Repo *repo, const git_oid *older, const git_oid *newer, GError **error);

/* mirror.c */

gboolean is_url(const char *location);
/* Makes a bare repository in which nothing is ever pruned, unless it is there. */
gboolean mirror_create(const char *folder, GError **error);
/* Takes the lock that its writers hold. Returns the descriptor to close, or -1. */
int mirror_lock(const char *folder, GError **error);
/* Returns the folder of the mirror called `name`, cloning `url` the first time. Where the two
 * differ, `url` holds a login, which the mirror keeps for later fetches. */
char *mirror_of(const char *name, const char *url, GError **error);
/* `url` without a user name and password. */
char *url_without_login(const char *url);

/* diff.c */

/* The caller holds the lock. With `with_content`, renames are found and files may be read. */
git_diff *repo_compare(Repo *repo, const CommitId *older, const CommitId *newer,
                       gboolean with_content, GError **error);

/* writer.c */

/* A handle for one thread, which reads all the objects of `repo` but writes only our own. */
git_repository *repo_open_writer(Repo *repo, GError **error);
/* Stores `commit`, whose `id` does not count. */
gboolean writer_add_commit(git_repository *writer, const CommitInfo *commit, CommitId *out,
                           GError **error);

/* submodules.c */

/* Opens a repository that has all the `count` commits `wanted` of the submodule at `path` of
 * `commit`: the user's own copy, or else a mirror. NULL without an error means that git would leave
 * the folder empty too. */
Repo *submodule_open(Repo *repo, const CommitId *commit, const char *path, const CommitId *wanted,
                     int count, GError **error);

/* filters.c */

/* Gives `entry` of a checkout, which has the attribute filter=`name`, its real content. */
gboolean filter_smudge(Repo *repo, const char *name, const git_index_entry *entry,
                       const char *folder, GError **error);
/* Likewise for one that has the attribute working-tree-encoding. */
gboolean filter_encode(const git_index_entry *entry, const char *folder, GError **error);
