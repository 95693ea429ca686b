/* Reads DWARF's line tables and inlined calls, and the source text that they point to. */
#include "runner/explain/source.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Larger files are generated, and nobody reads them. */
#define SOURCE_MAX_BYTES (32 << 20)
/* In characters; the rest of a line is cut off. */
#define SOURCE_MAX_WIDTH 200

typedef struct {
    Range range;
    Dwarf_Die die;
    GHashTable *paths; /* DWARF's name of a file, by address, to ours */
} Unit;

struct Sources {
    char *root;
    GHashTable *files;
};

/* `path` relative to `root`, if it is a file in there once links are followed. Debug information
 * comes from the revision, which must not be able to show us the machine's other files. */
static const char *inside(const char *root, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, root);
    g_autofree char *real = realpath(absolute, NULL);
    if (!real || !g_str_has_prefix(real, root) || real[strlen(root)] != G_DIR_SEPARATOR ||
        !g_file_test(real, G_FILE_TEST_IS_REGULAR))
        return NULL;
    return g_intern_string(real + strlen(root) + 1);
}

static void unit_clear(gpointer unit)
{
    g_hash_table_unref(((Unit *)unit)->paths);
}

static int compare_units(gconstpointer a, gconstpointer b)
{
    guint64 left = ((const Unit *)a)->range.start, right = ((const Unit *)b)->range.start;
    return (left > right) - (left < right);
}

static int compare_to_unit(const void *address, const void *unit)
{
    const Range *range = &((const Unit *)unit)->range;
    return *(const guint64 *)address < range->start ? -1 : *(const guint64 *)address >= range->end;
}

/* libdw finds units by .debug_aranges, which clang does not write, so we keep our own table. */
static GArray *read_units(const Image *image)
{
    GArray *units = g_array_new(FALSE, FALSE, sizeof(Unit));
    g_array_set_clear_func(units, unit_clear);
    Dwarf_Addr bias, base, start, end;
    Dwarf *dwarf = image->own && image->module ? dwfl_module_getdwarf(image->module, &bias) : NULL;
    Dwarf_Die die;
    for (Dwarf_CU *cu = NULL; dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL);) {
        g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
            /* The linker leaves what it dropped at address 0 or 1. */
            if (start <= 1 || start == end)
                continue;
            Unit unit = {{start, end}, die, g_hash_table_ref(paths)};
            g_array_append_val(units, unit);
        }
    }
    g_array_sort(units, compare_units);
    return units;
}

static Unit *find_unit(Place place)
{
    Image *image = place.function->image;
    if (!image->units)
        image->units = read_units(image);
    if (!image->units->len)
        return NULL;
    return bsearch(&place.address, image->units->data, image->units->len, sizeof(Unit),
                   compare_to_unit);
}

/* With the checkout mapped to ".", a relative name starts at the compiler's folder or the root. */
static const char *unit_path(Unit *unit, const char *root, const char *name)
{
    const char *path = NULL;
    if (!name || g_hash_table_lookup_extended(unit->paths, name, NULL, (gpointer *)&path))
        return path;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
    if (folder && !g_path_is_absolute(name)) {
        g_autofree char *joined = g_build_filename(folder, name, NULL);
        path = inside(root, joined);
    }
    if (!path)
        path = inside(root, name);
    g_hash_table_insert(unit->paths, (gpointer)name, (gpointer)path);
    return path;
}

SourceLine source_line(Place place)
{
    SourceLine found = {0};
    Unit *unit = find_unit(place);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->die, place.address) : NULL;
    if (line && dwarf_lineno(line, &found.line) == 0 && found.line > 0)
        found.file = unit_path(unit, place.function->image->root, dwarf_linesrc(line, NULL, NULL));
    return found;
}

const char *source_unit(Place place)
{
    Unit *unit = find_unit(place);
    return unit ? unit_path(unit, place.function->image->root, dwarf_diename(&unit->die)) : NULL;
}

GPtrArray *source_files(Place place)
{
    GPtrArray *paths = g_ptr_array_new();
    Unit *unit = find_unit(place);
    Dwarf_Files *files;
    size_t count;
    if (!unit || dwarf_getsrcfiles(&unit->die, &files, &count) != 0)
        return paths;
    for (size_t i = 0; i < count; i++) {
        const char *name = dwarf_filesrc(files, i, NULL, NULL);
        const char *path = unit_path(unit, place.function->image->root, name);
        if (path)
            g_ptr_array_add(paths, (gpointer)path);
    }
    return paths;
}

static gboolean is_inlined_call(Dwarf_Die *die, const Function *caller, const char *name)
{
    Dwarf_Addr base, start, end;
    if (dwarf_tag(die) != DW_TAG_inlined_subroutine ||
        dwarf_ranges(die, 0, &base, &start, &end) <= 0 ||
        image_place(caller->image, start).function != caller)
        return FALSE;
    Dwarf_Attribute attribute;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    if (!symbol)
        symbol = dwarf_diename(die);
    if (!symbol)
        return FALSE;
    /* A static function of C++ has no linkage name, and `name` may carry parameters or a file. */
    g_autofree char *called = function_name(symbol);
    return g_str_has_prefix(name, called) && strchr("( ", name[strlen(called)]);
}

gboolean source_inlines(const Function *caller, const char *name)
{
    if (!caller->ranges->len)
        return FALSE;
    Unit *unit = find_unit(function_entry(caller));
    if (!unit)
        return FALSE;
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    g_array_append_val(pending, unit->die);
    while (pending->len) {
        Dwarf_Die parent = g_array_index(pending, Dwarf_Die, pending->len - 1), die;
        g_array_set_size(pending, pending->len - 1);
        for (int end = dwarf_child(&parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
            if (is_inlined_call(&die, caller, name))
                return TRUE;
            g_array_append_val(pending, die);
        }
    }
    return FALSE;
}

Sources *sources_new(const char *root)
{
    Sources *sources = g_new0(Sources, 1);
    sources->root = realpath(root, NULL);
    sources->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return sources;
}

void sources_free(Sources *sources)
{
    g_hash_table_unref(sources->files);
    g_free(sources->root);
    g_free(sources);
}

const GPtrArray *sources_lines(Sources *sources, const char *file)
{
    GPtrArray *lines = g_hash_table_lookup(sources->files, file);
    if (lines)
        return lines;
    lines = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(sources->files, g_strdup(file), lines);
    if (!sources->root || !inside(sources->root, file))
        return lines;
    g_autofree char *path = g_build_filename(sources->root, file, NULL);
    g_autofree char *text = NULL;
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size <= SOURCE_MAX_BYTES)
        g_file_get_contents(path, &text, NULL, NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        g_ptr_array_add(lines, g_utf8_make_valid(g_strchomp(line), -1));
    return lines;
}

char *sources_text(Sources *sources, SourceLine line)
{
    const GPtrArray *lines = line.file ? sources_lines(sources, line.file) : NULL;
    if (!lines || line.line < 1 || (guint)line.line > lines->len)
        return NULL;
    const char *text = lines->pdata[line.line - 1];
    text += strspn(text, " \t");
    return g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), SOURCE_MAX_WIDTH));
}
