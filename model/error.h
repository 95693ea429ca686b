/* The one error domain. A message says what failed, why, and what to do next. */
#pragma once

#include <glib.h>

#define PB_ERROR (pb_error_quark())
GQuark pb_error_quark(void);

typedef enum {
    PB_ERROR_FAILED,      /* the machine or a tool let us down */
    PB_ERROR_INVALID,     /* the user's input cannot be used */
    PB_ERROR_NOT_FOUND,   /* the user named something that is not there */
    PB_ERROR_LIMIT,       /* the input is past a stated limit */
    PB_ERROR_BUSY,        /* somebody else holds it */
    PB_ERROR_INTERRUPTED, /* cancelled; the work can be resumed */
} PbError;

/* Sets `error` and gives FALSE, for `return fail(...)`. */
#define fail(error, code, ...) (g_set_error(error, PB_ERROR, code, __VA_ARGS__), FALSE)

/* Sets `error` to "Cannot ACTION PATH: REASON" from errno, with advice for a full disk or a folder
 * that cannot be written. Returns FALSE. */
gboolean fail_errno(GError **error, const char *action, const char *path);
