/* Finds the hunks that reach a function: by its lines, the macros on them, or its files. */
#include "runner/explain/hunks.h"

#include "runner/explain/macros.h"

/* Nobody reads more, and a report stays small. */
#define MAX_HUNKS 20

/* The closest first. */
typedef enum {
    REACH_LINE,
    REACH_MACRO,
    REACH_FILE,
    REACH_NONE,
} Reach;

static const char *const reach_names[] = {"line", "macro", "file"};

/* What one build of a function was made from. */
typedef struct {
    const Function *function;
    GHashTable *lines; /* a set of "FILE:LINE" */
    GPtrArray *files;
    Macros *macros; /* those that its hot lines use have weight */
} Origin;

static const char *path_of(const DiffFile *file, int side)
{
    return side == 0 ? file->old_path : file->path;
}

/* Moves both sides' line numbers over one line of a hunk's text, and returns the next. */
static const char *advance(const char *text, int at[2])
{
    at[0] += *text == ' ' || *text == '-';
    at[1] += *text == ' ' || *text == '+';
    text += strcspn(text, "\n");
    return *text ? text + 1 : text;
}

static gboolean is_change(char lead, int side)
{
    return lead == (side == 0 ? '-' : '+');
}

gboolean hunks_follow(const GArray *diff, int side, SourceLine *line)
{
    const DiffFile *file = NULL;
    for (guint i = 0; i < diff->len && !file; i++)
        if (g_strcmp0(path_of(&g_array_index(diff, DiffFile, i), side), line->file) == 0)
            file = &g_array_index(diff, DiffFile, i);
    int shift = 0;
    for (guint i = 0; file && i < file->hunks->len; i++) {
        const DiffHunk *hunk = &g_array_index(file->hunks, DiffHunk, i);
        int at[2] = {hunk->old_start, hunk->new_start};
        for (const char *text = hunk->text; *text && at[side] <= line->line;) {
            if (at[side] == line->line && is_change(*text, side))
                return FALSE;
            text = advance(text, at);
            shift = at[!side] - at[side];
        }
    }
    if (file)
        *line = (SourceLine){path_of(file, !side), line->line + shift};
    return TRUE;
}

static void origin_free(gpointer data)
{
    Origin *origin = data;
    g_hash_table_unref(origin->lines);
    g_ptr_array_unref(origin->files);
    macros_free(origin->macros);
    g_free(origin);
}

/* `function` may be NULL. */
static Origin *origin_new(const Evidence *evidence, int side, Function *function)
{
    Sources *sources = evidence->sides[side].sources;
    const GArray *code = code_of(function), *diff = evidence->request->diff;
    Origin *origin = g_new(Origin, 1);
    *origin = (Origin){function, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       code->len ? source_files(function_entry(function)) : g_ptr_array_new(),
                       macros_new()};
    for (guint i = 0; i < origin->files->len; i++)
        macros_read(origin->macros, sources, origin->files->pdata[i]);
    /* Debug information does not list a header that holds nothing but macros. */
    for (guint i = 0; code->len && i < diff->len; i++) {
        const char *path = path_of(&g_array_index(diff, DiffFile, i), side);
        if (g_regex_match_simple("\\.(h|hh|hpp|inc|def)$", path, 0, 0))
            macros_read(origin->macros, sources, path);
    }
    for (guint i = 0; i < code->len; i++) {
        Place place = {function, code_at(code, i)->address};
        SourceLine line = source_line(place);
        if (!line.file)
            continue;
        g_hash_table_add(origin->lines, g_strdup_printf("%s:%d", line.file, line.line));
        /* A large function uses most of its program's macros, so only its hot lines count. */
        double samples = tally_at(evidence->sides[side].profile->samples, place);
        g_autofree char *text = samples ? sources_text(sources, line) : NULL;
        macros_use(origin->macros, text, samples);
    }
    return origin;
}

