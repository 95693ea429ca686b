/* The file in which the sampler and the tracer tell what they saw: a sequence of records.
 *
 * Both are run as `TOOL FILE [SETTINGS...] COMMAND...`, inside the benchmark's sandbox, and exit as
 * the command did. Records are in no particular order, since each processor has its own buffer. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    /* Indices into Registers.general, which is in the order of DWARF for x86-64. */
    REGISTER_SP = 7,
    REGISTER_IP = 16,
    REGISTER_COUNT,
    /* How much of a stack is copied. Deeper stacks lose their outer frames. */
    RECORD_STACK_BYTES = 16384,
    /* Samples a second are about 5,000; a prime keeps them out of step with timers. */
    RECORD_SAMPLE_MICROSECONDS = 199,
    /* Stacks are large, so only one is taken for this many samples. */
    RECORD_SAMPLES_PER_STACK = 11,
};

typedef struct {
    uint64_t general[REGISTER_COUNT];
    uint64_t thread_base; /* of the fs segment */
} Registers;

typedef struct {
    uint64_t start, end, offset;
} Mapping;

/* A record's body is what its comment says. */
typedef enum {
    RECORD_DENIED, /* uint64_t errno: the kernel refused the tool, and the command did not run */
    RECORD_EXEC,   /* nothing: the process dropped its mappings */
    RECORD_FORK,   /* uint64_t pid of the parent, whose mappings it has */
    RECORD_MAP,    /* Mapping of code, then the path of its file */
    RECORD_SAMPLE, /* uint64_t address at which the timer found it */
    RECORD_STACK,  /* Registers, then the bytes from the stack pointer up */
    RECORD_WINDOW, /* nothing: the steps that follow are consecutive instructions */
    RECORD_STEP,   /* Registers, before the instruction runs */
    RECORD_TYPES,
} RecordType;

typedef struct {
    uint32_t type;
    uint32_t size; /* of the body, which follows, padded with zeros to a multiple of 8 */
    uint32_t pid;
    uint32_t weight; /* how many of its kind it stands for: a long run keeps fewer and fewer */
    uint64_t time;
} Record;

/* For the tools. Each of these ends the program on failure. */
void record_open(const char *path);
/* `head` and `tail` make the body. */
void record_write(RecordType type, uint32_t pid, uint64_t time, const void *head, size_t head_size,
                  const void *tail, size_t tail_size);
/* Forks a child that runs `command` once the descriptor `*gate` is closed. Returns its pid. */
int record_spawn(char **command, int *gate);
/* Records `errno`, ends the waiting `child`, and exits. */
_Noreturn void record_deny(int child);
/* Completes the file, and exits as the wait status says. */
_Noreturn void record_exit(int status);
