/* Counts events in a process and its descendants, through perf_event_open. Needs only libc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define COUNTERS_MAX 24

typedef struct {
    uint32_t type; /* these four as in perf_event_attr */
    uint64_t config, config1, config2;
    int fd; /* -1 where it cannot be read */
} Counter;

/* Opens the counters on `pid`. They start at its next exec, and count user space only. */
void counters_open(Counter *counters, int count, pid_t pid);
/* The count, scaled up where the event had to share the hardware. False where it could not be
 * opened, or never got its turn. */
bool counter_read(const Counter *counter, double *value);
