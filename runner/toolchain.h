/* The compilers that a build would find, and the wrappers that stand in for them. */
#pragma once

#include <glib.h>

typedef struct {
    char *hash;      /* changes when a compiler, the linker or the C library does */
    char *libraries; /* changes when installed headers or static libraries may have */
    char *wrappers;  /* the folder to put first on PATH */
    char *ccache;    /* its path, or NULL where it is not installed */
} Toolchain;

/* Looks along the PATH of `env`, and at its CC and CXX. */
Toolchain *toolchain_find(char **env, GError **error);
void toolchain_free(Toolchain *toolchain);