static const char *used_macro(const Origin *origin, const char *path, int line)
{
    for (guint i = 0; i < origin->macros->all->len; i++) {
        const Macro *macro = origin->macros->all->pdata[i];
        if (macro->weight && line >= macro->first && line <= macro->last &&
            strcmp(macro->file, path) == 0)
            return macro->name;
    }
    return NULL;
}

static Reach find_reach(const Origin *origin, int side, const char *path, const DiffHunk *hunk,
                        const char **macro)
{
    Reach reach = REACH_NONE;
    int at[2] = {hunk->old_start, hunk->new_start};
    for (const char *text = hunk->text; *text; text = advance(text, at)) {
        if (!is_change(*text, side))
            continue;
        g_autofree char *key = g_strdup_printf("%s:%d", path, at[side]);
        if (g_hash_table_contains(origin->lines, key))
            return REACH_LINE;
        const char *used = reach == REACH_NONE ? used_macro(origin, path, at[side]) : NULL;
        if (used) {
            *macro = used;
            reach = REACH_MACRO;
        }
    }
    if (reach == REACH_NONE && g_ptr_array_find(origin->files, g_intern_string(path), NULL))
        return REACH_FILE;
    return reach;
}

/* Adds `hunk` to the list of the closest way in which it reaches any of `origins`, of which even
 * entries are the earlier build's. */
static void classify(const GPtrArray *origins, const DiffFile *file, const DiffHunk *hunk,
                     json_object *lists[REACH_NONE])
{
    Reach best = REACH_NONE;
    const char *macro = NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < origins->len; i++) {
        const Origin *origin = origins->pdata[i];
        Reach reach = find_reach(origin, i % 2, path_of(file, i % 2), hunk, &macro);
        if (reach == REACH_NONE || reach > best)
            continue;
        if (reach < best)
            g_ptr_array_set_size(names, 0);
        best = reach;
        if (!g_ptr_array_find_with_equal_func(names, origin->function->name, g_str_equal, NULL))
            g_ptr_array_add(names, origin->function->name);
    }
    if (best == REACH_NONE)
        return;
    g_autofree char *text =
        g_strdup_printf("@@ -%d,%d +%d,%d @@ %s\n%s", hunk->old_start, hunk->old_lines,
                        hunk->new_start, hunk->new_lines, hunk->function, hunk->text);
    json_object *json = json_add_object(lists[best]);
    json_set_text(json, "file", file->path);
    json_set_text(json, "text", text);
    json_set_text(json, "reach", reach_names[best]);
    json_set_text(json, "macro", best == REACH_MACRO ? macro : NULL);
    for (guint i = 0; i < names->len; i++)
        json_add_text(json_set_array(json, "functions"), names->pdata[i]);
}

void hunks_report(Evidence *evidence, const GPtrArray *matches)
{
    const GArray *diff = evidence->request->diff;
    g_autoptr(GPtrArray) origins = g_ptr_array_new_with_free_func(origin_free);
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = matches->pdata[i];
        for (int side = 0; match->differs && side < 2; side++)
            g_ptr_array_add(origins, origin_new(evidence, side, match->sides[side]));
    }
    json_object *lists[REACH_NONE];
    for (int reach = 0; reach < REACH_NONE; reach++)
        lists[reach] = json_object_new_array();
    for (guint i = 0; i < diff->len; i++) {
        const DiffFile *file = &g_array_index(diff, DiffFile, i);
        for (guint j = 0; j < file->hunks->len; j++)
            classify(origins, file, &g_array_index(file->hunks, DiffHunk, j), lists);
    }
    json_object *hunks = json_set_array(evidence->explanation, "hunks");
    for (int reach = 0; reach < REACH_NONE; reach++) {
        for (size_t i = 0; i < json_length(lists[reach]) && json_length(hunks) < MAX_HUNKS; i++)
            json_object_array_add(hunks, json_object_get(json_at(lists[reach], i)));
        json_object_put(lists[reach]);
    }
}
