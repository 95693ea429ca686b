/* A piece of work on one repository, and what it has recorded. */
#pragma once

#include "model/commit.h"
#include "model/config.h"
#include "model/sample.h"

typedef enum {
    JOB_OPEN, /* a bisection that still lacks its good or its bad mark */
    JOB_QUEUED,
    JOB_RUNNING, /* or its process was killed: see job_is_held() */
    JOB_INTERRUPTED,
    JOB_DONE,
    JOB_FAILED,
    JOB_CANCELLED,
} JobState;

/* The names of JobState, in the database and the API. */
extern const char *const job_state_names[];

typedef struct {
    gint64 id;
    char *repository; /* its location */
    char *kind;       /* names its driver: "bisect", "compare", ... */
    JobState state;
    gboolean for_daemon;
    int priority; /* higher runs first */
    CommitId older, newer;
    Config *config;
    json_object *options; /* particular to the kind */
    char *snapshot;       /* the name of its copy of the workload */
    guint32 seed;
    json_object *progress; /* or NULL */
    json_object *report;   /* or NULL */
    char *error;           /* why it failed */
    double seconds;        /* spent running it, over all attempts */
    gint64 created, updated;
} Job;

/* An open job with no options. Takes over `config`. */
Job *job_new(const char *repository, const char *kind, Config *config);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/* Whoever runs a job holds its lock. Returns the descriptor, or -1 with PB_ERROR_BUSY. */
int job_hold(gint64 id, GError **error);
gboolean job_is_held(gint64 id);

/* What the user said of a revision. */
typedef struct {
    CommitId commit;
    char kind[8]; /* "good", "bad" or "skip" */
} Mark;

/* Two runs made back to back. Side 0 is the earlier revision. */
typedef struct {
    gint64 number;
    char *benchmark;
    char *purpose; /* the driver's word for why it was measured */
    int offset;
    CommitId commits[2];
    Sample *samples[2]; /* NULL where an interruption came between the two */
} SamplePair;

void sample_pair_free(SamplePair *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SamplePair, sample_pair_free)
json_object *sample_pair_to_json(const SamplePair *pair);
