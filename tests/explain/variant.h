/* The sound variant of machine.c. A test's commit replaces some of these lines. */
#define COST 100
#define INLINING inline
#define COPY(to, from) ((to).payload = (from).payload, (to).tag = (from).tag)
#define STEP_BODY sum++
#define NEXT() return op[1].run(op + 1, values, sum)
#define RUN() (sum = program[0].run(program, values, sum))
