/* Finds a benchmark's hot functions, and their source files with or without debug information. */
#include "runner/explain/hot.h"

#include "runner/explain/profile.h"
#include "runner/explain/source.h"

/* Colder functions cannot matter much, and are mostly noise. */
#define LEAST_SHARE 0.002
/* Bounds the search for definitions in a huge checkout. */
#define MAX_SCANNED_BYTES (128 << 20)

typedef struct {
    const Function *function;
    double share;
    GHashTable *files; /* a set of interned paths */
    gboolean by_text;  /* no debug information tells */
} Candidate;

static void candidate_free(gpointer data)
{
    g_hash_table_unref(((Candidate *)data)->files);
    g_free(data);
}

/* The candidates by Function, with the files that debug information gives. */
static GHashTable *find_candidates(const Tally *samples)
{
    GHashTable *candidates = g_hash_table_new_full(NULL, NULL, NULL, candidate_free);
    GHashTableIter places;
    g_hash_table_iter_init(&places, samples->places);
    for (Place *place; g_hash_table_iter_next(&places, (gpointer *)&place, NULL);) {
        const Function *function = place->function;
        double share = tally_in(samples, function) / samples->total;
        if (!function->image->own || !function->ranges->len || share < LEAST_SHARE)
            continue;
        Candidate *candidate = g_hash_table_lookup(candidates, function);
        if (!candidate) {
            candidate = g_new(Candidate, 1);
            *candidate = (Candidate){function, share, g_hash_table_new(NULL, NULL), TRUE};
            g_hash_table_insert(candidates, place->function, candidate);
        }
        const char *files[] = {source_unit(*place), source_line(*place).file};
        for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
            if (files[i]) {
                g_hash_table_add(candidate->files, (gpointer)files[i]);
                candidate->by_text = FALSE;
            }
        }
    }
    return candidates;
}

/* The names that `text` seems to define: "NAME(...) {" on a line that is not indented. */
static GHashTable *defined_names(const char *text, size_t size)
{
    g_autoptr(GRegex) definition =
        g_regex_new("^(?:[A-Za-z_][^\\n(;=]{0,200}?\\W)?(\\w++)\\s*\\([^;{}#]{0,1000}+\\{",
                    G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(definition, text, size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        g_hash_table_add(names, g_match_info_fetch(match, 1));
    return names;
}

/* "run" for "vm::State::run(int)". */
static char *bare_name(const char *name)
{
    g_autofree char *qualified = g_strndup(name, strcspn(name, "( "));
    const char *colon = strrchr(qualified, ':');
    return g_strdup(colon ? colon + 1 : qualified);
}

static void scan_file(const char *path, const char *file, GList *candidates, gint64 *bytes_left)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_regex_match_simple("\\.(c|cc|cpp|cxx|h|hh|hpp|inc)$", file, 0, 0) ||
        !g_file_get_contents(path, &text, &size, NULL))
        return;
    *bytes_left -= size;
    g_autoptr(GHashTable) names = defined_names(text, size);
    g_autofree char *base = g_path_get_basename(file);
    for (GList *item = candidates; item; item = item->next) {
        Candidate *candidate = item->data;
        const char *unit = candidate->function->unit;
        g_autofree char *name = bare_name(candidate->function->name);
        g_autofree char *unit_base = unit ? g_path_get_basename(unit) : NULL;
        /* A static function comes from its unit, or from a header. */
        gboolean may_define = !unit || !strstr(base, ".c");
        if (candidate->by_text &&
            (g_strcmp0(unit_base, base) == 0 || (may_define && g_hash_table_contains(names, name))))
            g_hash_table_add(candidate->files, (gpointer)g_intern_string(file));
    }
}

static void scan_checkout(const char *root, GList *candidates)
{
    gint64 bytes_left = MAX_SCANNED_BYTES;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(root));
    for (guint i = 0; i < paths->len && bytes_left > 0; i++) {
        const char *path = paths->pdata[i];
        if (i > 0 && g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            scan_file(path, path + strlen(root) + 1, candidates, &bytes_left);
        g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));)
            if (name[0] != '.')
                g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    }
}

static int lacks_text(gconstpointer candidate, gconstpointer unused G_GNUC_UNUSED)
{
    return !((const Candidate *)candidate)->by_text;
}

static int hotter_first(gconstpointer left, gconstpointer right)
{
    const HotFunction *a = left, *b = right;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : strcmp(a->name, b->name);
}

static void hot_function_clear(gpointer data)
{
    HotFunction *hot = data;
    g_free(hot->name);
    g_strfreev(hot->files);
}

GArray *hot_functions(Runner *runner, const Build *build, const Benchmark *benchmark,
                      GError **error)
{
    g_autoptr(Images) images = images_new(build->root);
    g_autoptr(Profile) profile = profile_new();
    if (!profile_run(profile, &(Subject){runner, build, benchmark, images}, error))
        return NULL;
    g_autoptr(GHashTable) by_function = find_candidates(profile->samples);
    g_autoptr(GList) candidates = g_hash_table_get_values(by_function);
    if (g_list_find_custom(candidates, NULL, lacks_text))
        scan_checkout(build->root, candidates);

    GArray *functions = g_array_new(FALSE, FALSE, sizeof(HotFunction));
    g_array_set_clear_func(functions, hot_function_clear);
    for (GList *item = candidates; item; item = item->next) {
        const Candidate *candidate = item->data;
        g_autofree gpointer *files = g_hash_table_get_keys_as_array(candidate->files, NULL);
        HotFunction hot = {g_strdup(candidate->function->name), candidate->share,
                           g_strdupv((GStrv)files)};
        g_array_append_val(functions, hot);
    }
    g_array_sort(functions, hotter_first);
    return functions;
}
