/* Counts events in a process and its descendants. */
#include "runner/exec/counters.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A group counts over the same moments, so ratios within it are exact. But one that does not fit
 * the hardware beside the NMI watchdog never counts, and every PMU has room for this many. */
#define GROUP_SIZE 3

static int open_event(const Counter *counter, pid_t pid, int leader)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = counter->type,
        .config = counter->config,
        .config1 = counter->config1,
        .config2 = counter->config2,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leader < 0,
        .enable_on_exec = leader < 0,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attr, pid, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

void counters_open(Counter *counters, int count, pid_t pid)
{
    int leader = -1, members = 0;
    for (Counter *counter = counters; counter < counters + count; counter++) {
        bool hardware = counter->type != PERF_TYPE_SOFTWARE;
        bool may_join = hardware && leader >= 0 && members < GROUP_SIZE;
        counter->fd = may_join ? open_event(counter, pid, leader) : -1;
        if (counter->fd >= 0) {
            members++;
            continue;
        }
        counter->fd = open_event(counter, pid, -1);
        if (hardware && counter->fd >= 0) {
            leader = counter->fd;
            members = 1;
        }
    }
}

bool counter_read(const Counter *counter, double *value)
{
    struct {
        uint64_t count, enabled, running;
    } reading;
    if (counter->fd < 0 || read(counter->fd, &reading, sizeof reading) != sizeof reading ||
        reading.running == 0)
        return false;
    *value = (double)reading.count * ((double)reading.enabled / (double)reading.running);
    return true;
}
