/* Keeps the database's picture of a repository's branches up to date. */
#include "daemon/projects.h"

#include "model/error.h"
#include "model/paths.h"
#include "repo/history.h"
#include "repo/refs.h"
#include "store/branches.h"
#include "store/imports.h"
#include "store/jobs.h"
#include "store/queue.h"
#include "store/regressions.h"
#include "store/requests.h"
#include "store/series.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

/* Whoever can push chooses the branches, and each costs rows and jobs. */
#define MAX_BRANCHES 50
/* Of first parents that one look adds to a line. */
#define MAX_LINE 50000
/* Most pushes are shorter than this, and longer ones are walked again. */
#define FIRST_WALK 64

typedef struct {
    Store *store;
    Repo *repo;
    gint64 project;
    const Branch *main; /* the default branch; NULL where there is none */
} Survey;

/* The working tree's file serves until one is committed, but only in the daemon's user's own tree:
 * jobs copy files from there, outside the sandbox. */
static GBytes *read_uncommitted(Repo *repo)
{
    GStatBuf status;
    const char *tree = repo_work_tree(repo);
    if (!tree || g_stat(tree, &status) != 0 || status.st_uid != geteuid())
        return NULL;
    g_autofree char *path = g_build_filename(tree, CONFIG_FILE, NULL);
    if (g_lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return g_file_load_bytes(file, NULL, NULL, NULL);
}

static Config *read_config(Repo *repo, const Branch *branch, CommitId *workload, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = repo_read_file(repo, &branch->tip, CONFIG_FILE, &cause);
    *workload = commit_id_from(bytes ? branch->tip.hex : NULL);
    if (!bytes && !g_error_matches(cause, PB_ERROR, PB_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    if (!bytes && !(bytes = read_uncommitted(repo))) {
        g_set_error(error, PB_ERROR, PB_ERROR_NOT_FOUND,
                    "%s has no " CONFIG_FILE ". Write one with `perfbisect init`, and commit it.",
                    branch->name);
        return NULL;
    }
    gsize length;
    const char *text = g_bytes_get_data(bytes, &length);
    g_autoptr(Config) config = config_parse(CONFIG_FILE, length ? text : "", length, error);
    if (config && config->benchmarks->len == 0) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                    CONFIG_FILE " on %s has no benchmarks. Add one.", branch->name);
        return NULL;
    }
    return g_steal_pointer(&config);
}

/* The first parents of `tip` that the line lacks, newest first. `anchor` is set to the position
 * that they follow, or 0 where the line has nothing in common with them. */
static GArray *find_new_commits(const Survey *survey, gint64 branch, const CommitId *tip,
                                gint64 *anchor, GError **error)
{
    for (guint limit = FIRST_WALK;; limit = MIN(limit * 32, MAX_LINE)) {
        g_autoptr(GArray) commits = repo_first_parents(survey->repo, tip, NULL, (int)limit, error);
        if (!commits)
            return NULL;
        for (guint i = 0; i < commits->len; i++) {
            if (!store_position(survey->store, branch, &g_array_index(commits, CommitId, i), anchor,
                                error))
                return NULL;
            if (*anchor)
                return g_array_set_size(g_steal_pointer(&commits), i);
        }
        if (commits->len < limit || limit == MAX_LINE)
            return g_steal_pointer(&commits);
    }
}

/* Of CommitInfo, oldest first. */
static GPtrArray *describe_commits(Repo *repo, const GArray *commits, GError **error)
{
    g_autoptr(GPtrArray) infos = g_ptr_array_new_with_free_func((GDestroyNotify)commit_info_free);
    for (guint i = commits->len; i-- > 0;) {
        CommitInfo *info = repo_commit(repo, &g_array_index(commits, CommitId, i), error);
        if (!info)
            return NULL;
        g_ptr_array_add(infos, info);
    }
    return g_steal_pointer(&infos);
}

static gboolean move_line(Store *store, gint64 branch, gint64 anchor, const GPtrArray *added,
                          GError **error)
{
    if (!store_cut_line(store, branch, anchor, error))
        return FALSE;
    for (guint i = 0; i < added->len; i++) {
        const CommitInfo *info = added->pdata[i];
        LineCommit commit = {info->id, info->subject, info->author, info->time};
        if (!store_extend_line(store, branch, anchor + 1 + i, &commit, error))
            return FALSE;
    }
    return store_restore_points(store, branch, anchor, error) &&
           store_place_imports(store, branch, anchor, error);
}

/* A new branch is first compared with where it forks, and a rewritten one with what it kept. */
static gboolean choose_start(const Survey *survey, TrackedBranch *branch, gint64 anchor,
                             GError **error)
{
    if (!*branch->start.hex && survey->main)
        repo_merge_base(survey->repo, &survey->main->tip, &branch->tip, &branch->start);
    gint64 position;
    if (!store_position(survey->store, branch->id, &branch->start, &position, error))
        return FALSE;
    if (position)
        return TRUE;
    branch->start = branch->tip;
    return !anchor || store_commit_at(survey->store, branch->id, anchor, &branch->start, error);
}

static gboolean queue_tip(Store *store, const TrackedBranch *branch, const CommitId *previous,
                          GError **error)
{
    if (!store_cancel_waiting_tips(store, branch->id, error))
        return FALSE;
    if (!branch->config || branch->deleted)
        return TRUE;
    g_autoptr(Job) job = tracked_branch_job(branch, "track", NULL, error);
    job->older = *previous;
    job->newer = branch->tip;
    job->priority = PRIORITY_TIP;
    return store_enqueue(store, job, error);
}

/* Returns whether the config differs from the one that `branch` had. */
static gboolean take_config(Repo *repo, const Branch *now, TrackedBranch *branch)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_object) before = branch->config ? config_to_json(branch->config) : NULL;
    config_free(branch->config);
    branch->config = read_config(repo, now, &branch->workload, &cause);
    g_free(branch->problem);
    branch->problem = cause ? g_strdup(cause->message) : NULL;
    g_autoptr(json_object) after = branch->config ? config_to_json(branch->config) : NULL;
    return g_strcmp0(json_dump(before), json_dump(after)) != 0;
}

