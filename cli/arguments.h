/* Reads a subcommand's arguments. */
#pragma once

#include "model/config.h"
#include "repo/repo.h"

/* What a subcommand takes. */
typedef struct {
    const char *usage;   /* its operands, for --help, as in "A [B]" */
    const char *summary; /* for --help */
    int min_operands, max_operands;
    const GOptionEntry *options; /* its own; may be NULL */
    gboolean json;               /* takes --json */
    gboolean repo;               /* works on a repository: the current one, or --repo */
    gboolean measures;           /* takes --build and the like, and `-- COMMAND...` */
} Syntax;

typedef struct {
    GStrv operands;
    gboolean json;
    Repo *repo; /* where the syntax asks for one */
    /* Where it measures: .perfbisect.yml with the options laid over it, narrowed to the benchmarks
     * asked for, of which there is at least one, and with the user's environment in `env`. */
    Config *config;
    gboolean typed; /* the benchmark was given as `-- COMMAND...` */
    gboolean no_explain;
} Arguments;

/* Prints the help and exits for --help. */
Arguments *arguments_parse(const Syntax *syntax, int argc, char **argv, GError **error);
void arguments_free(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_free)
