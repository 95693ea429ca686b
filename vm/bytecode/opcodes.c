/* The opcode table as data. */
#include "vm/bytecode/opcodes.h"

#define PLAIN_ROW(name, operands) {#name, operands, OPERATOR_NONE, MODE_GUESS_INTEGER},
#define NUMBER_ROW(name, operands, operation, mode) {#name, operands, operation, mode},

const OpcodeInfo opcode_info[OPCODE_COUNT] = {
    PLAIN_OPCODES(PLAIN_ROW) ARITHMETIC_OPCODES(NUMBER_ROW) ORDER_OPCODES(NUMBER_ROW)};

_Static_assert(OPCODE_COUNT <= UINT8_MAX, "an opcode is stored in a byte");

Opcode opcode_for(Operator operation, unsigned operands)
{
    int op = OP_ADD;
    while (opcode_info[op].operation != operation || opcode_info[op].operands != operands)
        op++;
    return (Opcode)op;
}
