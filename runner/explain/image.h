/* The programs and libraries that one build's benchmark runs, and the functions in them.
 *
 * Addresses are those of the file, as objdump shows them, wherever it was loaded. Everything here
 * belongs to its Images. */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>

typedef struct Images Images;
typedef struct Image Image;

typedef struct {
    guint64 start, end;
} Range;

/* A function with the parts and clones that the compiler made of it, such as f.cold or f.isra.0. */
typedef struct {
    Image *image;
    char *name;
    const char *unit; /* the source file that the symbol table gives for a static one, or NULL */
    GArray *ranges;   /* of Range, the main part first; empty for an image's `rest` */
    GArray *code;     /* see runner/explain/code.h */
} Function;

typedef struct {
    Function *function;
    guint64 address;
} Place;

/* Where a function with ranges is entered. */
static inline Place function_entry(const Function *function)
{
    return (Place){(Function *)function, g_array_index(function->ranges, Range, 0).start};
}

struct Image {
    char *path;
    char *name;       /* the same in every build: its path in the checkout, or its base name */
    const char *root; /* of the checkout */
    gboolean own;     /* it lies in the checkout */
    gboolean stripped;
    gboolean x86_64;
    gboolean fixed;        /* not position-independent, so its code holds absolute addresses */
    Dwfl_Module *module;   /* NULL for generated code, and for a file that cannot be read */
    Elf *elf;              /* likewise */
    Function *rest;        /* stands for all code that has no symbol */
    GHashTable *functions; /* by name */
    GArray *units;         /* see runner/explain/source.h */

    Dwfl *session;
    GArray *symbols;
    GHashTable *imports;
};

Images *images_new(const char *root);
void images_free(Images *images);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Images, images_free)

/* The image that the kernel calls `path`. Never NULL. */
Image *images_open(Images *images, const char *path);
/* The open image called `name`, or NULL. */
Image *images_find(const Images *images, const char *name);

/* The address of the byte at `offset` in the file. */
guint64 image_address(const Image *image, guint64 offset);
/* The file's bytes from `address` to the end of their segment; NULL where there are none. */
const guint8 *image_bytes(const Image *image, guint64 address, size_t *size);
Place image_place(const Image *image, guint64 address);
/* What lies at `address`, in words that do not depend on where that is: "table+0x10", "memcpy"
 * for an import's slot, or a section's name. NULL outside the image. The caller frees it. */
char *image_describe(const Image *image, guint64 address);

/* A symbol as its Function is named: demangled, without the compiler's suffixes. */
char *function_name(const char *symbol);
