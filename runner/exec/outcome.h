/* What the supervisor tells its parent. */
#pragma once

#include "runner/exec/counters.h"

/* The supervisor's socket. It sends one Outcome there; if the other end closes first, it ends the
 * command. */
#define OUTCOME_FD 3
/* A lock that the supervisor keeps until every process of the command is gone. May be closed. */
#define OUTCOME_HELD_FD 4

/* The command's variables travel behind this prefix. Otherwise LD_PRELOAD and its like would act on
 * bubblewrap, outside the sandbox, and on the supervisor. */
#define COMMAND_ENV_PREFIX "PB_ENV_"

typedef struct {
    int status; /* as from wait() */
    bool timed_out;
    bool parallel; /* several of its threads or processes were seen to run at once */
    double wall_seconds, user_seconds, system_seconds;
    bool alone;            /* one thread did all the work */
    double queued_seconds; /* how long that thread was ready to run, but had no core */
    double peak_bytes, page_faults, context_switches;
    bool counted[COUNTERS_MAX];
    double counts[COUNTERS_MAX];
} Outcome;
