/* Shallow ends, grafts and replace refs, which libgit2 1.5 does not know.
 *
 * Each gives a commit other parents than it has stored. An object store that is asked first serves
 * those commits rewritten, so every walk and revision expression agrees with git. */
#include "repo/internal.h"

#include <git2/sys/odb_backend.h>

/* Above libgit2's loose and packed stores. */
#define GRAFTS_PRIORITY 100
#define REPLACE_PREFIX "refs/replace/"

typedef struct {
    git_odb_backend backend;
    GHashTable *commits; /* from id to GBytes */
} Grafts;

static int grafts_read(void **data, size_t *size, git_object_t *type, git_odb_backend *backend,
                       const git_oid *oid)
{
    GBytes *commit = g_hash_table_lookup(((Grafts *)backend)->commits, git_oid_tostr_s(oid));
    if (!commit)
        return GIT_ENOTFOUND;
    const char *text = g_bytes_get_data(commit, size);
    char *copy = git_odb_backend_data_alloc(backend, *size + 1);
    if (!copy)
        return GIT_ERROR;
    memcpy(copy, text, *size);
    copy[*size] = '\0';
    *data = copy;
    *type = GIT_OBJECT_COMMIT;
    return 0;
}

static void grafts_free(git_odb_backend *backend)
{
    g_hash_table_unref(((Grafts *)backend)->commits);
    g_free(backend);
}

typedef struct {
    git_repository *git;
    git_odb *odb;
    GHashTable *commits;
} Loader;

/* NULL where it is absent, or no commit. */
static GBytes *stored_commit(const Loader *loader, const git_oid *oid)
{
    g_autoptr(git_odb_object) object = NULL;
    if (git_odb_read(&object, loader->odb, oid) != 0 ||
        git_odb_object_type(object) != GIT_OBJECT_COMMIT)
        return NULL;
    return g_bytes_new(git_odb_object_data(object), git_odb_object_size(object));
}

static int load_replacement(const char *ref, void *data)
{
    const Loader *loader = data;
    git_oid original, replacement;
    /* Rewriting a history can leave such refs for commits that are gone. */
    if (git_oid_fromstr(&original, ref + strlen(REPLACE_PREFIX)) != 0 ||
        !git_odb_exists(loader->odb, &original))
        return 0;
    GBytes *commit = git_reference_name_to_id(&replacement, loader->git, ref) == 0
                         ? stored_commit(loader, &replacement)
                         : NULL;
    if (!commit)
        return GIT_EUSER;
    g_hash_table_insert(loader->commits, g_strdup(git_oid_tostr_s(&original)), commit);
    return 0;
}

/* A commit opens with a line for its tree, then one for each parent. */
static GBytes *with_parents(GBytes *commit, char **parents)
{
    const gsize tree_line = strlen("tree \n") + GIT_OID_HEXSZ;
    const gsize parent_line = strlen("parent \n") + GIT_OID_HEXSZ;
    gsize size;
    const char *text = g_bytes_get_data(commit, &size);
    gsize rest = MIN(tree_line, size);
    GString *rewritten = g_string_new_len(text, rest);
    while (rest + parent_line <= size && strncmp(text + rest, "parent ", strlen("parent ")) == 0)
        rest += parent_line;
    for (; *parents; parents++)
        g_string_append_printf(rewritten, "parent %s\n", *parents);
    g_string_append_len(rewritten, text + rest, size - rest);
    return g_string_free_to_bytes(rewritten);
}

/* Each line of the file holds a commit, then its parents. Returns whether there was such a file. */
static gboolean load_grafts(const Loader *loader, const Repo *repo, const char *name)
{
    g_autofree char *file = g_build_filename(repo->common_folder, name, NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(file, &text, NULL, NULL))
        return FALSE;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) ids = g_strsplit_set(g_strstrip(*line), " \t", -1);
        git_oid oid;
        if (!ids[0] || git_oid_fromstr(&oid, ids[0]) != 0)
            continue;
        GBytes *replaced = g_hash_table_lookup(loader->commits, git_oid_tostr_s(&oid));
        g_autoptr(GBytes) commit = replaced ? g_bytes_ref(replaced) : stored_commit(loader, &oid);
        if (commit)
            g_hash_table_insert(loader->commits, g_strdup(git_oid_tostr_s(&oid)),
                                with_parents(commit, ids + 1));
    }
    return TRUE;
}

static gboolean uses_replace_refs(Repo *repo)
{
    int wanted = 1;
    g_autofree char *setting = repo_setting(repo, "core.useReplaceRefs");
    if (setting)
        git_config_parse_bool(&wanted, setting);
    return wanted && !g_getenv("GIT_NO_REPLACE_OBJECTS");
}

gboolean grafts_install(Repo *repo, GError **error)
{
    g_autoptr(git_odb) odb = NULL;
    if (git_repository_odb(&odb, repo->git) != 0)
        return fail_git(error, PB_ERROR_FAILED, "read the objects of %s", repo->location);
    g_autoptr(GHashTable) commits =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    Loader loader = {repo->git, odb, commits};

    if (uses_replace_refs(repo) &&
        git_reference_foreach_glob(repo->git, REPLACE_PREFIX "*", load_replacement, &loader) ==
            GIT_EUSER)
        return fail(error, PB_ERROR_INVALID,
                    "%s has a replace ref for something other than a commit. Remove it (see git "
                    "replace --list), or set GIT_NO_REPLACE_OBJECTS=1 to use the stored history.",
                    repo->location);
    load_grafts(&loader, repo, "info/grafts");
    if (load_grafts(&loader, repo, "shallow"))
        repo->shallow_advice =
            g_strdup(" This is a shallow clone: git fetch --unshallow gets the rest of it.");
    if (g_hash_table_size(commits) == 0)
        return TRUE;

    Grafts *grafts = g_new0(Grafts, 1);
    git_odb_init_backend(&grafts->backend, GIT_ODB_BACKEND_VERSION);
    grafts->backend.read = grafts_read;
    grafts->backend.free = grafts_free;
    grafts->commits = g_steal_pointer(&commits);
    /* The commit-graph file holds the stored parents. */
    if (git_odb_add_backend(odb, &grafts->backend, GRAFTS_PRIORITY) != 0 ||
        git_odb_set_commit_graph(odb, NULL) != 0)
        return fail_git(error, PB_ERROR_FAILED, "read the history of %s", repo->location);
    return TRUE;
}
