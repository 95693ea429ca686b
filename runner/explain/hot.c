/* Finds a benchmark's hot source lines, and the macros behind them. */
#include "runner/explain/hot.h"

#include "runner/explain/macros.h"
#include "runner/explain/profile.h"

typedef struct {
    Sources *sources;
    Macros *macros;
    GHashTable *files; /* an interned path to a GArray with the share of each line, from 1 */
} Heat;

static double *share_of(Heat *heat, SourceLine line)
{
    GArray *shares = g_hash_table_lookup(heat->files, line.file);
    if (!shares) {
        shares = g_array_new(FALSE, TRUE, sizeof(double));
        g_array_set_size(shares, sources_lines(heat->sources, line.file)->len + 1);
        g_hash_table_insert(heat->files, (gpointer)line.file, shares);
    }
    return &g_array_index(shares, double, (guint)line.line < shares->len ? line.line : 0);
}

static void add_samples(Heat *heat, const Tally *samples)
{
    g_autoptr(GList) places = g_hash_table_get_keys(samples->places);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (GList *item = places; item; item = item->next) {
        Place place = *(Place *)item->data;
        SourceLine line = source_line(place);
        if (!line.file)
            continue;
        g_autoptr(GPtrArray) files =
            g_hash_table_add(functions, place.function) ? source_files(place) : NULL;
        for (guint i = 0; files && i < files->len; i++)
            macros_read(heat->macros, heat->sources, files->pdata[i]);
        double share = tally_at(samples, place) / samples->total;
        g_autofree char *text = sources_text(heat->sources, line);
        *share_of(heat, line) += share;
        macros_use(heat->macros, text, share);
    }
    for (guint i = 0; i < heat->macros->all->len; i++) {
        const Macro *macro = heat->macros->all->pdata[i];
        for (int line = macro->first; macro->weight && line <= macro->last; line++)
            *share_of(heat, (SourceLine){macro->file, line}) += macro->weight;
    }
}

static void add_file(const Heat *heat, const char *file, const GArray *shares, GArray *hot)
{
    const GPtrArray *lines = sources_lines(heat->sources, file);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autofree const char **trimmed = g_new(const char *, lines->len);
    for (guint i = 0; i < lines->len; i++) {
        trimmed[i] = (char *)lines->pdata[i] + strspn(lines->pdata[i], " \t");
        sums_add(counts, trimmed[i], 1);
    }
    for (guint i = 0; i < lines->len; i++) {
        double share = g_array_index(shares, double, i + 1);
        if (share && *(double *)g_hash_table_lookup(counts, trimmed[i]) == 1)
            g_array_append_vals(hot, &(HotLine){file, g_strdup(trimmed[i]), MIN(share, 1)}, 1);
    }
}

static int hotter_first(gconstpointer left, gconstpointer right)
{
    const HotLine *a = left, *b = right;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : strcmp(a->text, b->text);
}

static void hot_line_clear(gpointer line)
{
    g_free(((HotLine *)line)->text);
}

GArray *hot_lines(Runner *runner, const Build *build, const Benchmark *benchmark, GError **error)
{
    g_autoptr(Images) images = images_new(build->root);
    g_autoptr(Profile) profile = profile_new();
    if (!profile_run(profile, &(Subject){runner, build, benchmark, images, 0}, error))
        return NULL;
    g_autoptr(Sources) sources = sources_new(build->root);
    g_autoptr(Macros) macros = macros_new();
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Heat heat = {sources, macros, files};
    add_samples(&heat, profile->samples);

    GArray *hot = g_array_new(FALSE, FALSE, sizeof(HotLine));
    g_array_set_clear_func(hot, hot_line_clear);
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (gpointer file, shares; g_hash_table_iter_next(&each, &file, &shares);)
        add_file(&heat, file, shares, hot);
    g_array_sort(hot, hotter_first);
    return hot;
}
