/* The only program of an emulated Arm machine: counts a loop of known length with the product's
 * counter code, prints the counts, and powers off. */
#include "runner/exec/counters.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <unistd.h>

/* Two instructions a turn. */
static void spin(unsigned long turns)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1\n b.ne 1b" : "+r"(turns) : : "cc");
#else
    (void)turns;
#endif
}

/* Half of the work is a child's, which must be counted too. */
static int work(unsigned long instructions)
{
    pid_t child = fork();
    spin(instructions / 4);
    return child > 0 && wait(NULL) < 0;
}

static void count(char *name, Counter *counters, int length)
{
    int gate[2];
    char byte = 0;
    pid_t child = pipe(gate) == 0 ? fork() : -1;
    if (child == 0 && read(gate[0], &byte, 1) == 1)
        execv("/init", (char *[]){"/init", name, NULL});
    counters_open(counters, length, child);
    if (write(gate[1], &byte, 1) == 1)
        wait(NULL);
    for (int i = 0; i < length; i++) {
        double value;
        if (counter_read(&counters[i], &value))
            printf("%s %.0f\n", name, value);
        else
            printf("%s unavailable\n", name);
    }
}

int main(int argc, char **argv)
{
    if (getpid() != 1)
        return argc == 2 ? work(strcmp(argv[1], "shared") == 0 ? 400000000 : 100000000) : 2;

    Counter counters[12];
    for (int i = 0; i < 12; i++)
        counters[i] = (Counter){.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS};
    count("grouped", counters, 3);
    /* Twice as many as the hardware has, so each counts for half of the time, and is scaled. */
    count("shared", counters, 12);
    counters[0].config = PERF_COUNT_HW_CACHE_MISSES;
    count("missing", counters, 1);
    fflush(stdout);
    return reboot(RB_POWER_OFF);
}
