/* Reads revisions, commits and files. */
#include "repo/internal.h"

#define EMPTY_TREE "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
/* Ends a circle of links. */
#define MAX_LINKS 8

/* Runs a git command that makes a partial clone fetch what the command reads. */
static gboolean fetch_by_reading(Repo *repo, const char *const *argv, GError **error)
{
    g_autofree char *alternates = command_alternates(repo->own_objects);
    Command command = {.folder = repo->git_folder};
    const char *const *env = ARGS(alternates);
    if (g_file_test(repo->own_objects, G_FILE_TEST_IS_DIR))
        command.env = env;
    if (command_succeeds(&command, argv, error))
        return TRUE;
    g_prefix_error(error, "%s is a partial clone, and cannot fetch what it lacks from its remote: ",
                   repo->location);
    return FALSE;
}

gboolean repo_fetch_files(Repo *repo, const git_oid *older, const git_oid *newer, GError **error)
{
    CommitId from = older ? id_of(older) : commit_id_from(EMPTY_TREE);
    CommitId to = id_of(newer);
    return !repo->partial ||
           fetch_by_reading(repo, ARGS("git", "diff-tree", "-r", "--shortstat", from.hex, to.hex),
                            error);
}

git_object *repo_object(Repo *repo, const git_oid *oid, git_object_t type, GError **error)
{
    git_object *object = NULL;
    CommitId id = id_of(oid);
    int status = git_object_lookup(&object, repo->git, oid, type);
    if (status == GIT_ENOTFOUND && repo->partial && type != GIT_OBJECT_COMMIT) {
        if (!fetch_by_reading(repo, ARGS("git", "cat-file", "-t", id.hex), error))
            return NULL;
        status = git_object_lookup(&object, repo->git, oid, type);
    }
    if (status == GIT_ENOTFOUND)
        g_set_error(error, PB_ERROR, PB_ERROR_NOT_FOUND, "%s has no %s %.12s.%s", repo->location,
                    git_object_type2string(type), id.hex, repo_shallow_advice(repo));
    else if (status != 0)
        fail_git(error, PB_ERROR_FAILED, "read %.12s in %s", id.hex, repo->location);
    return object;
}

git_commit *repo_find_commit(Repo *repo, const CommitId *id, GError **error)
{
    git_oid oid = oid_of(id);
    return (git_commit *)repo_object(repo, &oid, GIT_OBJECT_COMMIT, error);
}

git_tree *repo_tree(Repo *repo, const CommitId *commit, GError **error)
{
    g_autoptr(git_commit) found = repo_find_commit(repo, commit, error);
    return found ? (git_tree *)repo_object(repo, git_commit_tree_id(found), GIT_OBJECT_TREE, error)
                 : NULL;
}

/* Spells out the start of a revision where libgit2 would not read it as git does: "@", and a short
 * id, which it looks up behind the back of the grafts. */
static char *spelled_out(Repo *repo, const char *revision)
{
    size_t length = strcspn(revision, "~^");
    g_autofree char *base = g_strndup(revision, length);
    if (g_str_equal(base, "@"))
        return g_strconcat("HEAD", revision + length, NULL);

    g_autoptr(git_reference) ref = NULL;
    g_autoptr(git_odb) odb = NULL;
    git_oid prefix, full;
    if (git_oid_fromstrp(&prefix, base) == 0 && git_reference_dwim(&ref, repo->git, base) != 0 &&
        git_repository_odb(&odb, repo->git) == 0 &&
        git_odb_exists_prefix(&full, odb, &prefix, length) == 0)
        return g_strconcat(git_oid_tostr_s(&full), revision + length, NULL);
    return g_strdup(revision);
}

gboolean repo_resolve(Repo *repo, const char *revision, CommitId *out, GError **error)
{
    REPO_LOCKED(repo);
    g_autofree char *full = spelled_out(repo, revision);
    g_autoptr(git_object) object = NULL;
    g_autoptr(git_object) commit = NULL;
    int status = git_revparse_single(&object, repo->git, full);
    if (status == GIT_EAMBIGUOUS && strlen(revision) >= GIT_OID_MINPREFIXLEN)
        return fail(error, PB_ERROR_INVALID, "\"%s\" names several objects. Give more of the id.",
                    revision);
    if (status == GIT_ERROR)
        return fail_git(error, PB_ERROR_INVALID, "resolve \"%s\" in %s", revision, repo->location);
    if (status != 0)
        return fail(error, PB_ERROR_NOT_FOUND, "There is no revision \"%s\" in %s.%s", revision,
                    repo->location,
                    repo->shallow_advice ? repo->shallow_advice
                                         : " Check its spelling, or fetch it first.");
    if (git_object_peel(&commit, object, GIT_OBJECT_COMMIT) != 0)
        return fail(error, PB_ERROR_INVALID, "\"%s\" is a %s. Name a commit, a branch or a tag.",
                    revision, git_object_type2string(git_object_type(object)));
    *out = id_of(git_object_id(commit));
    return TRUE;
}

gboolean repo_merge_base(Repo *repo, const CommitId *a, const CommitId *b, CommitId *out)
{
    REPO_LOCKED(repo);
    git_oid one = oid_of(a), other = oid_of(b), base;
    if (git_merge_base(&base, repo->git, &one, &other) != 0)
        return FALSE;
    *out = id_of(&base);
    return TRUE;
}

