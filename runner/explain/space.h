/* The address space of a recorded process: which code lay where. */
#pragma once

#include "runner/exec/record.h"
#include "runner/explain/image.h"

typedef struct Space Space;

Space *space_new(Images *images);
void space_free(Space *space);

/* Gives it the mappings of `parent`, or none for NULL. */
void space_reset(Space *space, const Space *parent);
/* A mapping hides those that it overlaps. */
void space_map(Space *space, const Mapping *mapping, const char *path);
Place space_place(Space *space, guint64 address);

/* The functions on a copied stack, innermost first, by their unwind tables: frame pointers are not
 * needed. Where the copy ends before the stack does, the last entry is NULL. */
GPtrArray *space_unwind(Space *space, const Registers *registers, const void *stack, size_t size);