static gboolean update_branch(const Survey *survey, const Branch *now, GError **error)
{
    Store *store = survey->store;
    g_autoptr(TrackedBranch) branch = store_add_branch(store, survey->project, now->name, error);
    gint64 anchor = 0;
    g_autoptr(GArray) commits =
        branch ? find_new_commits(survey, branch->id, &now->tip, &anchor, error) : NULL;
    g_autoptr(GPtrArray) added = commits ? describe_commits(survey->repo, commits, error) : NULL;
    if (!added)
        return FALSE;
    gboolean changed = take_config(survey->repo, now, branch) || branch->deleted ||
                       !commit_id_equal(&branch->tip, &now->tip);
    branch->tip = now->tip;
    branch->is_default = now == survey->main;
    branch->deleted = FALSE;
    if (!changed)
        return store_save_branch(store, branch, error);

    g_autoptr(Transaction) transaction = store_begin(store, error);
    CommitId previous;
    return transaction && move_line(store, branch->id, anchor, added, error) &&
           choose_start(survey, branch, anchor, error) &&
           store_commit_at(store, branch->id, anchor, &previous, error) &&
           store_save_branch(store, branch, error) &&
           store_close_regressions(store, survey->project, &branch->tip, error) &&
           queue_tip(store, branch, anchor ? &previous : &branch->start, error) &&
           transaction_commit(transaction, error);
}

static gboolean drop_branch(const Survey *survey, const char *name, GError **error)
{
    Store *store = survey->store;
    g_autoptr(Transaction) transaction = store_begin(store, error);
    g_autoptr(TrackedBranch) branch =
        transaction ? store_branch(store, survey->project, name, error) : NULL;
    if (!branch)
        return FALSE;
    branch->deleted = TRUE;
    return store_save_branch(store, branch, error) && queue_tip(store, branch, NULL, error) &&
           store_close_regressions(store, survey->project, &(CommitId){{0}}, error) &&
           transaction_commit(transaction, error);
}

/* The default branch's config says which branches are tracked. While it cannot be read, those stay
 * tracked that were. */
