/* What jobs built and measured. Each record is committed as it is added. */
#pragma once

#include "model/job.h"
#include "store/store.h"

/* Samples can be compared only where all of this is the same. */
typedef struct {
    const char *benchmark, *definition, *machine, *toolchain;
} Context;

/* The id of `context`, which is added if it is new; 0 on failure. */
gint64 store_context(Store *store, const Context *context, GError **error);

/* The number for a job's next pair; 0 on failure. */
gint64 store_next_pair(Store *store, gint64 job, GError **error);
/* Adds one side of `pair`. Adding it again changes nothing. */
gboolean store_add_sample(Store *store, gint64 job, gint64 context, const SamplePair *pair,
                          int side, GError **error);

typedef struct {
    gint64 job;
    gint64 context; /* 0 for all */
    gint64 after;   /* only pairs with a higher number */
    gint64 limit;   /* of pair numbers to look at; 0 for all */
} PairFilter;

/* Of SamplePair, in the order measured, incomplete ones too. */
GPtrArray *store_pairs(Store *store, const PairFilter *filter, GError **error);

typedef struct {
    CommitId commit;
    int offset;
    const char *variant; /* further settings; "" for none */
    gboolean cached;     /* this job did not have to build it */
    double seconds;
    const char *failure, *log; /* NULL where it built */
} BuildRecord;

/* Notes that a job used a build. One that the job made stays so when it is found cached later. */
gboolean store_add_build(Store *store, gint64 job, const BuildRecord *record, GError **error);
/* A job's builds, as objects with commit, offset, variant, cached, seconds, failure and log. */
json_object *store_builds(Store *store, gint64 job, GError **error);

/* What a job has cost: an object with builds, relinks, runs and measuring_seconds. */
json_object *store_cost(Store *store, gint64 job, GError **error);
