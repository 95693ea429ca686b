/* The opcode table. Everything that knows about opcodes is generated from it.
 *
 * R[a], R[b] and R[c] are registers, U[b] is an upvalue and k is the instruction's constant.
 * A branch names both of its targets, `yes` and `no`. "Open" lists end at vm->top. */
#ifndef VM_BYTECODE_OPCODES_H
#define VM_BYTECODE_OPCODES_H

#include <stdint.h>

/* What an instruction does with its operands. */
enum {
    SETS_A = 1 << 0,
    READS_A = 1 << 1,
    READS_B = 1 << 2,
    READS_C = 1 << 3,
    SPANS = 1 << 4,        /* uses a run of registers, in a way of its own */
    HAS_CONSTANT = 1 << 5, /* k is a value, whose tag is in c */
    HAS_FIELD = 1 << 6,    /* k is a field name, cached in `shape` and c */
    HAS_UPVALUE = 1 << 7,  /* b is an upvalue */
    HAS_YES = 1 << 8,
    HAS_NO = 1 << 9,
    STOPS = 1 << 10, /* never goes on to the next instruction */
    PURE = 1 << 11,  /* cannot fail, and changes nothing but R[a] */

    UNARY = SETS_A | READS_B,
    BINARY = SETS_A | READS_B | READS_C,
    BINARY_K = SETS_A | READS_B | HAS_CONSTANT,
    BRANCH = HAS_YES | HAS_NO | STOPS,
    COMPARE = READS_A | READS_B | BRANCH,
    COMPARE_K = READS_A | HAS_CONSTANT | BRANCH,
};

/* An operator on numbers is a family of opcodes, one for each mode, in this order. A guess checks
 * the tags, and rewrites itself to another mode when it is wrong. The optimizer proves the known
 * modes, which check nothing. */
typedef enum Mode {
    MODE_GUESS_INTEGER,
    MODE_KNOWN_INTEGER,
    MODE_GUESS_FLOAT,
    MODE_KNOWN_FLOAT,
    MODE_MIXED
} Mode;

typedef enum Operator {
    OPERATOR_ADD,
    OPERATOR_SUB,
    OPERATOR_MUL,
    OPERATOR_MOD,
    OPERATOR_IDIV,
    OPERATOR_DIV,
    OPERATOR_POW,
    OPERATOR_BAND,
    OPERATOR_BOR,
    OPERATOR_BXOR,
    OPERATOR_SHL,
    OPERATOR_SHR,
    OPERATOR_NEGATE,
    OPERATOR_BNOT,
    OPERATOR_LT,
    OPERATOR_LE,
    OPERATOR_GT,
    OPERATOR_GE,
    OPERATOR_NONE
} Operator;

// clang-format off

/* Rows are X(name, operands). */
#define PLAIN_OPCODES(X) \
    X(MOVE,         UNARY | PURE)                      /* R[a] = R[b] */ \
    X(LOAD,         SETS_A | HAS_CONSTANT | PURE)      /* R[a] = k */ \
    X(GET_UPVALUE,  SETS_A | HAS_UPVALUE | PURE)       /* R[a] = U[b] */ \
    X(GET_SHARED,   SETS_A | HAS_UPVALUE | PURE)       /* R[a] = what the box U[b] holds */ \
    X(SET_SHARED,   READS_A | HAS_UPVALUE) \
    X(NEW_BOX,      SETS_A | READS_A)                  /* R[a] = a box that holds R[a] */ \
    X(GET_BOX,      UNARY | PURE)                      /* R[a] = what the box R[b] holds */ \
    X(SET_BOX,      READS_A | READS_B) \
    X(CLOSURE,      SETS_A | SPANS)                    /* R[a] = a closure of k.proto */ \
    X(NEW_TABLE,    SETS_A)                            /* of `shape`, b slots, k items */ \
    X(INIT_FIELD,   READS_A | READS_B)                 /* slot c of the new R[b] = R[a] */ \
    X(INIT_ITEM,    READS_A | READS_B)                 /* item k of the new R[b] = R[a] */ \
    X(INIT_OPEN,    READS_B | SPANS)                   /* items k... of R[b] = R[a]... */ \
    X(GET_GLOBAL,   SETS_A | HAS_UPVALUE | HAS_FIELD)  /* R[a] = U[b].k */ \
    X(SET_GLOBAL,   READS_A | HAS_UPVALUE | HAS_FIELD) \
    X(GET_FIELD,    UNARY | HAS_FIELD)                 /* R[a] = R[b].k */ \
    X(SET_FIELD,    READS_A | READS_B | HAS_FIELD) \
    X(GET_ITEM,     BINARY_K)                          /* R[a] = R[b][k], k a positive integer */ \
    X(SET_ITEM,     READS_A | READS_B | HAS_CONSTANT) \
    X(GET_INDEX,    BINARY)                            /* R[a] = R[b][R[c]] */ \
    X(SET_INDEX,    READS_A | READS_B | READS_C) \
    X(METHOD,       UNARY | SPANS)                     /* R[a+2] = R[b]; R[a] = R[b].name */ \
    X(LENGTH,       UNARY) \
    X(NOT,          UNARY | PURE) \
    X(NEGATE,       UNARY) \
    X(BNOT,         UNARY) \
    X(CONCAT,       SETS_A | SPANS)                    /* R[a] = c values from R[b] on, joined */ \
    X(JUMP,         HAS_YES | STOPS | PURE) \
    X(TEST,         READS_A | BRANCH | PURE)           /* R[a] is neither nil nor false */ \
    X(IS,           READS_A | BRANCH | PURE)           /* the tag of R[a] is c */ \
    X(EQ,           COMPARE) \
    X(EQ_K,         COMPARE_K | PURE)                  /* k an integer or a short string */ \
    X(FOR_PREPARE,  SPANS | BRANCH)                    /* R[a]...: variable, limit, step */ \
    X(FOR_LOOP,     SPANS | HAS_YES) \
    X(FOR_LOOP_II,  SPANS | HAS_YES)                   /* known to count in integers */ \
    X(EACH_PREPARE, SPANS | HAS_YES | STOPS)           /* R[a]...: f, state, control, closer */ \
    X(EACH,         SPANS | HAS_YES | HAS_NO)          /* a turn of pairs or ipairs, or a call */ \
    X(EACH_TEST,    SPANS | HAS_YES)                   /* goes round unless the call gave nil */ \
    X(DEFER,        READS_A)                           /* R[a] is to be closed */ \
    X(CLOSE,        SPANS)                             /* closes R[a] and up; b: keep open list */ \
    X(VARARGS,      SPANS)                             /* c values from R[a] on = ... */ \
    X(CALL,         SPANS)                             /* R[a](b values from R[a+2]), c results */ \
    X(CALL_OPEN,    SPANS) \
    X(CALL_CLONE,   SPANS)                             /* a CALL that enters the clone `code` */ \
    X(TAIL_CALL,    SPANS)                             /* builtins go on to a RETURN_OPEN */ \
    X(TAIL_OPEN,    SPANS) \
    X(TAIL_CLONE,   SPANS | STOPS) \
    X(RETURN_NONE,  STOPS) \
    X(RETURN_K,     HAS_CONSTANT | STOPS) \
    X(RETURN_ONE,   READS_A | STOPS) \
    X(RETURN,       SPANS | STOPS)                     /* b values from R[a] on */ \
    X(RETURN_OPEN,  SPANS | STOPS) \
    X(GUARD,        SPANS)                             /* enters `code` if b tags match k */ \
    X(LOOP_ENTRY,   HAS_YES | STOPS)                   /* marks the loop that was compiled at k */ \
    X(BUILTIN,      STOPS)                             /* stub: runs the frame's builtin */ \
    X(AWAIT,        STOPS)                             /* stub: stands for a call from C */ \
    X(CONTINUE,     STOPS)                             /* stub: follows AWAIT, takes the results */

