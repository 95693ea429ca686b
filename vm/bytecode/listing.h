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

/* One line for each instruction: index, source line, opcode and operands. */
void listing_print_code(FILE *out, Code *code);

#endif
