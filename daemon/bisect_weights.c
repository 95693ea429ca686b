/* Weighs commits by how close their diffs come to the benchmark's hot lines.
 *
 * Lines are known by their text, so they are found again however they move. What a commit puts in
 * the place of a hot line takes over some of its heat. The older end's lines are followed forwards,
 * to the commits that change them, and the newer end's backwards, to those that wrote them. */
#include "daemon/bisect_weights.h"

#include "repo/diff.h"
#include "runner/explain/hot.h"

#include <math.h>

#define MAX_DIFF_BYTES (1 << 20)

/* Lines with a smaller share of the time are start-up code or stray samples. */
#define MIN_SHARE 0.01

/* Shorter lines, such as "break;", are too common to be known by their text. */
#define MIN_LINE_LENGTH 12

/* How much of a line's heat goes to a change next to it, and to the lines that replace it. */
#define NEAR_HEAT 0.25
#define INHERITED_HEAT 0.5

/* The chances that the culprit is any commit, one that changes a file with hot lines, or one that
 * has heat. A culprit in cold code thus costs under three halvings more than without weights. */
#define ANY_CHANCE 0.15
#define FILE_CHANCE 0.15
#define HEAT_CHANCE 0.7

typedef struct {
    gboolean hot_file;
    double heat; /* the share of the hottest line that it changes */
} Reach;

/* `hot` has, for each path, a table from a line's text to its heat. */
static void add_line(GHashTable *hot, const char *file, const char *text, double heat)
{
    GHashTable *lines = g_hash_table_lookup(hot, file);
    if (!lines) {
        lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_hash_table_insert(hot, g_strdup(file), lines);
    }
    if (strlen(text) >= MIN_LINE_LENGTH && !g_hash_table_contains(lines, text))
        g_hash_table_insert(lines, g_strdup(text), g_memdup2(&heat, sizeof heat));
}

static double follow_hunk(GHashTable *hot, const char *path, const DiffHunk *hunk)
{
    GHashTable *known = g_hash_table_lookup(hot, path);
    g_auto(GStrv) lines = g_strsplit(hunk->text, "\n", -1);
    double heat = 0, replaced = 0; /* the latter within one run of changed lines */
    for (char **line = lines; *line && **line; line++) {
        const char *text = g_strstrip(*line + 1);
        const double *own = g_hash_table_lookup(known, text);
        if (own)
            heat = fmax(heat, **line == ' ' ? NEAR_HEAT * *own : *own);
        if (**line == ' ')
            replaced = 0;
        else if (**line == '-' && own)
            replaced = fmax(replaced, *own);
        else if (**line == '+' && replaced > 0)
            add_line(hot, path, text, INHERITED_HEAT * replaced);
    }
    return heat;
}

static Reach follow_commit(Repo *repo, GHashTable *hot, const CommitId *from, const CommitId *to)
{
    g_auto(GStrv) paths = repo_changed_paths(repo, from, to, NULL);
    Reach reach = {0};
    for (char **path = paths; path && *path; path++)
        reach.hot_file |= g_hash_table_contains(hot, *path);

    g_autoptr(GArray) files =
        reach.hot_file ? repo_diff(repo, from, to, MAX_DIFF_BYTES, NULL) : NULL;
    for (guint i = 0; files && i < files->len; i++) {
        const DiffFile *file = &g_array_index(files, DiffFile, i);
        GHashTable *lines = g_hash_table_lookup(hot, file->old_path);
        if (!lines)
            continue;
        g_hash_table_insert(hot, g_strdup(file->path), g_hash_table_ref(lines));
        for (guint h = 0; h < file->hunks->len; h++)
            reach.heat = fmax(
                reach.heat, follow_hunk(hot, file->path, &g_array_index(file->hunks, DiffHunk, h)));
    }
    return reach;
}

/* A Reach for each commit, from the hot lines of one end. NULL if there are none, or no time. */
static Reach *follow_history(Repo *repo, const Graph *graph, const GArray *hot_lines,
                             gboolean backwards, double seconds)
{
    g_autoptr(GHashTable) hot =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; hot_lines && i < hot_lines->len; i++) {
        const HotLine *line = &g_array_index(hot_lines, HotLine, i);
        if (line->share >= MIN_SHARE)
            add_line(hot, line->file, line->text, line->share);
    }
    if (g_hash_table_size(hot) == 0)
        return NULL;

    gint64 deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    g_autofree Reach *reaches = g_new0(Reach, graph->count);
    for (guint i = 0; i < graph->count; i++) {
        if (g_get_monotonic_time() > deadline)
            return NULL;
        guint v = backwards ? graph->count - 1 - i : i;
        /* A merge mostly repeats its branch, whose commits are weighed themselves. */
        if (graph->nodes[v].parent_count != 1)
            continue;
        const CommitId *ids[2] = {&graph->ids[graph->nodes[v].parents[0]], &graph->ids[v]};
        reaches[v] = follow_commit(repo, hot, ids[backwards], ids[!backwards]);
    }
    return g_steal_pointer(&reaches);
}

/* Adds to each commit's chance, so that they grow by 1 on average. */
static void add_chances(const Reach *reaches, guint count, double *chances)
{
    double hot_files = 0, heat = 0;
    for (guint v = 0; v < count; v++) {
        hot_files += reaches[v].hot_file;
        heat += reaches[v].heat;
    }
    for (guint v = 0; v < count; v++)
        chances[v] += ANY_CHANCE + (reaches[v].hot_file ? FILE_CHANCE * count / hot_files : 0) +
                      (reaches[v].heat > 0 ? HEAT_CHANCE * count * reaches[v].heat / heat : 0);
}

void bisect_weigh(Repo *repo, const Graph *graph, GArray *const hot_lines[2], double seconds,
                  SearchNode *nodes)
{
    g_autofree double *chances = g_new0(double, graph->count);
    int ends = 0;
    for (int side = 0; side < 2; side++) {
        g_autofree Reach *reaches = follow_history(repo, graph, hot_lines[side], side, seconds);
        if (reaches)
            add_chances(reaches, graph->count, chances);
        ends += reaches != NULL;
    }
    for (guint v = 0; ends > 0 && v < graph->count; v++)
        nodes[v].weight *= chances[v] / ends;
}
