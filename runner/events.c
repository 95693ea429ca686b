/* Counters by name. */
#include "runner/events.h"

#include <perfmon/pfmlib_perf_event.h>

const char *const events_usual[] = {"cycles",       "instructions", "branch-misses",
                                    "cache-misses", "task-clock",   NULL};

/* In the same order. Knowing these saves starting libpfm4 in most jobs. */
static const struct perf_event_attr usual[] = {
    {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES},
    {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS},
    {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_BRANCH_MISSES},
    {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CACHE_MISSES},
    {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK},
};

/* These happen only in the kernel, which we leave out, so they would read as a false zero. */
static gboolean is_kernel_only(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_TRACEPOINT ||
           (attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                 attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                                 attr->config > PERF_COUNT_SW_EMULATION_FAULTS));
}

static gboolean look_up(const char *name, struct perf_event_attr *attr)
{
    for (size_t i = 0; events_usual[i]; i++)
        if (g_str_equal(name, events_usual[i])) {
            *attr = usual[i];
            return TRUE;
        }
    static GMutex mutex;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    pfm_perf_encode_arg_t argument = {.attr = attr, .size = sizeof argument};
    return pfm_initialize() == PFM_SUCCESS &&
           pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &argument) == PFM_SUCCESS &&
           !is_kernel_only(attr);
}

char *events_encode(const char *name)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    if (!look_up(name, &attr))
        return NULL;
    return g_strdup_printf("%x:%llx:%llx:%llx", attr.type, (unsigned long long)attr.config,
                           (unsigned long long)attr.config1, (unsigned long long)attr.config2);
}
