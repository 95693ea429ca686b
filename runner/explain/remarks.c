/* Compares the output of a benchmark's `remarks` and `op-profile` commands on two builds. */
#include "runner/explain/remarks.h"

#include "model/error.h"

#include <math.h>

/* Of each list in a report. */
#define MAX_ENTRIES 100

/* Each side's output, as a table from a line's key to its Item. */
typedef struct {
    GHashTable *sides[2];
} Outputs;

typedef struct {
    double count;
    char text[];
} Item;

/* Takes a trimmed line apart. Returns its key, or NULL to pass it over. */
typedef char *LineReader(const char *line, double *count);

static void outputs_clear(Outputs *outputs)
{
    g_clear_pointer(&outputs->sides[0], g_hash_table_unref);
    g_clear_pointer(&outputs->sides[1], g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outputs, outputs_clear)

static void add_lines(GHashTable *items, char *text, LineReader *read)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    text += g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    for (char *line; (line = strsep(&text, "\r\n"));) {
        double count = 1;
        g_autofree char *key = *g_strstrip(line) ? read(line, &count) : NULL;
        if (!key)
            continue;
        Item *item = g_hash_table_lookup(items, key);
        if (!item) {
            item = g_malloc0(sizeof *item + strlen(line) + 1);
            memcpy(item->text, line, strlen(line));
            g_hash_table_insert(items, g_steal_pointer(&key), item);
        }
        item->count += count;
    }
}

static gboolean capture(const Evidence *evidence, const char *command, LineReader *read,
                        Outputs *outputs, GError **error)
{
    for (int side = 0; side < 2; side++) {
        const Subject *subject = &evidence->sides[side].subject;
        g_autofree char *text =
            runner_capture(subject->runner, subject->build, subject->benchmark, command, error);
        if (!text)
            return FALSE;
        outputs->sides[side] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        add_lines(outputs->sides[side], text, read);
    }
    return TRUE;
}

static double count_of(const Outputs *outputs, int side, const char *key)
{
    const Item *item = g_hash_table_lookup(outputs->sides[side], key);
    return item ? item->count : 0;
}

static double difference(const Outputs *outputs, const char *key)
{
    return count_of(outputs, 1, key) - count_of(outputs, 0, key);
}

static int larger_difference_first(gconstpointer a, gconstpointer b, gpointer outputs)
{
    double order = fabs(difference(outputs, b)) - fabs(difference(outputs, a));
    return order ? (order > 0) - (order < 0) : strcmp(a, b);
}

static GList *differing_keys(const Outputs *outputs)
{
    GList *keys = NULL;
    for (int side = 0; side < 2; side++) {
        GHashTableIter items;
        g_hash_table_iter_init(&items, outputs->sides[side]);
        for (gpointer key; g_hash_table_iter_next(&items, &key, NULL);)
            if (side ? difference(outputs, key) > 0 : difference(outputs, key) < 0)
                keys = g_list_prepend(keys, key);
    }
    return g_list_sort_with_data(keys, larger_difference_first, (gpointer)outputs);
}

/* A remark that only moved to another line is the same remark. */
static char *read_remark(const char *line, double *count G_GNUC_UNUSED)
{
    GString *key = g_string_new(NULL);
    for (const char *at = line; *at; at += *at == ':' ? 1 + strspn(at + 1, G_CSET_DIGITS) : 1)
        g_string_append_c(key, *at);
    return g_string_free(key, FALSE);
}

gboolean remarks_report(Evidence *evidence, GError **error)
{
    const char *command = evidence->request->benchmark->remarks;
    g_auto(Outputs) outputs = {0};
    if (!command || !capture(evidence, command, read_remark, &outputs, error))
        return !command;
    json_object *json = json_set_object(evidence->explanation, "remarks");
    json_object *lists[] = {json_set_array(json, "removed"), json_set_array(json, "added")};
    g_autoptr(GList) keys = differing_keys(&outputs);
    for (GList *key = keys; key; key = key->next) {
        int side = difference(&outputs, key->data) > 0;
        const Item *item = g_hash_table_lookup(outputs.sides[side], key->data);
        if (json_length(lists[side]) < MAX_ENTRIES)
            json_add_text(lists[side], item->text);
    }
    return TRUE;
}

/* "COUNT NAME". The benchmark's own output may stand around such lines. */
static char *read_operation(const char *line, double *count)
{
    size_t digits = strspn(line, G_CSET_DIGITS), spaces = strspn(line + digits, " \t");
    const char *name = line + digits + spaces;
    if (!digits || !spaces || g_ascii_isdigit(*name) || strpbrk(name, " \t"))
        return NULL;
    *count = g_ascii_strtod(line, NULL);
    return g_strdup(name);
}

gboolean operations_report(Evidence *evidence, GError **error)
{
    const char *command = evidence->request->benchmark->op_profile;
    g_auto(Outputs) outputs = {0};
    if (!command || !capture(evidence, command, read_operation, &outputs, error))
        return !command;
    if (!g_hash_table_size(outputs.sides[0]) || !g_hash_table_size(outputs.sides[1]))
        return fail(error, PB_ERROR_INVALID, "`%s` printed no line of the form COUNT NAME",
                    command);

    json_object *operations = json_set_array(evidence->explanation, "operations");
    g_autoptr(GList) keys = differing_keys(&outputs);
    double moved = 0, total = 0;
    for (GList *key = keys; key; key = key->next) {
        moved += fabs(difference(&outputs, key->data));
        if (json_length(operations) == MAX_ENTRIES)
            continue;
        json_object *json = json_add_object(operations);
        json_set_text(json, "name", key->data);
        json_set_pair(json, "counts", count_of(&outputs, 0, key->data),
                      count_of(&outputs, 1, key->data));
    }
    for (int side = 0; side < 2; side++) {
        g_autoptr(GList) items = g_hash_table_get_values(outputs.sides[side]);
        for (GList *item = items; item; item = item->next)
            total += ((Item *)item->data)->count;
    }
    evidence->operations_moved = moved / MAX(total, 1);
    return TRUE;
}
