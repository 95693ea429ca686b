/* Confines builds and benchmarks with bubblewrap.
 *
 * A confined command sees the system's programs and libraries, its own folders, and an empty /tmp
 * and home. Paths are the same inside as outside. */
#pragma once

#include <glib.h>

typedef struct {
    gboolean network; /* for builds and benchmarks alike */
    GStrv readable;   /* further folders that the operator shows, such as a toolchain's */
} Sandbox;

/* Whether bubblewrap works here; if not, `error` says why and what to do. */
gboolean sandbox_check(GError **error);

/* Appends the words that run a command confined. Both lists are NULL-terminated. */
void sandbox_wrap(const Sandbox *sandbox, const char *const *readable, const char *const *writable,
                  GStrvBuilder *argv);
