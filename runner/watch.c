/* Notes which files of a checkout are opened, through inotify. */
#include "runner/footprint.h"

#include "model/text.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

struct Watch {
    int fd;
    char *root;
    GHashTable *folders; /* watch descriptor -> path in the checkout */
};

static gpointer close_inotify(gpointer fd)
{
    close(GPOINTER_TO_INT(fd));
    return NULL;
}

static void watch_free(Watch *watch)
{
    /* Closing waits some 20 ms for the kernel to let go of the watches. */
    g_thread_unref(g_thread_new("watch", close_inotify, GINT_TO_POINTER(watch->fd)));
    g_free(watch->root);
    g_hash_table_unref(watch->folders);
    g_free(watch);
}

/* All are listed before the first is watched, as listing would fill the queue with our own events.
 */
static GPtrArray *list_folders(char *root)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_D)
            g_ptr_array_add(folders, g_strdup(entry->fts_path));
    if (walk)
        fts_close(walk);
    return folders;
}

Watch *watch_start(const char *root)
{
    int fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    if (fd < 0)
        return NULL;
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){fd, g_strdup(root), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GPtrArray) folders = list_folders(watch->root);
    for (guint i = 0; i < folders->len; i++) {
        const char *path = folders->pdata[i];
        int descriptor = inotify_add_watch(fd, path, IN_OPEN);
        if (descriptor < 0) {
            watch_free(watch);
            return NULL;
        }
        path += strlen(root);
        g_hash_table_insert(watch->folders, GINT_TO_POINTER(descriptor),
                            g_strdup(path + (*path == '/')));
    }
    return watch;
}

/* Adds the opened files to `paths`. FALSE where the kernel dropped some. */
static gboolean read_events(const Watch *watch, GTree *paths)
{
    _Alignas(struct inotify_event) char buffer[65536];
    for (ssize_t length; (length = read(watch->fd, buffer, sizeof buffer)) > 0;)
        for (const char *at = buffer; at < buffer + length;) {
            const struct inotify_event *event = (const void *)at;
            at += sizeof *event + event->len;
            if (event->mask & IN_Q_OVERFLOW)
                return FALSE;
            const char *folder = g_hash_table_lookup(watch->folders, GINT_TO_POINTER(event->wd));
            if (folder && event->len && !(event->mask & IN_ISDIR))
                g_tree_replace(paths, g_build_filename(folder, event->name, NULL), NULL);
        }
    return errno == EAGAIN;
}

GStrv watch_finish(Watch *watch, const char *const *named)
{
    g_autoptr(GTree) paths = g_tree_new_full(text_compare, NULL, g_free, NULL);
    gboolean complete = read_events(watch, paths);
    for (; *named; named++) {
        g_autofree char *path = g_build_filename(watch->root, *named, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_tree_replace(paths, g_strdup(*named), NULL);
    }
    watch_free(watch);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (GTreeNode *node = g_tree_node_first(paths); node; node = g_tree_node_next(node))
        g_strv_builder_add(files, g_tree_node_key(node));
    return complete ? g_strv_builder_end(files) : NULL;
}
