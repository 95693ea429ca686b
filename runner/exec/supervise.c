/* pb-supervise: starts one command, times it, reads its counters, and ends all its descendants,
 * also when its own parent dies. Being small, it adds nothing to the command's peak memory.
 *
 *   pb-supervise -t SECONDS [-c CPU] [-p] [-i FILE] [-e TYPE:CONFIG:CONFIG1:CONFIG2]... -- COMMAND
 *
 * -c pins the command, -p looks for parallelism, and -i is its standard input. */
#include "runner/exec/descendants.h"
#include "runner/exec/outcome.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PARALLEL_POLL_SECONDS 0.002
/* A shell and its child overlap for a moment as it forks; that is no parallelism. */
#define PARALLEL_SIGHTINGS 3
/* A thread that had this share of the processor time can hardly have waited for its own kin. */
#define ALONE_SHARE 0.99

typedef struct {
    double limit;
    int cpu;
    bool look_for_parallel;
    const char *input;
    Counter counters[COUNTERS_MAX];
    int counter_count;
    char **command;
} Options;

static Options parse_options(int argc, char **argv)
{
    Options options = {.cpu = -1, .input = "/dev/null"};
    for (int option; (option = getopt(argc, argv, "+t:c:pi:e:")) != -1;) {
        Counter *next = &options.counters[options.counter_count];
        if (option == 't')
            options.limit = strtod(optarg, NULL);
        else if (option == 'c')
            options.cpu = atoi(optarg);
        else if (option == 'p')
            options.look_for_parallel = true;
        else if (option == 'i')
            options.input = optarg;
        else if (option == 'e' && options.counter_count < COUNTERS_MAX &&
                 sscanf(optarg, "%" SCNx32 ":%" SCNx64 ":%" SCNx64 ":%" SCNx64, &next->type,
                        &next->config, &next->config1, &next->config2) == 4)
            options.counter_count++;
        else
            errx(2, "bad option");
    }
    if (optind == argc || options.limit <= 0)
        errx(2, "this program is for perfbisect's own use");
    options.command = argv + optind;
    return options;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

_Noreturn static void give_up(const char *what)
{
    fprintf(stderr, "%s: %s\n", what, strerror(errno));
    _exit(127);
}

static void unpack_environment(void)
{
    char **kept = environ;
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, COMMAND_ENV_PREFIX, strlen(COMMAND_ENV_PREFIX)) == 0)
            *kept++ = *entry + strlen(COMMAND_ENV_PREFIX);
    *kept = NULL;
}

/* What the scheduler knows of a process's first thread. Zero where the kernel does not tell. */
typedef struct {
    double running, queued;
} Schedule;

static Schedule schedule_of(pid_t process)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/schedstat", process);
    double running = 0, queued = 0;
    FILE *file = fopen(path, "re");
    bool known = file && fscanf(file, "%lf %lf", &running, &queued) == 2;
    if (file)
        fclose(file);
    return known ? (Schedule){running / 1e9, queued / 1e9} : (Schedule){0};
}

/* The command notes these itself, since we may have to wait for a core before we release it. */
typedef struct {
    double time;
    Schedule schedule;
} Start;

/* Gets ready, says so on `gate`, and becomes the command once the answer comes. */
_Noreturn static void become_command(const Options *options, int gate, Start *start)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    unpack_environment();
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (options->cpu >= 0) {
        cpu_set_t cpus;
        CPU_ZERO(&cpus);
        CPU_SET(options->cpu, &cpus);
        sched_setaffinity(0, sizeof cpus, &cpus);
    }
    int input = open(options->input, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input < 0 || fcntl(input, F_SETFL, 0) < 0 || dup2(input, STDIN_FILENO) < 0)
        give_up(options->input);
    char byte = 0;
    if (write(gate, &byte, 1) == 1 && read(gate, &byte, 1) == 1) {
        start->schedule = schedule_of(getpid());
        start->time = now();
        execvp(options->command[0], options->command);
    }
    give_up(options->command[0]);
}