gboolean repo_is_ancestor(Repo *repo, const CommitId *older, const CommitId *newer)
{
    REPO_LOCKED(repo);
    git_oid ancestor = oid_of(older), descendant = oid_of(newer);
    return commit_id_equal(older, newer) ||
           git_graph_descendant_of(repo->git, &descendant, &ancestor) == 1;
}

static char *as_utf8(const git_commit *commit, const char *text)
{
    const char *encoding = git_commit_message_encoding(commit);
    char *converted = encoding ? g_convert(text, -1, "UTF-8", encoding, NULL, NULL, NULL) : NULL;
    return converted ? converted : g_utf8_make_valid(text, -1);
}

CommitInfo *repo_commit(Repo *repo, const CommitId *id, GError **error)
{
    REPO_LOCKED(repo);
    g_autoptr(git_commit) commit = repo_find_commit(repo, id, error);
    if (!commit)
        return NULL;
    const char *subject = git_commit_summary(commit);
    CommitInfo *info = g_new0(CommitInfo, 1);
    info->id = *id;
    info->tree = id_of(git_commit_tree_id(commit));
    info->subject = as_utf8(commit, subject ? subject : "");
    info->author = as_utf8(commit, git_commit_author(commit)->name);
    info->time = git_commit_time(commit);
    info->parent_count = git_commit_parentcount(commit);
    info->parents = g_new(CommitId, info->parent_count);
    for (int i = 0; i < info->parent_count; i++)
        info->parents[i] = id_of(git_commit_parent_id(commit, i));
    return info;
}

void commit_info_free(CommitInfo *info)
{
    if (!info)
        return;
    g_free(info->subject);
    g_free(info->author);
    g_free(info->parents);
    g_free(info);
}

/* `path` as trees spell it, without "." and "..". Empty for the root. */
static char *tree_path(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, "/");
    return g_strdup(g_path_skip_root(absolute));
}

static git_tree_entry *find_entry(const git_tree *tree, const char *path)
{
    git_tree_entry *entry = NULL;
    return git_tree_entry_bypath(&entry, tree, path) == 0 ? entry : NULL;
}

GBytes *repo_read_file(Repo *repo, const CommitId *commit, const char *path, GError **error)
{
    REPO_LOCKED(repo);
    g_autoptr(git_tree) tree = repo_tree(repo, commit, error);
    if (!tree)
        return NULL;
    g_autofree char *place = tree_path(path);
    for (int links = 0; links < MAX_LINKS; links++) {
        g_autoptr(git_tree_entry) entry = find_entry(tree, place);
        if (!entry || git_tree_entry_type(entry) != GIT_OBJECT_BLOB)
            break;
        g_autoptr(git_blob) blob =
            (git_blob *)repo_object(repo, git_tree_entry_id(entry), GIT_OBJECT_BLOB, error);
        if (!blob)
            return NULL;
        GString *content = g_string_new_len(git_blob_rawcontent(blob), git_blob_rawsize(blob));
        if (git_tree_entry_filemode(entry) != GIT_FILEMODE_LINK)
            return g_string_free_to_bytes(content);
        g_autofree char *target = g_build_filename(place, "..", content->str, NULL);
        g_string_free(content, TRUE);
        g_free(place);
        place = tree_path(target);
    }
    g_set_error(error, PB_ERROR, PB_ERROR_NOT_FOUND, "Commit %.12s has no file %s.", commit->hex,
                path);
    return NULL;
}

gboolean repo_entry_id(Repo *repo, const CommitId *commit, const char *path, CommitId *out)
{
    REPO_LOCKED(repo);
    g_autoptr(git_tree) tree = repo_tree(repo, commit, NULL);
    if (!tree)
        return FALSE;
    g_autofree char *place = tree_path(path);
    if (!*place) {
        *out = id_of(git_tree_id(tree));
        return TRUE;
    }
    for (gboolean whole = TRUE;; whole = FALSE) {
        g_autoptr(git_tree_entry) entry = find_entry(tree, place);
        if (entry) {
            gboolean found = whole || git_tree_entry_type(entry) == GIT_OBJECT_COMMIT;
            if (found)
                *out = id_of(git_tree_entry_id(entry));
            return found;
        }
        char *slash = strrchr(place, '/');
        if (!slash)
            return FALSE;
        *slash = '\0';
    }
}

static int hash_entry(const char *folder, const git_tree_entry *entry, void *checksum)
{
    git_filemode_t mode = git_tree_entry_filemode(entry);
    const char *name = git_tree_entry_name(entry);
    g_checksum_update(checksum, (const guchar *)folder, -1);
    g_checksum_update(checksum, (const guchar *)name, strlen(name) + 1);
    g_checksum_update(checksum, (const guchar *)&mode, sizeof mode);
    if (mode == GIT_FILEMODE_LINK || mode == GIT_FILEMODE_COMMIT)
        g_checksum_update(checksum, git_tree_entry_id(entry)->id, GIT_OID_RAWSZ);
    return 0;
}

char *repo_layout_hash(Repo *repo, const CommitId *commit)
{
    REPO_LOCKED(repo);
    g_autoptr(git_tree) tree = repo_tree(repo, commit, NULL);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    if (!tree || git_tree_walk(tree, GIT_TREEWALK_PRE, hash_entry, checksum) != 0)
        return NULL;
    return g_strdup(g_checksum_get_string(checksum));
}
