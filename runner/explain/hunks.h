/* The source diff, as it bears on the machine code. */
#pragma once

#include "runner/explain/evidence.h"

/* Turns a line of `side` into the same line of the other side. FALSE where `diff` changes it. */
gboolean hunks_follow(const GArray *diff, int side, SourceLine *line);

/* Adds "hunks": those that reach the functions in `matches`. */
void hunks_report(Evidence *evidence, const GPtrArray *matches);
