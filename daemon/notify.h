/* Tells people of regressions, by webhook and by command.
 *
 * A notification stays in the database until its target has taken it, so a crash can repeat one,
 * with the same "id", and cannot lose one. */
#pragma once

#include "daemon/chore.h"
#include "model/operator.h"

typedef struct {
    const Notify *targets;
    const char *url; /* of the dashboard, with no final slash */
} Notifier;

/* Its data is a Notifier. */
ChoreStep notify_step;
