/* Models of other tools' procedures, on linear histories. Each appends the commits that the tool
 * would blame to `blamed` (guint), the main one first. */
#pragma once

#include "bench/sim/world.h"

/* `git bisect run` with hyperfine's defaults, and a threshold midway between the ends. */
void peer_git_bisect(World *world, GArray *blamed);

/* `asv find`: keeps the half whose ends differ more. */
void peer_asv_find(World *world, GArray *blamed);

/* Chromium's Pinpoint, which keeps each commit's samples for all comparisons with it. */
void peer_pinpoint(World *world, GArray *blamed);

/* The same with fresh, interleaved samples for each comparison, which suits a noisy machine. */
void peer_pinpoint_paired(World *world, GArray *blamed);
