/* This machine: its name in samples, and the lock that lets one job measure at a time. */
#pragma once

#include <gio/gio.h>

/* Its CPU model and the number of cores. */
char *machine_hardware(void);
/* The host, with that. */
const char *machine_name(void);

/* Waits for the right to measure, and returns a descriptor that keeps it until closed, or -1. It
 * holds across users and state folders, but not across values of $PERFBISECT_LOCK. */
int machine_lock(GCancellable *cancellable, GError **error);
/* Whether another job measures now. */
gboolean machine_is_busy(void);

/* Sleeps between two tries for a lock. FALSE, with PB_ERROR_INTERRUPTED, once cancelled. */
gboolean machine_pause(GCancellable *cancellable, GError **error);
