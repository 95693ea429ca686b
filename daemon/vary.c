/* Compares build settings of one revision: every combination against the first. */
#include "daemon/vary.h"

#include "model/error.h"

#include <math.h>

/* A grid is read for its figures, and a large change has its verdict before it has a good one. */
#define MIN_PAIRS 12

static size_t value_count(json_object *settings, size_t index)
{
    return json_length(json_get(json_at(settings, index), "values"));
}

/* Stops counting past the limit. */
static size_t count_combinations(json_object *settings)
{
    size_t count = 1;
    for (size_t i = 0; i < json_length(settings) && count <= VARY_MAX_COMBINATIONS; i++)
        count *= value_count(settings, i);
    return count;
}

static gboolean parse_setting(const char *word, json_object *settings, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(word, "=", 2);
    if (g_strv_length(parts) != 2 || !*parts[1] ||
        !g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*$", g_strstrip(parts[0]), 0, 0))
        return fail(error, PB_ERROR_INVALID,
                    "\"%s\" is not a setting to vary. Write one like CFLAGS=-O2,-O3.", word);
    for (size_t i = 0; i < json_length(settings); i++)
        if (g_str_equal(json_text(json_at(settings, i), "name"), parts[0]))
            return fail(error, PB_ERROR_INVALID,
                        "%s is varied twice. List all its values in one --vary.", parts[0]);

    json_object *setting = json_add_object(settings);
    json_set_text(setting, "name", parts[0]);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) values = g_regex_split_simple("(?<!\\\\),", parts[1], 0, 0);
    for (GStrv value = values; *value; value++) {
        g_autoptr(GString) text = g_string_new(g_strstrip(*value));
        g_string_replace(text, "\\,", ",", 0);
        if (!g_hash_table_add(seen, g_strdup(text->str)))
            return fail(error, PB_ERROR_INVALID, "%s has the value \"%s\" twice.", parts[0],
                        text->str);
        json_add_text(json_set_array(setting, "values"), text->str);
    }
    return TRUE;
}

json_object *vary_parse(const char *const *words, GError **error)
{
    g_autoptr(json_object) settings = json_object_new_array();
    for (; *words; words++)
        if (!parse_setting(*words, settings, error))
            return NULL;
    size_t count = count_combinations(settings);
    if (count < 2)
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                    "There is nothing to compare: give --vary two or more values, as in NAME=a,b.");
    else if (count > VARY_MAX_COMBINATIONS)
        g_set_error(error, PB_ERROR, PB_ERROR_LIMIT,
                    "That is more than %d combinations. Vary fewer settings at a time.",
                    VARY_MAX_COMBINATIONS);
    else
        return g_steal_pointer(&settings);
    return NULL;
}

/* The NAME=value of each setting in combination `number`, in which the last changes fastest. */
static GStrv combination(json_object *settings, size_t number)
{
    GStrv env = g_new0(char *, json_length(settings) + 1);
    for (size_t i = json_length(settings); i-- > 0; number /= value_count(settings, i)) {
        json_object *setting = json_at(settings, i);
        json_object *value =
            json_at(json_get(setting, "values"), number % value_count(settings, i));
        env[i] = g_strconcat(json_text(setting, "name"), "=", json_object_get_string(value), NULL);
    }
    return env;
}

static void add_result(json_object *results, const Comparison *comparison, char *const *env)
{
    json_object *result = comparison_to_json(comparison);
    for (; *env; env++) {
        g_auto(GStrv) parts = g_strsplit(*env, "=", 2);
        json_set_text(json_set_object(result, "settings"), parts[0], parts[1]);
    }
    json_object_array_add(results, result);
}

/* The first combination was measured at many moments, in some of which the machine was slow. Its
 * best median, times each paired ratio, gives figures that can be compared across the grid. */
static void share_baseline(json_object *results)
{
    g_autoptr(GHashTable) best = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (int writing = 0; writing < 2; writing++) {
        for (size_t i = 0; i < json_length(results); i++) {
            json_object *result = json_at(results, i);
            const char *name = json_text(result, "benchmark");
            double value = json_number(result, "before");
            double *known = g_hash_table_lookup(best, name);
            gboolean higher = json_flag(result, "higher_is_better");
            if (!writing && json_int(result, "pairs") && (!known || (value > *known) == higher))
                g_hash_table_insert(best, (gpointer)name, g_memdup2(&value, sizeof value));
            if (writing && known && !isnan(value)) {
                json_set_number(result, "before", *known);
                json_set_number(result, "after", *known * json_number(result, "ratio"));
            }
        }
    }
}

gboolean vary_compare(Session *session, json_object *settings, const CompareRequest *plain,
                      json_object *report, GError **error)
{
    size_t count = count_combinations(settings);
    g_auto(GStrv) first = combination(settings, 0);
    json_object *results = json_set_array(report, "results");
    json_object_object_add(report, "vary", json_object_get(settings));
    gboolean all_identical = TRUE;
    for (size_t number = 1; number < count; number++) {
        g_auto(GStrv) env = combination(settings, number);
        g_autofree char *purpose = g_strjoinv(" ", env);
        CompareRequest request = *plain;
        request.sides[0].env = (const char *const *)first;
        request.sides[1].env = (const char *const *)env;
        request.purpose = purpose;
        request.side = PAIRED_EITHER;
        request.budget /= count - 1;
        request.min_pairs = MIN_PAIRS;
        g_autoptr(GPtrArray) comparisons = compare_builds(session, &request, error);
        if (!comparisons) {
            g_prefix_error(error, "With %s: ", purpose);
            return FALSE;
        }
        for (guint i = 0; i < comparisons->len; i++) {
            add_result(results, comparisons->pdata[i], env);
            all_identical &= ((Comparison *)comparisons->pdata[i])->identical;
        }
    }
    if (all_identical)
        session_note(session, "Every combination builds the same program. The settings are "
                              "variables of the build's environment: pass them on in the build "
                              "command, as in --build 'make CFLAGS=\"$CFLAGS\"'.");
    share_baseline(results);
    return TRUE;
}
