/* One revision, checked out and built in a folder of its own, where it stays and runs. */
#pragma once

#include "model/commit.h"

/* The placement check links each side behind pads of 0, 16, 32 and 48 bytes. */
#define BUILD_OFFSET_STEP 16

typedef struct {
    CommitId commit;
    int offset;             /* the pad, in steps; 0 is the build as the user would make it */
    gboolean debug;         /* add debug information, which leaves the code as it is */
    gboolean retry;         /* do not believe a failure that an earlier job remembered */
    const char *const *env; /* further NAME=value settings for the build */
} BuildRequest;

typedef struct {
    CommitId commit;
    int offset;
    gboolean ok;
    char *failure;   /* why not, as in "make exited 2" */
    gboolean cached; /* it, or its failure, is from before this runner was opened */
    char *folder;    /* its entry in the cache */
    char *root;      /* the checkout, inside that */
    char *log;       /* the path of the build's output */
    double seconds;  /* what building it took */
    double bytes;    /* of its entry, where we made it */
    gboolean linked; /* something was linked through our wrapper, so offsets can be had */
    int lock;        /* keeps the cache from removing it */
} Build;

/* The last `bytes` of its log, from the start of a line. */
char *build_log_end(const Build *build, size_t bytes);

void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)
