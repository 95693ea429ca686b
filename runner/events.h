/* Counters by name: the usual ones, and any that libpfm4 knows on this CPU. */
#pragma once

#include <glib.h>

/* Read in every run, where the machine has them. NULL-terminated. */
extern const char *const events_usual[];

/* The supervisor's argument for the event `name`, or NULL where this CPU has no such event. That
 * it has a name does not mean that the kernel lets us read it. */
char *events_encode(const char *name);
