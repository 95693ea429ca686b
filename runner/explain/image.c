/* Reads the symbols and the loaded bytes of programs and libraries, with libdw. */
#include "runner/explain/image.h"

#include <gelf.h>
#include <libiberty/demangle.h>
#include <stdlib.h>

struct Images {
    char *root;
    GHashTable *by_path;
};

typedef struct {
    Range range;
    const char *name;
    const char *unit;
    gboolean is_code;
    Function *function; /* NULL for data */
} Symbol;

char *function_name(const char *symbol)
{
    g_autofree char *bare = g_strndup(symbol, strcspn(symbol, ".@"));
    /* Rust's names hold dots of their own, so the whole symbol is tried too. */
    char *name = cplus_demangle(bare, DMGL_AUTO | DMGL_PARAMS);
    if (!name)
        name = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS);
    return name ? name : g_strdup(*bare ? bare : symbol);
}

static Function *function_new(Image *image, char *name, const char *unit)
{
    Function *function = g_new0(Function, 1);
    *function = (Function){image, name, unit, g_array_new(FALSE, FALSE, sizeof(Range)), NULL};
    g_hash_table_insert(image->functions, name, function);
    return function;
}

static void function_free(gpointer data)
{
    Function *function = data;
    g_free(function->name);
    g_array_unref(function->ranges);
    g_clear_pointer(&function->code, g_array_unref);
    g_free(function);
}

/* By address. Among aliases, the plainest name comes first: "malloc" before "__libc_malloc". */
static int compare_symbols(gconstpointer left, gconstpointer right)
{
    const Symbol *a = left, *b = right;
    if (a->range.start != b->range.start)
        return a->range.start < b->range.start ? -1 : 1;
    int longer = (int)strlen(a->name) - (int)strlen(b->name);
    return longer ? longer : strcmp(a->name, b->name);
}

/* Static functions of one name in several files are told apart by the file. */
static void add_to_function(Image *image, Symbol *symbol)
{
    g_autofree char *name = function_name(symbol->name);
    gboolean is_part = strchr(symbol->name, '.') != NULL;
    Function *function = g_hash_table_lookup(image->functions, name);
    if (function && function->unit && symbol->unit && strcmp(function->unit, symbol->unit) != 0) {
        g_autofree char *plain = g_steal_pointer(&name);
        name = g_strdup_printf("%s (%s)", plain, symbol->unit);
        function = g_hash_table_lookup(image->functions, name);
    }
    if (!function)
        function = function_new(image, g_steal_pointer(&name), symbol->unit);
    g_array_insert_val(function->ranges, is_part ? function->ranges->len : 0, symbol->range);
    symbol->function = function;
}

static void read_symbols(Image *image)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Symbol));
    const char *unit = NULL;
    for (int i = 1, count = dwfl_module_getsymtab(image->module); i < count; i++) {
        GElf_Sym entry;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(image->module, i, &entry, &start, NULL, NULL, NULL);
        if (!name)
            continue;
        int type = GELF_ST_TYPE(entry.st_info);
        if (type == STT_FILE)
            unit = *name ? name : NULL;
        Symbol symbol = {.range = {start, start + entry.st_size},
                         .name = name,
                         .unit = GELF_ST_BIND(entry.st_info) == STB_LOCAL ? unit : NULL,
                         .is_code = type == STT_FUNC};
        if (entry.st_size && entry.st_shndx != SHN_UNDEF && (symbol.is_code || type == STT_OBJECT))
            g_array_append_val(all, symbol);
    }
    g_array_sort(all, compare_symbols);
    for (guint i = 0; i < all->len; i++) {
        Symbol *symbol = &g_array_index(all, Symbol, i);
        if (i > 0 && symbol->range.start == symbol[-1].range.start)
            continue;
        g_array_append_val(image->symbols, *symbol);
    }
    /* Cold parts lie before their functions, but must not pass for the main part. */
    for (int cold = 0; cold < 2; cold++) {
        for (guint i = 0; i < image->symbols->len; i++) {
            Symbol *symbol = &g_array_index(image->symbols, Symbol, i);
            if (symbol->is_code && (strstr(symbol->name, ".cold") != NULL) == cold)
                add_to_function(image, symbol);
        }
    }
}

/* Notes which symbol the dynamic linker puts into each slot that `section` relocates. */
static void read_imports(Image *image, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Scn *table = elf_getscn(image->elf, header->sh_link);
    GElf_Shdr table_header;
    GElf_Rela slot;
    if (!gelf_getshdr(table, &table_header))
        return;
    for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &slot); i++) {
        GElf_Sym entry;
        if (!gelf_getsym(elf_getdata(table, NULL), GELF_R_SYM(slot.r_info), &entry))
            continue;
        char *name = elf_strptr(image->elf, table_header.sh_link, entry.st_name);
        if (name && *name)
            g_hash_table_insert(image->imports, GSIZE_TO_POINTER(slot.r_offset), name);
    }
}

