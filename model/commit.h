/* The name of a commit or a tree. */
#pragma once

#include <glib.h>
#include <string.h>

/* A full id in lower-case hex; empty where there is none. Copied by assignment. */
typedef struct {
    char hex[41];
} CommitId;

static inline CommitId commit_id_from(const char *hex)
{
    CommitId id = {{0}};
    g_strlcpy(id.hex, hex ? hex : "", sizeof id.hex);
    return id;
}

static inline gboolean commit_id_equal(const CommitId *a, const CommitId *b)
{
    return strcmp(a->hex, b->hex) == 0;
}
