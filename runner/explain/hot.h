/* Which lines of a checkout's source a benchmark spends its time in. */
#pragma once

#include "runner/runner.h"

typedef struct {
    const char *file; /* relative to the checkout; interned */
    char *text;       /* trimmed; no other line of the file has the same */
    /* Of all samples, from 0 to 1. Each line of a macro has that of all the lines that use it. */
    double share;
} HotLine;

/* Profiles one run of `build`, which needs debug information. Returns an array of HotLine, hottest
 * first, that owns their text: the lines with samples, and the definitions of the macros that those
 * use, directly or not. It is empty where nothing could be learnt: the program is stripped or not
 * the checkout's, or the kernel refuses to profile. */
GArray *hot_lines(Runner *runner, const Build *build, const Benchmark *benchmark, GError **error);