static void read_file(Image *image)
{
    /* Debug files are looked for on this machine only, never through debuginfod. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    image->session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(image->session, image->name, image->path, -1, 0, true);
    dwfl_report_end(image->session, NULL, NULL);
    GElf_Addr bias;
    GElf_Ehdr file;
    Elf *elf = module ? dwfl_module_getelf(module, &bias) : NULL;
    if (!elf || !gelf_getehdr(elf, &file))
        return;
    image->module = module;
    image->elf = elf;
    image->x86_64 = file.e_machine == EM_X86_64;
    image->fixed = file.e_type == ET_EXEC;
    image->stripped = TRUE;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        if (header.sh_type == SHT_SYMTAB)
            image->stripped = FALSE;
        if (header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
            read_imports(image, section, &header);
    }
    read_symbols(image);
}

static char *image_name(const Image *image)
{
    if (!g_path_is_absolute(image->path) || g_str_has_prefix(image->path, "//"))
        return g_strdup(strcmp(image->path, "[vdso]") == 0 ? "vdso" : "generated code");
    char *name = image->own ? g_strdup(image->path + strlen(image->root) + 1)
                            : g_path_get_basename(image->path);
    /* A library stays the same one when its version changes. */
    char *version = strstr(name, ".so.");
    if (version)
        version[strlen(".so")] = '\0';
    return name;
}

static void image_free(gpointer data)
{
    Image *image = data;
    g_hash_table_unref(image->functions);
    g_hash_table_unref(image->imports);
    g_array_unref(image->symbols);
    g_clear_pointer(&image->units, g_array_unref);
    dwfl_end(image->session);
    g_free(image->path);
    g_free(image->name);
    g_free(image);
}

Images *images_new(const char *root)
{
    Images *images = g_new0(Images, 1);
    images->root = realpath(root, NULL);
    if (!images->root)
        images->root = g_strdup(root);
    images->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, image_free);
    return images;
}

void images_free(Images *images)
{
    g_hash_table_unref(images->by_path);
    g_free(images->root);
    g_free(images);
}

Image *images_open(Images *images, const char *path)
{
    Image *image = g_hash_table_lookup(images->by_path, path);
    if (image)
        return image;
    image = g_new0(Image, 1);
    g_hash_table_insert(images->by_path, g_strdup(path), image);
    /* The path comes out of the sandbox, so a link must not pass a file off as the checkout's. */
    char *real = g_path_is_absolute(path) ? realpath(path, NULL) : NULL;
    image->path = real ? real : g_strdup(path);
    image->root = images->root;
    image->own = g_str_has_prefix(image->path, images->root) &&
                 image->path[strlen(images->root)] == G_DIR_SEPARATOR;
    image->name = image_name(image);
    image->functions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, function_free);
    image->imports = g_hash_table_new(NULL, NULL);
    image->symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
    image->rest = function_new(image, g_strdup_printf("[%s]", image->name), NULL);
    if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR))
        read_file(image);
    return image;
}

static gboolean has_name(gpointer path G_GNUC_UNUSED, gpointer image, gpointer name)
{
    return strcmp(((Image *)image)->name, name) == 0;
}

Image *images_find(const Images *images, const char *name)
{
    return g_hash_table_find(images->by_path, has_name, (gpointer)name);
}

guint64 image_address(const Image *image, guint64 offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return offset;
}

const guint8 *image_bytes(const Image *image, guint64 address, size_t *size)
{
    size_t file_size = 0;
    const guint8 *file = image->elf ? (guint8 *)elf_rawfile(image->elf, &file_size) : NULL;
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(image->elf, i, &segment); i++) {
        guint64 into = address - segment.p_vaddr;
        guint64 offset = segment.p_offset + into;
        if (segment.p_type == PT_LOAD && into < segment.p_filesz && offset < file_size) {
            *size = MIN(segment.p_filesz - into, file_size - offset);
            return file + offset;
        }
    }
    *size = 0;
    return NULL;
}

static int compare_to_symbol(const void *address, const void *symbol)
{
    const Range *range = &((const Symbol *)symbol)->range;
    return *(const guint64 *)address < range->start ? -1 : *(const guint64 *)address >= range->end;
}

static const Symbol *find_symbol(const Image *image, guint64 address)
{
    const GArray *symbols = image->symbols;
    if (!symbols->len)
        return NULL;
    return bsearch(&address, symbols->data, symbols->len, sizeof(Symbol), compare_to_symbol);
}

Place image_place(const Image *image, guint64 address)
{
    const Symbol *symbol = find_symbol(image, address);
    return (Place){symbol && symbol->function ? symbol->function : image->rest, address};
}

static char *section_name(const Image *image, guint64 address)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(image->elf, &names);
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(image->elf, section), &header);)
        if (header.sh_flags & SHF_ALLOC && address - header.sh_addr < header.sh_size)
            return g_strdup(elf_strptr(image->elf, names, header.sh_name));
    return NULL;
}

char *image_describe(const Image *image, guint64 address)
{
    const Symbol *symbol = find_symbol(image, address);
    if (!symbol) {
        const char *import = g_hash_table_lookup(image->imports, GSIZE_TO_POINTER(address));
        return import ? function_name(import) : section_name(image, address);
    }
    if (symbol->function)
        return g_strdup(symbol->function->name);
    g_autofree char *name = function_name(symbol->name);
    guint64 into = address - symbol->range.start;
    return into ? g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", name, into) : g_strdup(name);
}
