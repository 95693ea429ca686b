/* Writes the difference of two profiles, by function, by source line and by call stack. */
#include "runner/explain/difference.h"

#include "runner/explain/hunks.h"

#include <math.h>

/* These keep a report within some hundred kilobytes. */
#define MAX_FUNCTIONS 200
#define MAX_LINES 30
#define MAX_STACKS 300

/* A source line or a call stack, with its time on both sides. */
typedef struct {
    json_object *json;
    double seconds[2];
} Entry;

static void entry_free(gpointer entry)
{
    json_object_put(((Entry *)entry)->json);
    g_free(entry);
}

static GHashTable *entries_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
}

/* Returns the entry's JSON if it is new, for the caller to fill. */
static json_object *entries_add(GHashTable *entries, const char *key, int side, double seconds)
{
    Entry *entry = g_hash_table_lookup(entries, key);
    gboolean is_new = !entry;
    if (is_new) {
        entry = g_new0(Entry, 1);
        entry->json = json_object_new_object();
        g_hash_table_insert(entries, g_strdup(key), entry);
    }
    entry->seconds[side] += seconds;
    return is_new ? entry->json : NULL;
}

/* To the microsecond, which is finer than sampling can tell. */
static void set_seconds(json_object *json, const double seconds[2])
{
    json_set_pair(json, "seconds", round(seconds[0] * 1e6) / 1e6, round(seconds[1] * 1e6) / 1e6);
}

static int larger_difference_first(gconstpointer a, gconstpointer b)
{
    const double *left = ((const Entry *)a)->seconds, *right = ((const Entry *)b)->seconds;
    double order = fabs(right[1] - right[0]) - fabs(left[1] - left[0]);
    return (order > 0) - (order < 0);
}

static int heavier_first(gconstpointer a, gconstpointer b)
{
    const double *left = ((const Entry *)a)->seconds, *right = ((const Entry *)b)->seconds;
    double order = right[0] + right[1] - left[0] - left[1];
    return (order > 0) - (order < 0);
}

static void entries_write(GHashTable *entries, GCompareFunc order, size_t limit, json_object *array)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_values(entries), order);
    for (GList *item = sorted; item && json_length(array) < limit; item = item->next) {
        Entry *entry = item->data;
        set_seconds(entry->json, entry->seconds);
        json_object_array_add(array, json_object_get(entry->json));
    }
}

static void add_function(const Evidence *evidence, const Match *match, json_object *json)
{
    double samples[2], saved[2], bytes[2];
    const char *file = NULL;
    for (int side = 0; side < 2; side++) {
        Function *function = match->sides[side];
        gboolean decoded = code_of(function)->len > 0;
        samples[side] = tally_in(evidence->sides[side].profile->samples, function);
        saved[side] = decoded ? code_frame(function).saved_registers : NAN;
        bytes[side] = decoded ? code_frame(function).bytes : NAN;
        if (function && function->ranges->len)
            file = source_line(function_entry(function)).file;
    }
    json_set_text(json, "name", match->name);
    json_set_text(json, "module", match->image->name);
    json_set_text(json, "file", file);
    json_set_text(json, "code",
                  !match->sides[0]   ? "added"
                  : !match->sides[1] ? "removed"
                  : match->differs   ? "differs"
                                     : "same");
    json_set_pair(json, "samples", samples[0], samples[1]);
    set_seconds(json, match->seconds);
    json_set_pair(json, "saved_registers", saved[0], saved[1]);
    json_set_pair(json, "frame_bytes", bytes[0], bytes[1]);
}

/* A line that the commit only moved is one entry. One that it changed is two, a side each. */
static void add_lines(const Evidence *evidence, int side, GHashTable *entries)
{
    GHashTableIter places;
    g_hash_table_iter_init(&places, evidence->sides[side].profile->samples->places);
    for (gpointer place, samples; g_hash_table_iter_next(&places, &place, &samples);) {
        SourceLine lines[2];
        lines[0] = lines[1] = source_line(*(Place *)place);
        if (!lines[side].file)
            continue;
        if (!hunks_follow(evidence->request->diff, side, &lines[!side]))
            lines[!side].line = 0;
        const char *function = ((Place *)place)->function->name;
        g_autofree char *key =
            g_strdup_printf("%s:%d:%d:%s", lines[1].file, lines[0].line, lines[1].line, function);
        json_object *json =
            entries_add(entries, key, side, evidence_seconds(evidence, side, *(double *)samples));
        if (!json)
            continue;
        g_autofree char *source = sources_text(evidence->sides[side].sources, lines[side]);
        json_set_text(json, "file", lines[1].file);
        json_set_pair(json, "line", lines[0].line ? lines[0].line : NAN,
                      lines[1].line ? lines[1].line : NAN);
        json_set_text(json, "function", function);
        json_set_text(json, "source", source);
    }
}

static void add_stacks(const Evidence *evidence, int side, GHashTable *entries)
{
    const Side *of = &evidence->sides[side];
    GHashTableIter stacks;
    g_hash_table_iter_init(&stacks, of->profile->stacks);
    for (gpointer stack, weight; g_hash_table_iter_next(&stacks, &stack, &weight);) {
        gsize size;
        Function *const *frames = g_bytes_get_data(stack, &size);
        g_autoptr(json_object) names = json_object_new_array();
        for (gsize i = size / sizeof *frames; i-- > 0;)
            json_add_text(names, frames[i] ? frames[i]->name : "[deeper stack]");
        double seconds = of->seconds * *(double *)weight / of->profile->stack_total;
        json_object *json = entries_add(entries, json_dump(names), side, seconds);
        if (json)
            json_object_object_add(json, "frames", g_steal_pointer(&names));
    }
}

void difference_report(Evidence *evidence)
{
    const Side *sides = evidence->sides;
    json_object *json = json_set_object(evidence->explanation, "profile");
    json_set_text(json, "method", sides[0].profile->perf_event_denied ? "ptrace" : "perf_event");
    json_set_pair(json, "samples", sides[0].profile->samples->total,
                  sides[1].profile->samples->total);
    set_seconds(json, (double[]){sides[0].seconds, sides[1].seconds});

    json_object *functions = json_set_array(json, "functions");
    for (guint i = 0; i < MIN(evidence->matches->len, MAX_FUNCTIONS); i++)
        add_function(evidence, evidence->matches->pdata[i], json_add_object(functions));

    g_autoptr(GHashTable) lines = entries_new();
    g_autoptr(GHashTable) stacks = entries_new();
    for (int side = 0; side < 2; side++) {
        add_lines(evidence, side, lines);
        add_stacks(evidence, side, stacks);
    }
    entries_write(lines, larger_difference_first, MAX_LINES, json_set_array(json, "lines"));
    entries_write(stacks, heavier_first, MAX_STACKS, json_set_array(json, "stacks"));
}
