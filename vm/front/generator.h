/* The code generator: emit.c has registers, labels and instructions, gen_expr.c has expressions,
 * gen_branch.c has conditions, and gen_stmt.c has statements and functions.
 *
 * Registers are a stack: variables at the bottom, temporaries above. A jump is emitted with label
 * numbers, which become indexes when its function is finished. */
#ifndef VM_FRONT_GENERATOR_H
#define VM_FRONT_GENERATOR_H

#include "vm/front/parser.h"

/* A register that CLOSE must visit when control leaves the variable at `depth`. */
typedef struct Deferred {
    int depth;
    int reg;
} Deferred;

/* Lists that nested functions share: each uses the end of them, and truncates them after. */
typedef struct Output {
    Instruction *code; /* these two are on the heap, where large ones grow without a copy */
    Origin *origins;
    int count, capacity;
    VECTOR(OperandName) names;
    VECTOR(int) labels;
    VECTOR(Proto *) children;
} Output;

typedef struct Generator {
    Parser *parser;
    Output *output;
    Function *function;
    int first_instruction, first_name, first_label, first_child;
    int variables_end; /* registers below this one hold variables */
    int free;          /* the first free register */
    int frame_size;
    int line;     /* of the instructions being emitted */
    int previous; /* the register of EXPR_PREVIOUS */
    VECTOR(Deferred) deferred;
} Generator;

/* emit.c */

void emit_begin(Generator *g, Parser *parser, Output *output, Function *function);

/* Stores the code, names, children and captures in the function's prototype. */
void emit_finish(Generator *g);

/* Gives up what the output has on the heap, ahead of the collector. */
void emit_release(Vm *vm, Output *output);

/* `a` and `b` are registers. The result is valid until the next instruction is emitted. */
Instruction *emit(Generator *g, Opcode op, int a, int b);
Instruction *emit_branch(Generator *g, Opcode op, int a, int yes, int no);
void emit_jump(Generator *g, int label);
void emit_move(Generator *g, int to, int from);
void emit_constant(Generator *g, int to, Value value);

/* Gives an instruction its constant, and an arithmetic or order one the mode that suits it. */
void emit_set_constant(Instruction *instruction, Value value);

/* Records what the source calls an operand of the latest instruction. */
void emit_name(Generator *g, int position, NameKind kind, String *name);
void emit_name_of(Generator *g, int position, const Expr *operand);

int emit_new_label(Generator *g);
void emit_label(Generator *g, int label);

/* Takes `count` registers, and returns the first. */
int emit_reserve(Generator *g, int count);

static inline bool variable_is_boxed(const Generator *g, const Variable *variable)
{
    return variable->is_captured && (variable->is_assigned || g->parser->inspects_upvalues);
}

/* gen_expr.c. Each leaves `free` as it found it, unless it says that it takes registers. */

void gen_into(Generator *g, Expr *expr, int target);

/* Takes a register for the value. */
int gen_push(Generator *g, Expr *expr);

/* Returns the register of a local variable, or else does gen_push(). */
int gen_anywhere(Generator *g, Expr *expr);

/* gen_anywhere() for the two operands of an operator. */
void gen_operands(Generator *g, Expr *left, Expr *right, int registers[2]);

/* Takes `wanted` registers for a list, dropping or padding values. With WANT_ALL it returns the
 * number of values, or WANT_ALL if the list is open. */
int gen_list(Generator *g, Expr *list, int wanted);

/* Takes `wanted` registers for the results of a call. Returns the call instruction. */
Instruction *gen_call(Generator *g, Expr *call, int wanted);

/* The operands of `table[key]`, evaluated. */
typedef struct Place {
    Opcode get; /* GET_GLOBAL, GET_FIELD, GET_ITEM or GET_INDEX */
    int table;  /* an upvalue for GET_GLOBAL */
    int key;
    const Expr *expr;
} Place;

/* Takes registers as needed. With `copies`, the place does not depend on any variable. */
Place gen_place(Generator *g, const Expr *index, bool copies);
void gen_store(Generator *g, Place place, int value);

/* gen_branch.c */

void gen_branch(Generator *g, Expr *condition, int yes, int no);

/* gen_stmt.c */

void gen_function(Parser *parser, Output *output, Function *function);

#endif
