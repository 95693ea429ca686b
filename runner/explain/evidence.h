/* All that is known of two builds, joined: what detectors read, and where findings go. */
#pragma once

#include "model/json_pair.h"
#include "runner/explain/code.h"
#include "runner/explain/explain.h"
#include "runner/explain/profile.h"
#include "runner/explain/source.h"
#include "runner/explain/trace.h"

#define EVIDENCE_ALLOW_PERF                                                                        \
    "Run `sysctl kernel.perf_event_paranoid=2` as root; in a container, allow perf_event_open "    \
    "too."

typedef struct {
    Subject subject;
    Sources *sources;
    Profile *profile;
    Trace *trace;   /* NULL where none could be had */
    double seconds; /* of a run, in user code */
} Side;

/* One function, in both builds. */
typedef struct {
    const char *name;
    const Image *image;
    Function *sides[2]; /* NULL where that build lacks it */
    double seconds[2];  /* callees aside */
    gboolean differs;
    gboolean explained; /* a finding accounts for it */
} Match;

typedef struct {
    const ExplainRequest *request;
    Side sides[2];
    int slow, fast;          /* indices of the worse and the better side */
    gboolean speed;          /* the metric is one of speed, so time can account for it */
    double change_seconds;   /* what there is to account for; not negative */
    double operations_moved; /* the share of the op profile that differs; NAN without one */
    GPtrArray *matches;      /* of Match: the sampled functions, largest difference first */
    GHashTable *matched;     /* Function to its Match */
    json_object *findings, *explanation;
} Evidence;

Evidence *evidence_new(const ExplainRequest *request);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

/* Fills `matches`, once the profiles and each side's `seconds` are there. */
void evidence_match(Evidence *evidence);
/* The Match of a function of `side`, sampled or not. */
Match *evidence_find(Evidence *evidence, int side, Function *function);
/* On the slow side, the nearest `wanted` caller at most `depth` calls above `match`, in the
 * heaviest of the stacks that end in it and have one. NULL if none has. */
Match *evidence_caller(Evidence *evidence, const Match *match, gsize depth,
                       gboolean wanted(const Evidence *evidence, const Match *caller));

/* The time that so many of a side's samples stand for. */
double evidence_seconds(const Evidence *evidence, int side, double samples);
/* The part of the change that so much time is, from 0 to 1. */
double evidence_share(const Evidence *evidence, double seconds);
/* The time that a function takes on the slow side beyond what it takes on the fast one. */
double evidence_gain(const Evidence *evidence, const Match *match);
/* Whether it takes enough of the slow side's time to matter. */
gboolean evidence_is_hot(const Evidence *evidence, const Match *match);
/* Whether its two times are further apart than sampling would put them by chance. */
gboolean evidence_moved(const Evidence *evidence, const Match *match);

/* Says what could not be had, once for each `what` and `reason`. */
void evidence_limit(Evidence *evidence, const char *what, const char *fix, const char *reason, ...)
    G_GNUC_PRINTF(4, 5);
