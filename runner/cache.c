/* The build cache. */
#include "runner/cache.h"

#include "model/error.h"
#include "model/json.h"
#include "model/paths.h"
#include "model/text.h"
#include "runner/machine.h"

#include <fcntl.h>
#include <fts.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define DEFAULT_LIMIT "10G"
#define COMPILED_SHARE 0.2
/* A trim goes somewhat below the limit, so that the next build needs none. */
#define TRIMMED_SHARE 0.9
/* Its time is that of the last use. */
#define LOCK_FILE "lock"

gboolean cache_limit(double *builds, double *compiled, GError **error)
{
    const char *text = g_getenv("PERFBISECT_CACHE_SIZE");
    double total;
    if (!text_parse_size(text && *text ? text : DEFAULT_LIMIT, &total, error)) {
        g_prefix_error(error, "PERFBISECT_CACHE_SIZE: ");
        return FALSE;
    }
    *compiled = total * COMPILED_SHARE;
    *builds = total - *compiled;
    return TRUE;
}

Build *cache_entry(const char *key)
{
    g_autofree char *name = g_build_filename("builds", key, NULL);
    Build *build = g_new0(Build, 1);
    build->folder = paths_cache(name);
    build->root = g_build_filename(build->folder, "tree", NULL);
    build->log = g_build_filename(build->folder, "log", NULL);
    build->lock = -1;
    return build;
}

/* The entry under `key`, with flock `operation` on it; NULL where that cannot be had now. The lock
 * is a file, since NFS keeps a folder's lock to the one machine. */
static Build *lock_entry(const char *key, int operation, GError **error)
{
    g_autoptr(Build) build = cache_entry(key);
    g_autofree char *path = g_build_filename(build->folder, LOCK_FILE, NULL);
    build->lock = paths_lock(path, operation | LOCK_NB, error);
    /* It may have been removed between the opening and the locking. */
    struct stat locked, named;
    if (build->lock < 0 || fstat(build->lock, &locked) != 0 || stat(path, &named) != 0 ||
        locked.st_ino != named.st_ino)
        return NULL;
    return g_steal_pointer(&build);
}

static char *record_path(const char *folder)
{
    return g_build_filename(folder, "build.json", NULL);
}

static gboolean read_record(Build *build)
{
    g_autofree char *path = record_path(build->folder);
    g_autoptr(json_object) record = json_object_from_file(path);
    build->failure = g_strdup(json_text(record, "failure"));
    build->ok = record && !build->failure;
    build->seconds = json_number(record, "seconds");
    build->linked = json_flag(record, "linked");
    return record && (!build->ok || g_file_test(build->root, G_FILE_TEST_IS_DIR));
}

/* A failure has nothing to protect, and its lock would keep a retry waiting. */
static void release_if_failed(Build *build)
{
    if (!build->ok) {
        close(build->lock);
        build->lock = -1;
    }
}

Build *cache_find(const char *key)
{
    g_autoptr(Build) build = lock_entry(key, LOCK_SH, NULL);
    if (!build || !read_record(build))
        return NULL;
    futimens(build->lock, NULL);
    release_if_failed(build);
    return g_steal_pointer(&build);
}

/* Empties a locked entry. The record goes first, so that a crash leaves no half of a build. */
static void empty(const Build *build)
{
    g_autofree char *record = record_path(build->folder);
    g_unlink(record);
    g_autoptr(GDir) folder = g_dir_open(build->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(build->folder, name, NULL);
        if (!g_str_equal(name, LOCK_FILE))
            paths_remove(path);
    }
}

void cache_remove(const Build *build)
{
    empty(build);
    g_autofree char *lock = g_build_filename(build->folder, LOCK_FILE, NULL);
    g_unlink(lock);
    g_rmdir(build->folder);
}

