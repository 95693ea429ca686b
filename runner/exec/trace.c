/* pb-trace FILE MICROSECONDS STEPS COMMAND...: stops a command, or one of its descendants, at that
 * interval, and follows it for a window of so many instructions. With no steps it takes samples
 * instead, for kernels that deny perf_event_open. */
#include "runner/exec/record.h"

#include <elf.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Further threads run, but are not looked at. */
    MAX_TASKS = 4096,
    /* Bounds the work where a run takes far longer than its caller expected. */
    MAX_WINDOWS = 256,
    MICROSECONDS = 1000000,
};

static struct {
    pid_t tasks[MAX_TASKS];
    size_t task_count;
    pid_t interrupted[MAX_TASKS]; /* asked to stop, and not yet seen stopped */
    size_t interrupted_count;
    long window_steps;
    int windows;
    pid_t stepping; /* the one task that is in a window, or 0 */
    long steps_left;
    uint64_t clock; /* orders the records */
} tracer;

static bool is_listed(const pid_t *list, size_t count, pid_t task)
{
    while (count && list[count - 1] != task)
        count--;
    return count;
}

static bool take_out(pid_t *list, size_t *count, pid_t task)
{
    for (size_t i = 0; i < *count; i++) {
        if (list[i] == task) {
            list[i] = list[--*count];
            return true;
        }
    }
    return false;
}

static void put_in(pid_t *list, size_t *count, pid_t task)
{
    if (*count < MAX_TASKS && !is_listed(list, *count, task))
        list[(*count)++] = task;
}

/* ptrace() is variadic, and reads both of its last arguments as pointers. */
static long order(int request, pid_t task, long data)
{
    return ptrace(request, task, NULL, (void *)data);
}

static int open_proc(pid_t task, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", task, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static size_t read_proc(pid_t task, const char *name, uint64_t offset, void *buffer, size_t size)
{
    int file = open_proc(task, name);
    if (file < 0)
        return 0;
    ssize_t got = pread(file, buffer, size, offset);
    close(file);
    return got < 0 ? 0 : got;
}

static bool is_running(pid_t task)
{
    char stat[128] = {0};
    read_proc(task, "stat", 0, stat, sizeof stat - 1);
    const char *name_end = strrchr(stat, ')');
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

/* Reading them afresh is simpler than following every mmap, and cheap beside a stop. */
static void write_mappings(pid_t task)
{
    FILE *maps = fdopen(open_proc(task, "maps"), "r");
    if (!maps)
        return;
    record_write(RECORD_EXEC, task, tracer.clock++, NULL, 0, NULL, 0);
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, maps) > 0;) {
        Mapping mapping;
        char access[5];
        int path = 0;
        line[strcspn(line, "\n")] = '\0';
        sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start,
               &mapping.end, access, &mapping.offset, &path);
        if (path && access[2] == 'x')
            record_write(RECORD_MAP, task, tracer.clock++, &mapping, sizeof mapping, line + path,
                         strlen(line + path) + 1);
    }
    free(line);
    fclose(maps);
}

/* Elsewhere than on x86-64, only the instruction pointer is of use. */
static bool read_registers(pid_t task, Registers *registers)
{
#if defined(__x86_64__)
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, task, NULL, &r) != 0)
        return false;
    *registers = (Registers){{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9,
                              r.r10, r.r11, r.r12, r.r13, r.r14, r.r15, r.rip},
                             r.fs_base};
    return true;
#elif defined(__aarch64__)
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGSET, task, (void *)NT_PRSTATUS, &(struct iovec){&r, sizeof r}) != 0)
        return false;
    *registers = (Registers){.general[REGISTER_IP] = r.pc};
    return true;
#else
    (void)task, (void)registers;
    return false;
#endif
}

/* Returns whether a stopped task is in a system call. Some calls, such as epoll_wait, fail with
 * EINTR for our interrupt, or for a signal that an untraced task would ignore. Those are made to
 * start again, unless a handler runs. */
static bool resume_system_call(pid_t task)
{
#if defined(__x86_64__)
    enum {
        RESTART_UNLESS_HANDLED = 514 /* the kernel's ERESTARTNOHAND */
    };
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, task, NULL, &r) != 0 || (long)r.orig_rax < 0)
        return false;
    /* close() has let go of its descriptor even where it fails. */
    if ((long)r.rax == -EINTR && r.orig_rax != SYS_close) {
        r.rax = -RESTART_UNLESS_HANDLED;
        ptrace(PTRACE_SETREGS, task, NULL, &r);
    }
    return true;
#else
    (void)task;
    return false;
#endif
}

static void take_sample(pid_t task)
{
    static char stack[RECORD_STACK_BYTES];
    static uint64_t taken;
    static pid_t mapped;
    Registers registers;
    if (!read_registers(task, &registers))
        return;
    bool with_stack = taken++ % RECORD_SAMPLES_PER_STACK == 0;
    if (with_stack || mapped != task || taken < RECORD_SAMPLES_PER_STACK)
        write_mappings(task);
    mapped = task;
    record_write(RECORD_SAMPLE, task, tracer.clock++, &registers.general[REGISTER_IP], 8, NULL, 0);
    if (with_stack && registers.general[REGISTER_SP]) {
        size_t size = read_proc(task, "mem", registers.general[REGISTER_SP], stack, sizeof stack);
        record_write(RECORD_STACK, task, tracer.clock++, &registers, sizeof registers, stack, size);
    }
}

/* A window ends before a system call, which may block or fork, before the program's own traps, and
 * before it saves its flags, among which is the one that makes it step. */
