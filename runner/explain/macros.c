/* Reads macro definitions from source text, and follows their uses. */
#include "runner/explain/macros.h"

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static void macro_free(gpointer data)
{
    Macro *macro = data;
    g_free(macro->name);
    g_free(macro->body);
    g_free(macro);
}

Macros *macros_new(void)
{
    Macros *macros = g_new0(Macros, 1);
    macros->all = g_ptr_array_new_with_free_func(macro_free);
    macros->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    macros->files = g_hash_table_new(NULL, NULL);
    return macros;
}

void macros_free(Macros *macros)
{
    g_hash_table_unref(macros->by_name);
    g_hash_table_unref(macros->files);
    g_ptr_array_unref(macros->all);
    g_free(macros);
}

static void add_macro(Macros *macros, Macro *macro)
{
    GPtrArray *namesakes = g_hash_table_lookup(macros->by_name, macro->name);
    if (!namesakes) {
        namesakes = g_ptr_array_new();
        g_hash_table_insert(macros->by_name, macro->name, namesakes);
    }
    g_ptr_array_add(namesakes, macro);
    g_ptr_array_add(macros->all, macro);
}

void macros_read(Macros *macros, Sources *sources, const char *file)
{
    file = g_intern_string(file);
    if (!g_hash_table_add(macros->files, (gpointer)file))
        return;
    g_autoptr(GRegex) define = g_regex_new("^\\s*#\\s*define\\s+(\\w+)", 0, 0, NULL);
    const GPtrArray *lines = sources_lines(sources, file);
    for (guint i = 0; i < lines->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!strchr(lines->pdata[i], '#') || !g_regex_match(define, lines->pdata[i], 0, &match))
            continue;
        Macro macro = {.name = g_match_info_fetch(match, 1), .file = file, .first = i + 1};
        GString *body = g_string_new(lines->pdata[i]);
        while (g_str_has_suffix(lines->pdata[i], "\\") && i + 1 < lines->len)
            g_string_append(body, lines->pdata[++i]);
        macro.last = i + 1;
        macro.body = g_string_free(body, FALSE);
        add_macro(macros, g_memdup2(&macro, sizeof macro));
    }
}

void macros_use(Macros *macros, const char *text, double weight)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, (gpointer)text);
    macros->uses++;
    while (pending->len) {
        text = g_ptr_array_steal_index(pending, pending->len - 1);
        for (size_t length; text && *text; text += MAX(length, 1)) {
            length = strspn(text, WORD);
            g_autofree char *word = g_strndup(text, length);
            const GPtrArray *namesakes = g_hash_table_lookup(macros->by_name, word);
            for (guint i = 0; namesakes && i < namesakes->len; i++) {
                Macro *macro = namesakes->pdata[i];
                if (macro->last_use == macros->uses)
                    continue;
                macro->last_use = macros->uses;
                macro->weight += weight;
                g_ptr_array_add(pending, macro->body);
            }
        }
    }
}
