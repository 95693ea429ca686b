/* The options that say what to build and measure, and how they lie over .perfbisect.yml. */
#pragma once

#include "model/config.h"
#include "repo/repo.h"

typedef struct Settings Settings;

Settings *settings_new(void);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Has `context` read the options into `settings`. */
void settings_add_options(Settings *settings, GOptionContext *context);
/* `command` is what followed `--`, or NULL. */
Config *settings_apply(const Settings *settings, Repo *repo, char **command, GError **error);
/* That as shell text. One word is such text already; several stay as they are, but for
 * $PERFBISECT_SUITE. */
char *settings_join_command(char **words);
