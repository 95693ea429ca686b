/* A tiny tail-calling interpreter, in which "variant.h" plants one fault or another. It prints the
 * variant's COST as its figure, so that the verdict does not depend on the machine's load. */
#include "variant.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HANDLER(name) __attribute__((noinline)) long name(const Op *op, Value *values, long sum)

typedef struct {
    long payload;
    int tag;
} Value;

typedef struct Op Op;
struct Op {
    long (*run)(const Op *op, Value *values, long sum);
    int to, from;
};

static INLINING long mix(long sum, long value)
{
    return sum ^ value;
}

HANDLER(op_count)
{
    values[op->to].payload = sum;
    values[op->to].tag = 1;
    NEXT();
}

HANDLER(op_move)
{
    COPY(values[op->to], values[op->from]);
    sum += values[op->to].payload & 1;
    NEXT();
}

HANDLER(op_mix)
{
    sum = mix(mix(mix(mix(sum, op->to), op->from), op->to), 1);
    NEXT();
}

HANDLER(op_step)
{
    STEP_BODY;
    NEXT();
}

HANDLER(op_end)
{
    return sum + values[op->to].tag;
}

int main(int argc, char **argv)
{
    enum {
        REPEATS = 40,
        ROUNDS = 80000,
    };
    static Op program[2 * REPEATS + 1];
    static Value values[4];
    const char *loop = argc > 1 ? argv[1] : "";
    for (int i = 0; i < 2 * REPEATS; i++) {
        if (strcmp(loop, "move") == 0)
            program[i] = i % 2 ? (Op){op_move, 1, 0} : (Op){op_count, 0, 0};
        else
            program[i] = (Op){strcmp(loop, "mix") == 0 ? op_mix : op_step, 0, 1};
    }
    program[2 * REPEATS] = (Op){op_end, 0, 0};
    long sum = 0;
    for (long round = 0; round < ROUNDS; round++)
        RUN();
    printf("sum %ld, cost: %d\n", sum, COST);
    return EXIT_SUCCESS;
}
