/* A git repository, read and never changed: its revisions, commits and files.
 *
 * Every function of repo/ may be called from several threads at once on one Repo. Paths inside a
 * commit start at its root. The history is the one that git shows: shallow ends, grafts and replace
 * refs count. What a partial clone lacks is fetched when it is needed, as git would. */
#pragma once

#include "model/commit.h"

typedef struct Repo Repo;

/* Opens a folder anywhere inside a repository, a bare repository, or a URL. A URL is mirrored in
 * the cache the first time; after that only repo_fetch (repo/refs.h) brings it up to date. */
Repo *repo_open(const char *location, GError **error);
void repo_close(Repo *repo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repo, repo_close)

/* From now on, a checkout fetches only from addresses in the repository's own settings, and not
 * from those that a commit gives in .gitmodules or .lfsconfig. Call it before sharing the Repo. */
void repo_distrust_commits(Repo *repo);

/* The one string that reopens it and names it: the working tree, the bare folder, or the URL, which
 * then has no password in it. */
const char *repo_location(const Repo *repo);
/* Absolute, with no final slash; NULL where it is bare or a URL. */
const char *repo_work_tree(const Repo *repo);
/* The folders that git reads from inside a checkout, for a sandbox to show read-only. All exist. */
GStrv repo_object_folders(Repo *repo);
/* Whether git ignores `path`, which is relative to the working tree. */
gboolean repo_is_ignored(Repo *repo, const char *path);

/* The commit that `revision` names, in git's syntax. PB_ERROR_NOT_FOUND where there is none. */
gboolean repo_resolve(Repo *repo, const char *revision, CommitId *out, GError **error);
/* A commit counts as its own ancestor. */
gboolean repo_is_ancestor(Repo *repo, const CommitId *older, const CommitId *newer);
/* FALSE where the two share no history. */
gboolean repo_merge_base(Repo *repo, const CommitId *a, const CommitId *b, CommitId *out);
/* For the end of a message on missing history: in a shallow clone, a space and a sentence with the
 * command that deepens it; otherwise "". */
const char *repo_shallow_advice(const Repo *repo);

typedef struct {
    CommitId id;
    CommitId tree;
    char *subject; /* valid UTF-8, like `author` */
    char *author;
    gint64 time;       /* of committing, in seconds since 1970 */
    CommitId *parents; /* first parent first */
    int parent_count;
} CommitInfo;

CommitInfo *repo_commit(Repo *repo, const CommitId *id, GError **error);
void commit_info_free(CommitInfo *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommitInfo, commit_info_free)

/* The file as it is stored, followed by an uncounted NUL. Links within the commit are followed.
 * PB_ERROR_NOT_FOUND where there is no such file. */
GBytes *repo_read_file(Repo *repo, const CommitId *commit, const char *path, GError **error);
/* The id of the file or folder at `path`, or the commit of the submodule that holds it. Where it is
 * absent, gives FALSE and leaves `out` alone. */
gboolean repo_entry_id(Repo *repo, const CommitId *commit, const char *path, CommitId *out);
/* A hash of the commit's path names, modes, link targets and submodule commits, but not of what its
 * files hold. NULL where the commit cannot be read. */
char *repo_layout_hash(Repo *repo, const CommitId *commit);

/* Gives the working tree, with its untracked files that are not ignored, as a commit on HEAD. A
 * clean tree gives HEAD, and the same content gives the same id. The new objects go to our own
 * state folder, where every Repo and checkout of this repository sees them. */
gboolean repo_snapshot_work_tree(Repo *repo, CommitId *out, GError **error);
