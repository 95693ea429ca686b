/* Prints bytecode for people to read. */
#ifndef VM_BYTECODE_LISTING_H
#define VM_BYTECODE_LISTING_H

#include "vm/bytecode/proto.h"

#include <stdio.h>

enum {
    SIGNATURE_TEXT_SIZE = 96
};

/* The function's declared name, or "main" or "anonymous". */
const char *proto_label(const Proto *proto);

/* Writes the tags for the parameters of `proto`, as in "integer, any". */
void signature_format(char text[SIGNATURE_TEXT_SIZE], const Proto *proto, Signature signature);

/* A space, and "f" or, for a clone, "f<integer>". */
void listing_print_name(FILE *out, const Proto *proto, Signature signature);

void listing_print_heading(FILE *out, const Proto *proto, Signature signature, int registers);

/* Index, source line, opcode and operands, without a line end. The jumps of `pc` are indexes. */
void listing_print_instruction(FILE *out, const Proto *proto, const Instruction *pc, int index,
                               int line);

/* The heading, and a line for each instruction. */
void listing_print_code(FILE *out, Code *code);

#endif
