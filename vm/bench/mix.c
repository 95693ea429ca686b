/* The twin of mix.lua in C, which gives the ratio to native code. */
#include <stdio.h>
#include <stdlib.h>

enum {
    SIZE = 10,
    NODES = 60,
    DEFAULT_ROUNDS = 800,
    EXPECTED_CRC = 32029
};
typedef enum State {
    START = 1,
    SIGN,
    WHOLE,
    FRACTION,
    MARK,
    EXPONENT,
    INVALID
} State;

typedef struct Node {
    long value;
    struct Node *next;
} Node;

static char input[] = "5012,-87,3.25,+.5e-3,1e9,x12,7.7.7,-,64000,0.001,9e+,18,";
static long a[SIZE][SIZE], b[SIZE][SIZE];

static long crc_byte(long crc, long byte)
{
    crc ^= byte;
    for (int i = 0; i < 8; i++)
        crc = crc & 1 ? crc >> 1 ^ 0xa001 : crc >> 1;
    return crc;
}

static Node *reverse(Node *list)
{
    Node *reversed = NULL;
    while (list) {
        Node *rest = list->next;
        list->next = reversed;
        reversed = list;
        list = rest;
    }
    return reversed;
}

static long list_work(Node *list, long crc)
{
    for (long wanted = 0; wanted <= 15; wanted++) {
        long steps = 0;
        for (const Node *node = list; node && node->value != wanted; node = node->next)
            steps++;
        crc = crc_byte(crc, steps);
        list = reverse(list);
    }
    return crc;
}

static long matrix_work(long crc)
{
    for (int i = 0; i < SIZE; i++) {
        long total = 0;
        for (int j = 0; j < SIZE; j++) {
            long sum = 0;
            for (int k = 0; k < SIZE; k++)
                sum += a[i][k] * b[k][j];
            total += sum > 2000 ? 10 : sum;
        }
        crc = crc_byte(crc, total % 256);
    }
    return crc;
}

static State next_state(State state, char byte)
{
    if (byte >= '0' && byte <= '9')
        return state <= WHOLE ? WHOLE : state == MARK ? EXPONENT : state;
    if (byte == '+' || byte == '-')
        return state == START ? SIGN : state == MARK ? MARK : INVALID;
    if (byte == '.')
        return state <= WHOLE ? FRACTION : INVALID;
    return byte == 'e' && (state == WHOLE || state == FRACTION) ? MARK : INVALID;
}

static long state_work(long crc)
{
    State state = START;
    for (const char *text = input; *text; text++) {
        if (*text == ',')
            crc = crc_byte(crc, state);
        state = *text == ',' ? START : next_state(state, *text);
    }
    return crc;
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_ROUNDS;
    static Node nodes[NODES];
    for (long i = 1; i <= NODES; i++)
        nodes[i - 1] = (Node){i * 37 % 64, i > 1 ? &nodes[i - 2] : NULL};
    for (long i = 1; i <= SIZE; i++) {
        for (long j = 1; j <= SIZE; j++) {
            a[i - 1][j - 1] = (i * 7 + j * 3) % 31;
            b[i - 1][j - 1] = (i * 5 + j * 11) % 29;
        }
    }
    for (long round = 0; round < rounds; round++) {
        /* Keeps the compiler from working a round out once, for all of them. */
        __asm__ volatile("" : : "r"(input), "r"(a), "r"(b), "r"(nodes) : "memory");
        long crc = state_work(matrix_work(list_work(&nodes[NODES - 1], 0)));
        if (crc != EXPECTED_CRC) {
            fprintf(stderr, "wrong CRC: %ld\n", crc);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
