/* Stores the commits that we make, among our own objects and never among the user's. */
#include "model/paths.h"
#include "repo/internal.h"

git_repository *repo_open_writer(Repo *repo, GError **error)
{
    if (!paths_make_folder(repo->own_objects, error))
        return NULL;
    g_autofree char *users = g_build_filename(repo->common_folder, "objects", NULL);
    g_autoptr(git_odb) odb = NULL;
    git_repository *writer = NULL;
    if (git_odb_open(&odb, repo->own_objects) != 0 || git_odb_add_disk_alternate(odb, users) != 0 ||
        git_repository_wrap_odb(&writer, odb) != 0)
        fail_git(error, PB_ERROR_FAILED, "open %s", repo->own_objects);
    return writer;
}

gboolean writer_add_commit(git_repository *writer, const CommitInfo *commit, CommitId *out,
                           GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "tree %s\n", commit->tree.hex);
    for (int i = 0; i < commit->parent_count; i++)
        g_string_append_printf(text, "parent %s\n", commit->parents[i].hex);
    g_autofree char *signature =
        g_strdup_printf("%s <> %" G_GINT64_FORMAT " +0000", commit->author, commit->time);
    g_string_append_printf(text, "author %s\ncommitter %s\n\n%s\n", signature, signature,
                           commit->subject);

    g_autoptr(git_odb) odb = NULL;
    git_oid oid;
    if (git_repository_odb(&odb, writer) != 0 ||
        git_odb_write(&oid, odb, text->str, text->len, GIT_OBJECT_COMMIT) != 0)
        return fail_git(error, PB_ERROR_FAILED, "store a commit");
    *out = id_of(&oid);
    return TRUE;
}
