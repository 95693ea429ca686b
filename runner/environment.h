/* The controlled environment of builds and benchmarks. */
#pragma once

#include "model/config.h"

/* Adds to config->env what a job takes from this process: the variables that steer compilers and
 * find tools, and those that its commands name. The job then runs the same wherever it is resumed.
 * Only for commands that the user gave, never for a config that somebody pushed. */
void environment_capture(Config *config);

/* The whole environment for a command in the checkout `root`. Search paths that lead into the
 * user's `work_tree` (or NULL) lead into the checkout first. */
GStrv environment_for(const Config *config, const char *work_tree, const char *root);

/* Sets each NAME=value of `settings` (or NULL) in `env`, which it takes over. */
GStrv environment_merge(GStrv env, const char *const *settings);
