/* Counts opcodes and pairs of neighbouring opcodes. When profiling, every instruction is linked to
 * profile_handler; otherwise nothing here runs. */
#ifndef VM_EXEC_PROFILE_H
#define VM_EXEC_PROFILE_H

#include "vm/runtime/vm.h"

#include <stdio.h>

/* Call it before any function runs. */
void profile_start(Vm *vm);

HANDLER_CONVENTION void profile_handler(HANDLER_PARAMETERS);

/* Prints "COUNT NAME" for opcodes, then "COUNT FIRST+SECOND" for pairs, most frequent first. */
void profile_print(const Vm *vm, FILE *out);

#endif
