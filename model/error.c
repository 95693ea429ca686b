/* The one error domain. */
#include "model/error.h"

#include <errno.h>

GQuark pb_error_quark(void)
{
    return g_quark_from_static_string("perfbisect");
}

static const char *advice(int number)
{
    switch (number) {
    case ENOSPC:
    case EDQUOT:
        return " The disk is full: free some space, then try again.";
    case EACCES:
    case EROFS:
        return " Check the permissions, or set PERFBISECT_HOME to a folder that you can write.";
    default:
        return "";
    }
}

gboolean fail_errno(GError **error, const char *action, const char *path)
{
    int number = errno;
    return fail(error, PB_ERROR_FAILED, "Cannot %s %s: %s.%s", action, path, g_strerror(number),
                advice(number));
}