/* Rows are X(name, operands, operator, mode). */
#define INTEGER_MODES(X, name, operands, operator) \
    X(name,        operands, OPERATOR_##operator, MODE_GUESS_INTEGER) \
    X(name##_II,   operands, OPERATOR_##operator, MODE_KNOWN_INTEGER)
#define NUMBER_MODES(X, name, operands, operator) \
    INTEGER_MODES(X, name, operands, operator) \
    X(name##_F,    operands, OPERATOR_##operator, MODE_GUESS_FLOAT) \
    X(name##_FF,   operands, OPERATOR_##operator, MODE_KNOWN_FLOAT) \
    X(name##_MIX,  operands, OPERATOR_##operator, MODE_MIXED)
#define BOTH_FORMS(X, MODES, name) \
    MODES(X, name, BINARY, name) MODES(X, name##_K, BINARY_K, name)

/* R[a] = R[b] op R[c], or with _K, R[a] = R[b] op k. */
#define ARITHMETIC_OPCODES(X) \
    BOTH_FORMS(X, NUMBER_MODES, ADD) \
    BOTH_FORMS(X, NUMBER_MODES, SUB) \
    BOTH_FORMS(X, NUMBER_MODES, MUL) \
    BOTH_FORMS(X, NUMBER_MODES, MOD) \
    BOTH_FORMS(X, NUMBER_MODES, IDIV) \
    BOTH_FORMS(X, NUMBER_MODES, DIV) \
    BOTH_FORMS(X, NUMBER_MODES, POW) \
    BOTH_FORMS(X, INTEGER_MODES, BAND) \
    BOTH_FORMS(X, INTEGER_MODES, BOR) \
    BOTH_FORMS(X, INTEGER_MODES, BXOR) \
    BOTH_FORMS(X, INTEGER_MODES, SHL) \
    BOTH_FORMS(X, INTEGER_MODES, SHR)

/* Branches on R[a] op R[b], or with _K, on R[a] op k. */
#define ORDER_OPCODES(X) \
    NUMBER_MODES(X, LT, COMPARE, LT) \
    NUMBER_MODES(X, LE, COMPARE, LE) \
    NUMBER_MODES(X, LT_K, COMPARE_K, LT) \
    NUMBER_MODES(X, LE_K, COMPARE_K, LE) \
    NUMBER_MODES(X, GT_K, COMPARE_K, GT) \
    NUMBER_MODES(X, GE_K, COMPARE_K, GE)

#define ALL_OPCODES(X) PLAIN_OPCODES(X) ARITHMETIC_OPCODES(X) ORDER_OPCODES(X)

#define OPCODE_ENUMERATOR(name, ...) OP_##name,
typedef enum Opcode { ALL_OPCODES(OPCODE_ENUMERATOR) OPCODE_COUNT } Opcode;

// clang-format on

typedef struct OpcodeInfo {
    const char *name;
    uint16_t operands;
    uint8_t operation; /* an Operator */
    uint8_t mode;
} OpcodeInfo;

extern const OpcodeInfo opcode_info[OPCODE_COUNT];

/* The guess-integer opcode of a binary operator, in the form that has exactly `operands`. */
Opcode opcode_for(Operator operation, unsigned operands);

#endif
