/* Runs one command under the supervisor, and keeps the end of its output. */
#pragma once

#include "runner/exec/outcome.h"
#include "runner/sandbox.h"

#include <gio/gio.h>

typedef struct {
    const char *command;     /* shell text */
    const char *const *tool; /* words to put before it, or NULL */
    const char *folder;
    char **env;
    const char *input; /* a file, or NULL */
    double limit;      /* in seconds */
    size_t keep;       /* how many of the last bytes of each stream to keep */
    gboolean merge;    /* send standard error to `out` too */
    GPtrArray *events; /* from events_encode(), or NULL */
    const int *cpu;    /* to pin it to, or NULL */
    gboolean look_for_parallel;
    const int *held_lock; /* stays held until all its processes are gone, even if we die; or NULL */
    const Sandbox *sandbox;
    const char *const *readable, *const *writable; /* in the sandbox */
    GCancellable *cancellable;
} Launch;

typedef struct {
    Outcome outcome;
    GString *out, *err;
    gboolean truncated; /* there was more output than was kept */
} Process;

/* Returns once the command and all that it started are gone. Its failure is no error. */
Process *process_run(const Launch *launch, GError **error);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* NULL where it succeeded, else what happened, as in "exited 2". */
char *process_failure(const Process *process);
/* Sets `error` and returns FALSE where a failed process ran out of disk space in `folder`. */
gboolean process_check_disk(const Process *process, const char *folder, GError **error);
/* The last `bytes` of its output, from the start of a line, as valid UTF-8. */
char *process_log(const Process *process, size_t bytes);