static bool ends_window(pid_t task, uint64_t address)
{
    enum {
        SYSCALL = 0x050f,
        SYSENTER = 0x340f,
        INT3 = 0xcc,
        INT = 0xcd,
        PUSHF = 0x9c,
    };
    errno = 0;
    long code = ptrace(PTRACE_PEEKTEXT, task, (void *)address, NULL);
    uint16_t two = code;
    uint8_t one = code;
    return errno || two == SYSCALL || two == SYSENTER || one == INT3 || one == INT || one == PUSHF;
}

/* Records the next instruction of the window and runs it, or lets the task go. */
static void step(pid_t task)
{
    Registers registers;
    if (tracer.steps_left-- > 0 && read_registers(task, &registers) &&
        !ends_window(task, registers.general[REGISTER_IP])) {
        record_write(RECORD_STEP, task, tracer.clock++, &registers, sizeof registers, NULL, 0);
        tracer.stepping = task;
        order(PTRACE_SINGLESTEP, task, 0);
    } else {
        order(PTRACE_CONT, task, 0);
    }
}

static void look_at(pid_t task)
{
    bool in_user_code = !resume_system_call(task);
    if (in_user_code && tracer.window_steps && !tracer.stepping) {
        write_mappings(task);
        record_write(RECORD_WINDOW, task, tracer.clock++, NULL, 0, NULL, 0);
        tracer.windows++;
        tracer.steps_left = tracer.window_steps;
        step(task);
        return;
    }
    if (in_user_code && !tracer.window_steps)
        take_sample(task);
    order(PTRACE_CONT, task, 0);
}

/* Tells the trap of a step from a SIGTRAP that is meant for the program. Job control can get ahead
 * of the former, which then comes after its window has ended. */
static bool is_step_trap(pid_t task)
{
    siginfo_t cause;
    return ptrace(PTRACE_GETSIGINFO, task, NULL, &cause) == 0 && cause.si_code == TRAP_TRACE;
}

static void forget(pid_t task)
{
    take_out(tracer.tasks, &tracer.task_count, task);
    take_out(tracer.interrupted, &tracer.interrupted_count, task);
}

static void handle(pid_t task, int status)
{
    bool was_stepping = task == tracer.stepping;
    if (was_stepping)
        tracer.stepping = 0;
    if (!WIFSTOPPED(status)) {
        forget(task);
        return;
    }
    int signal = WSTOPSIG(status);
    int event = status >> 16;
    bool stepped = signal == SIGTRAP && !event && is_step_trap(task);
    if (stepped && was_stepping) {
        step(task);
        return;
    }
    /* A thread that calls execve takes its leader's id, and its own is never reported again. */
    unsigned long former;
    if (event == PTRACE_EVENT_EXEC && ptrace(PTRACE_GETEVENTMSG, task, NULL, &former) == 0)
        forget(former);
    bool asked = take_out(tracer.interrupted, &tracer.interrupted_count, task);
    put_in(tracer.tasks, &tracer.task_count, task);
    if (!event)
        resume_system_call(task);
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
        order(PTRACE_LISTEN, task, 0); /* stopped by job control, and stays so */
    else if (event == PTRACE_EVENT_STOP && asked)
        look_at(task);
    else
        order(PTRACE_CONT, task, event || stepped ? 0 : signal);
}

/* Asks all running tasks to stop for a sample, or the next in turn for a window. A task that is
 * asked twice may stop twice. */
static void interrupt(void)
{
    static size_t turn;
    for (size_t i = 0; i < tracer.task_count && tracer.windows < MAX_WINDOWS; i++) {
        pid_t task = tracer.tasks[turn++ % tracer.task_count];
        if (is_listed(tracer.interrupted, tracer.interrupted_count, task) || !is_running(task) ||
            order(PTRACE_INTERRUPT, task, 0) != 0)
            continue;
        put_in(tracer.interrupted, &tracer.interrupted_count, task);
        if (tracer.window_steps)
            return;
    }
}

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * MICROSECONDS + time.tv_nsec / 1000;
}

/* Returns the wait status of `child`. Time that we spend on a task does not count as its own. */
static int follow(pid_t child, int64_t interval)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGCHLD);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    for (int64_t due = now() + interval;;) {
        int status = 0;
        bool busy = tracer.stepping || tracer.interrupted_count;
        pid_t task = waitpid(-1, &status, __WALL | (tracer.stepping ? 0 : WNOHANG));
        if (task < 0 || (task == child && !WIFSTOPPED(status)))
            return status;
        int64_t left = due - now();
        if (task) {
            handle(task, status);
            if (busy)
                due = now() + interval;
        } else if (left > 0) {
            struct timespec wait = {left / MICROSECONDS, left % MICROSECONDS * 1000};
            sigtimedwait(&stops, NULL, &wait);
        } else {
            interrupt();
            due = now() + interval;
        }
    }
}

int main(int argc, char **argv)
{
    if (argc < 5)
        errx(EXIT_FAILURE, "usage: pb-trace FILE MICROSECONDS STEPS COMMAND...");
    record_open(argv[1]);
    tracer.window_steps = strtol(argv[3], NULL, 10);
    int gate;
    pid_t child = record_spawn(&argv[4], &gate);
    if (order(PTRACE_SEIZE, child,
              PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
                  PTRACE_O_EXITKILL) != 0)
        record_deny(child);
    close(gate);
    record_exit(follow(child, strtoll(argv[2], NULL, 10)));
}
