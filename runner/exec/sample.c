/* pb-sample FILE COMMAND...: profiles a command and its descendants with the kernel's timer, which
 * needs no hardware counters. */
#include "runner/exec/record.h"

#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Two of these are half of what an unprivileged user may lock for each processor. */
    RING_BYTES = 128 * 1024,
    POLL_MILLISECONDS = 10,
    /* Words of a sample: the address, the process and thread, the time; then those of a stack. */
    WORD_IP = 0,
    WORD_PID,
    WORD_TIME,
    WORD_ABI,
    WORD_REGISTERS,
    WORD_STACK_SIZE = WORD_REGISTERS + REGISTER_COUNT,
    WORD_STACK,
};

#ifdef __x86_64__
/* The general registers and the instruction pointer. */
static const uint64_t stack_registers = 0xff01ff;
#else
static const uint64_t stack_registers = 0;
#endif
/* The DWARF number of each register in that mask. */
static const int register_order[REGISTER_COUNT] = {0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                   8, 9, 10, 11, 12, 13, 14, 15};

typedef struct perf_event_mmap_page Ring;

static int open_timer(pid_t child, int cpu, bool stacks)
{
    struct perf_event_attr timer = {
        .size = sizeof timer,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = RECORD_SAMPLE_MICROSECONDS * 1000,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .disabled = 1,
        .enable_on_exec = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .sample_id_all = 1,
        /* The default clock need not agree between processors, and records are sorted by it. */
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .watermark = 1,
        .wakeup_watermark = RING_BYTES / 4,
    };
    if (stacks) {
        timer.sample_period *= RECORD_SAMPLES_PER_STACK;
        timer.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        timer.sample_regs_user = stack_registers;
        timer.sample_stack_user = RECORD_STACK_BYTES;
    } else {
        timer.mmap = timer.comm = timer.comm_exec = timer.task = 1;
    }
    return syscall(SYS_perf_event_open, &timer, child, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* An event that children inherit can be mapped only for one processor at a time. Stacks have rings
 * of their own: a few fill one, and the kernel would then drop the records of mappings too.
 * Returns NULL, with `errno`, where that processor cannot be sampled. */
static Ring *open_ring(pid_t child, int cpu, bool stacks, struct pollfd *waiter)
{
    int timer = open_timer(child, cpu, stacks);
    *waiter = (struct pollfd){.fd = -1, .events = POLLIN};
    if (timer < 0)
        return NULL;
    Ring *ring =
        mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, timer, 0);
    if (ring == MAP_FAILED)
        return NULL;
    waiter->fd = timer;
    return ring;
}

static void write_sample(const uint64_t *words, size_t count)
{
    uint32_t pid;
    memcpy(&pid, &words[WORD_PID], sizeof pid);
    if (count == WORD_ABI) {
        record_write(RECORD_SAMPLE, pid, words[WORD_TIME], &words[WORD_IP], 8, NULL, 0);
    } else if (count > WORD_STACK && words[WORD_ABI] == PERF_SAMPLE_REGS_ABI_64) {
        Registers registers = {0};
        for (int i = 0; i < REGISTER_COUNT; i++)
            registers.general[register_order[i]] = words[WORD_REGISTERS + i];
        /* The last word says how much of the stack there was to copy. */
        record_write(RECORD_STACK, pid, words[WORD_TIME], &registers, sizeof registers,
                     &words[WORD_STACK], words[count - 1]);
    }
}

static void write_event(const struct perf_event_header *event)
{
    const uint64_t *words = (const uint64_t *)(event + 1);
    size_t count = (event->size - sizeof *event) / sizeof *words;
    /* But for samples, each event starts with a process and ends with the time. */
    uint32_t pids[2];
    memcpy(pids, words, sizeof pids);
    uint64_t time = words[count - 1];

    if (event->type == PERF_RECORD_SAMPLE) {
        write_sample(words, count);
    } else if (event->type == PERF_RECORD_MMAP) {
        Mapping mapping = {words[1], words[1] + words[2], words[3]};
        const char *path = (const char *)&words[4];
        record_write(RECORD_MAP, pids[0], time, &mapping, sizeof mapping, path, strlen(path) + 1);
    } else if (event->type == PERF_RECORD_COMM && event->misc & PERF_RECORD_MISC_COMM_EXEC) {
        record_write(RECORD_EXEC, pids[0], time, NULL, 0, NULL, 0);
    } else if (event->type == PERF_RECORD_FORK && pids[0] != pids[1]) {
        uint64_t parent = pids[1];
        record_write(RECORD_FORK, pids[0], time, &parent, sizeof parent, NULL, 0);
    }
}

static void drain(Ring *ring)
{
    static union {
        struct perf_event_header header;
        char bytes[UINT16_MAX];
        uint64_t alignment;
    } event;
    const char *data = (const char *)ring + ring->data_offset;
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = ring->data_tail; tail < head; tail += event.header.size) {
        size_t start = tail % RING_BYTES;
        memcpy(&event.header, data + start, sizeof event.header);
        size_t size = event.header.size;
        size_t first = size < RING_BYTES - start ? size : RING_BYTES - start;
        memcpy(event.bytes, data + start, first);
        memcpy(event.bytes + first, data, size - first);
        write_event(&event.header);
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: pb-sample FILE COMMAND...");
    record_open(argv[1]);
    int gate;
    pid_t child = record_spawn(&argv[2], &gate);

    /* There is a descriptor for each ring. The child keeps the limit that it was given. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

    int cpus = sysconf(_SC_NPROCESSORS_CONF), count = stack_registers ? 2 * cpus : cpus;
    Ring *rings[count];
    struct pollfd waiters[count];
    for (int i = 0, offline = 0; i < count; i++) {
        bool stacks = i >= cpus;
        rings[i] = open_ring(child, i % cpus, stacks, &waiters[i]);
        if (!rings[i] && !stacks && (errno != ENODEV || ++offline == cpus))
            record_deny(child);
    }
    close(gate);

    int status = 0;
    for (bool running = true; running;) {
        poll(waiters, count, POLL_MILLISECONDS);
        running = waitpid(child, &status, WNOHANG) == 0;
        for (int i = 0; i < count; i++) {
            if (rings[i])
                drain(rings[i]);
            /* With no task left to sample, it would end every poll at once. */
            if (waiters[i].revents & POLLHUP)
                waiters[i].fd = -1;
        }
    }
    record_exit(status);
}
