/* What the sampler and the tracer share: starting the command, and writing records. */
#include "runner/exec/record.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* As the shell has them. */
enum {
    EXIT_TOOL = 125,
    EXIT_NOT_RUN = 127,
    EXIT_SIGNALLED = 128,
};

/* After this many records of a type, half as many are kept, so that the file grows only with the
 * logarithm of the run's length. Zero keeps all. */
static const uint64_t thin_after[RECORD_TYPES] = {[RECORD_SAMPLE] = 50000, [RECORD_STACK] = 500};

static FILE *output;

void record_open(const char *path)
{
    output = fopen(path, "we");
    if (!output)
        err(EXIT_TOOL, "cannot create %s", path);
}

/* The weight of the next record of `type`; zero to leave it out. */
static uint32_t next_weight(RecordType type)
{
    static uint64_t kept[RECORD_TYPES];
    static uint32_t pending[RECORD_TYPES];
    uint32_t weight = thin_after[type] ? 1U << (kept[type] / thin_after[type]) : 1;
    if (++pending[type] < weight)
        return 0;
    pending[type] = 0;
    kept[type]++;
    return weight;
}

void record_write(RecordType type, uint32_t pid, uint64_t time, const void *head, size_t head_size,
                  const void *tail, size_t tail_size)
{
    static const char zeros[8];
    size_t padding = -(head_size + tail_size) % sizeof zeros;
    Record record = {type, head_size + tail_size + padding, pid, next_weight(type), time};
    if (!record.weight)
        return;
    fwrite(&record, sizeof record, 1, output);
    if (head)
        fwrite(head, 1, head_size, output);
    if (tail)
        fwrite(tail, 1, tail_size, output);
    fwrite(zeros, 1, padding, output);
}

int record_spawn(char **command, int *gate)
{
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        err(EXIT_TOOL, "cannot start %s", command[0]);
    if (child == 0) {
        char byte;
        close(ends[1]);
        if (read(ends[0], &byte, 1) == 0)
            execvp(command[0], command);
        warn("cannot run %s", command[0]);
        _exit(EXIT_NOT_RUN);
    }
    close(ends[0]);
    *gate = ends[1];
    return child;
}

void record_deny(int child)
{
    uint64_t reason = errno;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    record_write(RECORD_DENIED, 0, 0, &reason, sizeof reason, NULL, 0);
    record_exit(W_EXITCODE(EXIT_TOOL, 0));
}

void record_exit(int status)
{
    if (ferror(output) || fclose(output) != 0)
        err(EXIT_TOOL, "cannot write the recording");
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALLED + WTERMSIG(status));
}