/* Reaps the orphans that have ended, but not `child`, whose schedule would go with it. */
static bool has_ended(pid_t child)
{
    for (;;) {
        siginfo_t ended = {0};
        waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (ended.si_pid == 0 || ended.si_pid == child)
            return ended.si_pid == child;
        waitpid(ended.si_pid, NULL, 0);
    }
}

/* Waits for `child` or the limit. False if we are told to stop, or our parent is gone. Sets `*own`
 * to our schedule before the last wait. */
static bool watch(const Options *options, pid_t child, int signals, double start, Schedule *own,
                  Outcome *outcome)
{
    for (int sightings = 0;;) {
        double wait = start + options->limit - now();
        if (wait <= 0)
            return outcome->timed_out = true;
        if (options->look_for_parallel && !outcome->parallel) {
            sightings += descendants_running() > 1;
            outcome->parallel = sightings >= PARALLEL_SIGHTINGS;
            wait = wait < PARALLEL_POLL_SECONDS ? wait : PARALLEL_POLL_SECONDS;
        }
        struct pollfd fds[] = {{signals, POLLIN, 0}, {OUTCOME_FD, POLLIN, 0}};
        time_t whole = (time_t)wait;
        *own = schedule_of(getpid());
        ppoll(fds, 2, &(struct timespec){whole, (long)((wait - (double)whole) * 1e9)}, NULL);
        struct signalfd_siginfo received;
        if (fds[1].revents ||
            (read(signals, &received, sizeof received) > 0 && received.ssi_signo != SIGCHLD))
            return false;
        if (has_ended(child))
            return true;
    }
}

static void read_usage(const Options *options, Outcome *outcome)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    outcome->user_seconds = (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6;
    outcome->system_seconds = (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec / 1e6;
    outcome->peak_bytes = (double)usage.ru_maxrss * 1024;
    outcome->page_faults = (double)(usage.ru_minflt + usage.ru_majflt);
    outcome->context_switches = (double)(usage.ru_nvcsw + usage.ru_nivcsw);
    for (int i = 0; i < options->counter_count; i++)
        outcome->counted[i] = counter_read(&options->counters[i], &outcome->counts[i]);
}

static int catch_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

int main(int argc, char **argv)
{
    Options options = parse_options(argc, argv);
    fcntl(OUTCOME_FD, F_SETFD, FD_CLOEXEC);
    fcntl(OUTCOME_HELD_FD, F_SETFD, FD_CLOEXEC);
    int signals = catch_signals(), gate[2];
    Start *start =
        mmap(NULL, sizeof *start, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (signals < 0 || start == MAP_FAILED || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0)
        err(2, "cannot supervise");
    pid_t child = fork();
    if (child < 0)
        err(2, "cannot start a process");
    if (child == 0)
        become_command(&options, gate[1], start);
    close(gate[1]);

    /* The command must not be able to take us over and forge its outcome. */
    prctl(PR_SET_DUMPABLE, 0);
    char byte;
    if (read(gate[0], &byte, 1) == 1)
        counters_open(options.counters, options.counter_count, child);
    Outcome outcome = {0};
    Schedule own = {0};
    start->time = now();
    send(gate[0], "", 1, MSG_NOSIGNAL);
    bool finished = watch(&options, child, signals, now(), &own, &outcome);
    outcome.wall_seconds = now() - start->time;
    double own_queued = schedule_of(getpid()).queued - own.queued;
    Schedule after = schedule_of(child);

    kill(-child, SIGKILL);
    if (finished && !outcome.timed_out)
        waitpid(child, &outcome.status, 0);
    descendants_end();
    read_usage(&options, &outcome);
    outcome.alone = after.running > ALONE_SHARE * (outcome.user_seconds + outcome.system_seconds);
    /* Our own wait for a core, once the command had ended, is in its wall time too. */
    double queued = after.queued - start->schedule.queued + own_queued;
    double idle = outcome.wall_seconds - (after.running - start->schedule.running);
    outcome.queued_seconds = queued < idle ? queued : idle > 0 ? idle : 0;
    return finished && send(OUTCOME_FD, &outcome, sizeof outcome, MSG_NOSIGNAL) > 0 ? 0 : 1;
}
