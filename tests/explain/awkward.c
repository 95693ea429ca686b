/* Does what a tracer can disturb, and exits 42 only if none of it was disturbed. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TURNS = 200,
    UNDISTURBED = 42,
};

static volatile sig_atomic_t traps;

static void count_trap(int signal)
{
    traps += signal == SIGTRAP;
}

static void spin(int turns)
{
    for (volatile int i = 0; i < turns; i++)
        continue;
}

static void *run_again(void *path)
{
    execl(path, path, "again", NULL);
    abort();
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return UNDISTURBED;
    signal(SIGTRAP, count_trap);
    int poller = epoll_create1(0), status;
    pid_t child = fork();
    if (child == 0)
        for (;;)
            spin(1000);
    for (int i = 0; i < TURNS; i++) {
        struct epoll_event event;
        raise(SIGTRAP);
        if (epoll_wait(poller, &event, 1, 1) != 0)
            return 1;
        kill(child, SIGSTOP);
        if (waitpid(child, &status, WUNTRACED) != child || !WIFSTOPPED(status))
            return 2;
        kill(child, SIGCONT);
        spin(20000);
    }
    kill(child, SIGKILL);
    pthread_t thread;
    if (traps != TURNS || pthread_create(&thread, NULL, run_again, argv[0]) != 0)
        return 3;
    pause();
}
