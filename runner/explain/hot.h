/* Which of a checkout's functions and source files a benchmark spends its time in. */
#pragma once

#include "runner/runner.h"

typedef struct {
    char *name;
    double share; /* of all samples, callees aside; from 0 to 1 */
    /* Relative to the checkout; may be empty. With debug information, the compiled file and the
     * headers whose code ran in it. Without, the files that seem to define it. Headers that only
     * give it macros or types are not among them. */
    GStrv files;
} HotFunction;

/* Profiles one run of `build`, which needs no debug information. Returns an array of HotFunction,
 * hottest first, that owns their strings. It is empty where nothing could be learnt: the program
 * is stripped or not the checkout's, or the kernel refuses to profile. Time in other code, such as
 * the C library's, is left out, so the shares may add up to far less than 1. */
GArray *hot_functions(Runner *runner, const Build *build, const Benchmark *benchmark,
                      GError **error);
