/* How to build a repository and what to measure: .perfbisect.yml, with the options laid over it. */
#pragma once

#include "model/json.h"

#define CONFIG_FILE ".perfbisect.yml"
/* After parameters are expanded. */
#define CONFIG_MAX_BENCHMARKS 2000

/* Commands are shell text, run in the root of a checkout. What is not set is NULL. */
typedef struct {
    char *name;
    char *run;
    char *setup;      /* runs before each run, untimed */
    char *input;      /* the file to give as standard input */
    GStrv env;        /* NAME=value, parameters among them */
    char *metric;     /* what to follow; unset, the time, or the figures that it prints */
    char *format;     /* of the figures that it prints or writes */
    char *output;     /* the file that it writes them to, in place of standard output */
    char *figure;     /* which of several benchmarks in that output to follow */
    char *pattern;    /* a regular expression whose first group is the figure */
    char *unit;       /* of figures that do not state theirs */
    char *better;     /* "higher" or "lower", for figures that do not state it */
    char *remarks;    /* prints the optimizer's remarks, for explanations */
    char *op_profile; /* prints opcode counts, for explanations */
} Benchmark;

typedef struct {
    GStrv build;  /* alternatives, tried in order; NULL where there is nothing to build */
    char *patch;  /* a file to apply to every revision */
    char *suite;  /* a file or folder of which every revision gets the same copy */
    GStrv env;    /* NAME=value, for builds and benchmarks */
    GStrv events; /* further counters to record */
    GStrv skip;   /* revisions and ranges never to measure */
    GStrv branches;
    double threshold;      /* in percent; 0 for the job's default */
    double budget;         /* in seconds; 0 for the job's default */
    double timeout;        /* for one run */
    double build_timeout;  /* for one build */
    GPtrArray *benchmarks; /* of Benchmark */
} Config;

/* The defaults, with no benchmarks. */
Config *config_new(void);
/* Reads YAML. `name` is for messages. */
Config *config_parse(const char *name, const char *text, size_t length, GError **error);
json_object *config_to_json(const Config *config);
/* Reads the text of what config_to_json gave. */
Config *config_restore(const char *json, GError **error);
Config *config_copy(const Config *config);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* Appends a benchmark with only its name set. */
Benchmark *config_add_benchmark(Config *config, const char *name);
/* NULL where there is none of that name. */
Benchmark *config_find_benchmark(const Config *config, const char *name);
/* Keeps only the benchmarks in `names`. A name without parameters picks all its variants, and
 * "BENCHMARK/FIGURE" picks one of the benchmarks that a process reports on. */
gboolean config_select(Config *config, const char *const *names, GError **error);

/* Whether its settings make sense together. */
gboolean benchmark_check(const Benchmark *benchmark, GError **error);
json_object *benchmark_to_json(const Benchmark *benchmark);
/* Whether what is followed is the time that its process takes. */
gboolean benchmark_is_timed(const Benchmark *benchmark);
