/* Which macros a piece of source text uses. Line tables show only where a macro is used, but a
 * change to its definition reaches that code all the same. */
#pragma once

#include "runner/explain/source.h"

typedef struct {
    char *name, *body;
    const char *file;
    int first, last; /* lines */
    double weight;   /* of the texts that use it */
    guint last_use;
} Macro;

typedef struct {
    GPtrArray *all; /* of Macro */

    GHashTable *by_name, *files;
    guint uses;
} Macros;

Macros *macros_new(void);
void macros_free(Macros *macros);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Macros, macros_free)

/* Adds the definitions in `file`, once. Those in every branch of an #if count. */
void macros_read(Macros *macros, Sources *sources, const char *file);
/* Adds `weight` to each macro that `text` names, or that those name in turn. `text` may be NULL. */
void macros_use(Macros *macros, const char *text, double weight);