static GStrv tracked_patterns(const Survey *survey, json_object *stored)
{
    g_autoptr(GStrvBuilder) patterns = g_strv_builder_new();
    g_autoptr(Config) config =
        survey->main ? read_config(survey->repo, survey->main, &(CommitId){{0}}, NULL) : NULL;
    if (config && config->branches && *config->branches)
        return g_strdupv(config->branches);
    if (survey->main)
        g_strv_builder_add(patterns, survey->main->name);
    for (size_t i = 0; !config && i < json_length(stored); i++)
        g_strv_builder_add(patterns, json_text(json_at(stored, i), "name"));
    return g_strv_builder_end(patterns);
}

static gboolean matches_any(char **patterns, const char *name)
{
    for (; *patterns; patterns++)
        if (g_pattern_match_simple(*patterns, name))
            return TRUE;
    return FALSE;
}

static gboolean update_branches(const Survey *survey, const GArray *branches, GError **error)
{
    g_autoptr(json_object) stored = store_branches(survey->store, survey->project, error);
    if (!stored)
        return FALSE;
    g_auto(GStrv) patterns = tracked_patterns(survey, stored);
    g_autoptr(GHashTable) tracked = g_hash_table_new(g_str_hash, g_str_equal);
    /* The default branch goes first, so that the limit never leaves it out. */
    for (int i = survey->main ? -1 : 0; i < (int)branches->len; i++) {
        const Branch *branch = i < 0 ? survey->main : &g_array_index(branches, Branch, i);
        if (g_hash_table_size(tracked) < MAX_BRANCHES && matches_any(patterns, branch->name) &&
            g_hash_table_add(tracked, branch->name) && !update_branch(survey, branch, error))
            return FALSE;
    }
    for (size_t i = 0; i < json_length(stored); i++) {
        const char *name = json_text(json_at(stored, i), "name");
        if (!g_hash_table_contains(tracked, name) && !drop_branch(survey, name, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean describe_project(const Survey *survey, GError **error)
{
    g_autofree char *name = g_path_get_basename(repo_location(survey->repo));
    if (g_str_has_suffix(name, ".git") && *name != '.')
        name[strlen(name) - strlen(".git")] = '\0';
    g_autofree char *web_url = repo_web_url(survey->repo);
    return store_describe_project(survey->store, survey->project, name, web_url, error);
}

static gboolean update(Survey *survey, GError **error)
{
    g_autoptr(GArray) branches = repo_branches(survey->repo, error);
    g_autofree char *main_name = repo_default_branch(survey->repo);
    for (guint i = 0; branches && i < branches->len; i++)
        if (g_strcmp0(g_array_index(branches, Branch, i).name, main_name) == 0)
            survey->main = &g_array_index(branches, Branch, i);
    return branches && describe_project(survey, error) && update_branches(survey, branches, error);
}

gint64 projects_update(Store *store, Repo *repo, GError **error)
{
    Survey survey = {store, repo, store_project(store, repo_location(repo), error), NULL};
    /* The repository is read outside any transaction, so those who update take turns. */
    g_autofree char *path = paths_state("projects.lock");
    int lock = survey.project ? paths_lock(path, LOCK_EX, error) : -1;
    if (lock < 0)
        return 0;
    gboolean ok = update(&survey, error);
    close(lock);
    return ok ? survey.project : 0;
}

static gint64 watch(Store *store, Repo *repo, gboolean listed, GError **error)
{
    gint64 project = projects_update(store, repo, error);
    return project && store_watch(store, project, listed, error) ? project : 0;
}

gint64 projects_watch(Store *store, Repo *repo, GError **error)
{
    return watch(store, repo, FALSE, error);
}

gboolean projects_watch_listed(Store *store, const char *location, GError **error)
{
    g_autoptr(Repo) repo = repo_open(location, error);
    return repo && watch(store, repo, TRUE, error);
}

Repo *projects_open(const char *location, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(Repo) repo = repo_open(location, &cause);
    /* Where it is gone, the search goes on upwards, and can find a repository around it. */
    if (repo && g_str_equal(repo_location(repo), location))
        return g_steal_pointer(&repo);
    if (cause && (!g_path_is_absolute(location) || cause->code != PB_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    g_autofree char *quoted = g_shell_quote(location);
    g_set_error(error, PB_ERROR, PB_ERROR_NOT_FOUND,
                "The repository %s is gone, or cannot be read. Its results are kept. Bring it "
                "back, or run `perfbisect hook remove --repo %s`.",
                location, quoted);
    return NULL;
}
