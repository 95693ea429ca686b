/* This machine. */
#include "runner/machine.h"

#include "model/error.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>

#define PAUSE_MICROSECONDS 5000

char *machine_hardware(void)
{
    g_autofree char *cpus = NULL;
    g_file_get_contents("/proc/cpuinfo", &cpus, NULL, NULL);
    g_autoptr(GRegex) line =
        g_regex_new("^(?:model name|CPU part)\\s*: (.*)$", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *model = g_regex_match(line, cpus ? cpus : "", 0, &match)
                                 ? g_match_info_fetch(match, 1)
                                 : g_strdup("unknown CPU");
    return g_strdup_printf("%s, %ld cores", model, sysconf(_SC_NPROCESSORS_ONLN));
}

const char *machine_name(void)
{
    static char *name;
    if (g_once_init_enter(&name)) {
        g_autofree char *hardware = machine_hardware();
        g_once_init_leave(&name, g_strdup_printf("%s (%s)", g_get_host_name(), hardware));
    }
    return name;
}

/* The lock is a name in the abstract socket namespace: no file with an owner, and nothing stale. */
static int try_lock(void)
{
    const char *domain = g_getenv("PERFBISECT_LOCK");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "perfbisect-measuring-%x",
               g_str_hash(domain ? domain : ""));
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

int machine_lock(GCancellable *cancellable, GError **error)
{
    int fd;
    while ((fd = try_lock()) < 0)
        if (errno == EADDRINUSE ? !machine_pause(cancellable, error)
                                : !fail_errno(error, "take", "the machine's lock"))
            break;
    return fd;
}

gboolean machine_is_busy(void)
{
    int fd = try_lock();
    if (fd >= 0)
        close(fd);
    return fd < 0;
}

gboolean machine_pause(GCancellable *cancellable, GError **error)
{
    g_usleep(PAUSE_MICROSECONDS);
    return !g_cancellable_is_cancelled(cancellable) ||
           fail(error, PB_ERROR_INTERRUPTED, "Interrupted.");
}
