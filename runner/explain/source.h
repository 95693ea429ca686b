/* From machine code back to the source, by debug information. Returned paths are relative to the
 * checkout and interned; code from files outside it has no source here. */
#pragma once

#include "runner/explain/image.h"

typedef struct {
    const char *file; /* NULL where unknown */
    int line;
} SourceLine;

/* The innermost line: that of an inlined function, but that which uses a macro. */
SourceLine source_line(Place place);
/* The file that was compiled to give `place`, or NULL. */
const char *source_unit(Place place);
/* That file, and those that it is known to include: the ones that gave it code or declarations. */
GPtrArray *source_files(Place place);
/* Whether a function called `name` was inlined into `caller`. */
gboolean source_inlines(const Function *caller, const char *name);

/* The text of a checkout's files, read once. */
typedef struct Sources Sources;
Sources *sources_new(const char *root);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* The lines of `file`, without their ends. Empty where it cannot be read. */
const GPtrArray *sources_lines(Sources *sources, const char *file);
/* One line, trimmed; NULL where it cannot be read. The caller frees it. */
char *sources_text(Sources *sources, SourceLine line);
