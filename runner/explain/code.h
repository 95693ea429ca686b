/* x86-64 machine code, in a form that does not depend on where it was placed. */
#pragma once

#include "runner/explain/image.h"

#include <Zydis/Zydis.h>

/* The callee of a call or a jump through a register or a table. */
#define CALLEE_INDIRECT "*"

typedef enum {
    FLOW_NEXT,
    FLOW_BRANCH, /* to `target`, in the same function */
    FLOW_JUMP,   /* to `callee` */
    FLOW_CALL,   /* likewise */
    FLOW_RETURN,
} Flow;

typedef struct {
    guint64 address;
    guint length;
    ZydisMnemonic mnemonic;
    char *text; /* with names for addresses; a branch's target is left off */
    Flow flow;
    guint64 target;
    char *callee;
    gboolean upkeep;     /* it only builds or drops a stack frame */
    ZydisRegister saves; /* the callee-saved register that it pushes, or none */
    int reserves;        /* bytes that it takes for the frame */
} Instruction;

void instruction_clear(Instruction *instruction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Instruction, instruction_clear)

typedef struct {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

/* Both fail for other architectures, and for code that is in no file. */
gboolean code_decode(Place place, Decoded *decoded);
gboolean code_instruction(Place place, Instruction *instruction);

/* Of Instruction, without padding; the function keeps it. Empty for NULL, for other architectures
 * and for code that is not the checkout's. */
const GArray *code_of(Function *function);
static inline const Instruction *code_at(const GArray *code, guint index)
{
    return &g_array_index(code, Instruction, index);
}
/* The index of the instruction that runs first from `address`; the length where there is none. */
guint code_find(const GArray *code, guint64 address);

/* Whether two builds of a function do the same, wherever they and their callees lie. */
gboolean code_equal(Function *a, Function *b);

typedef struct {
    int saved_registers;
    int bytes; /* reserved besides those */
} Frame;

Frame code_frame(Function *function);
