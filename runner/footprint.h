/* Which files of a checkout a benchmark uses, and thereby whether two builds are one program. */
#pragma once

#include "model/sample.h"

typedef struct {
    Sample *sample; /* of the warm-up run */
    GStrv files;    /* sorted, relative to the checkout; NULL where they could not be watched */
    /* Equal for builds in which those files are the same, programs and libraries judged by their
     * loaded sections. Never 0. */
    guint64 identity;
    gboolean parallel; /* it ran on several cores at once, so pinning would throttle it */
} Footprint;

void footprint_free(Footprint *footprint);

/* Notes every file that is opened under a folder. */
typedef struct Watch Watch;
/* NULL where the system's limits do not allow it. */
Watch *watch_start(const char *root);
/* Frees the watch. Returns what was opened, with those of `named` that exist, or NULL where some
 * was missed. */
GStrv watch_finish(Watch *watch, const char *const *named);

/* A hash of `files` under `root`, and of `salt`. */
guint64 footprint_identity(const char *root, const char *const *files, const char *salt);
/* Whether any of `files` is a program or library under both roots, with other loaded sections. */
gboolean footprint_code_differs(const char *root, const char *other, const char *const *files);
/* Whether the file is a compiled program, library or object. */
gboolean footprint_is_binary(const char *path);