Build *cache_claim(const char *key, gboolean retry, gboolean *claimed, GCancellable *cancellable,
                   GError **error)
{
    g_autofree char *name = g_build_filename("builds", key, NULL);
    g_autofree char *folder = paths_cache(name);
    *claimed = FALSE;
    do {
        g_autoptr(Build) found = cache_find(key);
        if (found && (found->ok || !retry))
            return g_steal_pointer(&found);
        if (!paths_make_folder(folder, error))
            return NULL;
        g_autoptr(GError) cause = NULL;
        g_autoptr(Build) build = lock_entry(key, LOCK_EX, &cause);
        if (cause && cause->code != PB_ERROR_BUSY && g_file_test(folder, G_FILE_TEST_IS_DIR)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        if (build && (!read_record(build) || (retry && !build->ok))) {
            empty(build);
            build->ok = FALSE;
            g_clear_pointer(&build->failure, g_free);
            *claimed = TRUE;
            return g_steal_pointer(&build);
        }
    } while (machine_pause(cancellable, error));
    return NULL;
}

static double disk_usage(char *folder)
{
    double bytes = 0;
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_D)
            bytes += (double)entry->fts_statp->st_blocks * 512;
    if (walk)
        fts_close(walk);
    return bytes;
}

gboolean cache_finish(Build *build, gboolean lasting, GError **error)
{
    if (!build->ok)
        paths_remove(build->root);
    build->bytes = disk_usage(build->folder);
    if (build->ok || lasting) {
        g_autoptr(json_object) record = json_object_new_object();
        json_set_text(record, "failure", build->failure);
        json_set_number(record, "seconds", build->seconds);
        json_set_flag(record, "linked", build->linked);
        json_set_number(record, "bytes", build->bytes);
        g_autofree char *path = record_path(build->folder);
        if (!paths_write(path, json_dump(record), -1, error))
            return FALSE;
    }
    flock(build->lock, LOCK_SH);
    release_if_failed(build);
    return TRUE;
}

typedef struct {
    char key[NAME_MAX + 1];
    double bytes;
    gint64 used; /* in nanoseconds */
} Entry;

static int newest_first(gconstpointer a, gconstpointer b)
{
    gint64 first = ((const Entry *)a)->used, second = ((const Entry *)b)->used;
    return (first < second) - (first > second);
}

static GArray *list_entries(void)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autofree char *builds = paths_cache("builds");
    g_autoptr(GDir) dir = g_dir_open(builds, 0, NULL);
    for (const char *key; dir && (key = g_dir_read_name(dir));) {
        g_autofree char *folder = g_build_filename(builds, key, NULL);
        g_autofree char *path = record_path(folder);
        g_autoptr(json_object) record = json_object_from_file(path);
        g_autofree char *lock = g_build_filename(folder, LOCK_FILE, NULL);
        struct stat status = {0};
        stat(lock, &status);
        Entry entry = {.bytes = record ? json_number(record, "bytes") : disk_usage(folder),
                       .used = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec};
        g_strlcpy(entry.key, key, sizeof entry.key);
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, newest_first);
    return entries;
}

static double trim(double limit, double *kept)
{
    g_autoptr(GArray) entries = list_entries();
    double total = 0, freed = 0;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        total += entry->bytes;
        g_autoptr(Build) build = total > limit ? lock_entry(entry->key, LOCK_EX, NULL) : NULL;
        if (build) {
            cache_remove(build);
            freed += entry->bytes;
        }
    }
    *kept = total - freed;
    return freed;
}

double cache_trim(double limit)
{
    return trim(limit, &(double){0});
}

/* Listing thousands of entries takes longer than a small build, so a file keeps their sum. It errs
 * only on the high side, and each trim sets it right. */
void cache_make_room(const Build *build, double limit)
{
    g_autofree char *path = paths_cache("builds-size");
    int tally = paths_lock(path, LOCK_EX, NULL);
    double total;
    if (pread(tally, &total, sizeof total, 0) != sizeof total ||
        !((total += build->bytes) <= limit))
        trim(limit * TRIMMED_SHARE, &total);
    if (pwrite(tally, &total, sizeof total, 0) != sizeof total)
        g_unlink(path);
    close(tally);
}
