/* One attempt at running a job: what its driver builds, measures and reports through. Everything
 * is stored as it happens, so the next attempt carries on by replaying it. */
#pragma once

#include "model/job.h"
#include "runner/runner.h"
#include "store/store.h"

/* Who watches. Any member may be NULL; they are called on the job's thread. */
typedef struct {
    void (*progress)(const Job *job, void *data); /* job->progress has changed */
    void (*report)(const Job *job, void *data);   /* job->report is ready, or has grown */
    void *data;
} Observer;

typedef struct {
    Store *store;
    Job *job;
    Repo *repo;
    Runner *runner;
    GCancellable *cancellable;
    Observer observer;
    json_object *notes; /* what the user should know, for the report */
    gint64 charged;     /* the time up to which job->seconds counts */
    gint64 stored;      /* when the progress was last stored */
    gint64 next_pair;
    char *snapshot;
    GArray *prefetched; /* of BuildRequest */
} Session;

/* `job`, `store` and the rest are borrowed. */
Session *session_open(Store *store, Job *job, const Site *site, const Observer *observer,
                      GCancellable *cancellable, GError **error);
void session_close(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_close)

/* runner_build(), recorded in the job. */
Build *session_build(Session *session, const BuildRequest *request, GError **error);
/* runner_prefetch(), counted in the job's cost. The request has no `env`. */
void session_prefetch(Session *session, const BuildRequest *request);

/* runner_warm_up(), tried a few times where it fails, as benchmarks do now and then. A failure that
 * stays is stored, with its log, as a lone sample whose purpose is "warm-up". */
const Footprint *session_warm_up(Session *session, const Build *build, const Benchmark *benchmark,
                                 double cut_after, GError **error);

/* The id under which this machine's samples of `benchmark` are stored; 0 on failure. */
gint64 session_context(Session *session, const Benchmark *benchmark, GError **error);

/* Measures one pair in random order, and stores each sample as it is taken. builds[0] is the
 * earlier revision; both are at one offset. `options` may be NULL. */
SamplePair *session_measure(Session *session, const Build *const builds[2],
                            const Benchmark *benchmark, const char *purpose,
                            const RunOptions *options, GError **error);
/* Likewise for several, which run at once as far as runner_machines() goes. Of each request, only
 * the builds, the benchmark and the options count. Returns their SamplePairs, in order. */
GPtrArray *session_measure_all(Session *session, const PairRequest *requests, guint count,
                               const char *purpose, GError **error);

/* Of SamplePair: the job's complete pairs of `benchmark` that can be compared with new ones. */
GPtrArray *session_replay(Session *session, const Benchmark *benchmark, GError **error);

/* The job's progress, to which a driver may add keys before session_step(). A terminal shows
 * "candidates" and "seconds_left". */
json_object *session_progress(Session *session);
/* Says what is being done now, as in "building 4bb30f46". */
gboolean session_step(Session *session, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Adds a sentence to the report's "notes", once. */
void session_note(Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes over `report` (which may be the job's own, grown), adds the job's id, ends, notes and cost,
 * stores it, and shows it. */
gboolean session_publish(Session *session, json_object *report, GError **error);

/* An object with a commit's id, subject, author and time. */
json_object *session_describe(Session *session, const CommitId *commit);
