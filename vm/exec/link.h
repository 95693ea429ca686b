/* Gives instructions their handlers. A function is linked when it is first called, and optimized
 * once it has shown that it is worth it. */
#ifndef VM_EXEC_LINK_H
#define VM_EXEC_LINK_H

#include "vm/runtime/vm.h"

/* Links the stubs. Called once for a Vm. */
void link_stubs(Vm *vm);

/* Makes proto->entry ready for the call whose arguments lie from vm->base to vm->top. The frame
 * that it needs may grow. */
void link_prepare(Vm *vm, Proto *proto);

/* Changes the mode of a linked instruction. */
void link_set_mode(Vm *vm, Instruction *instruction, Mode mode);

#endif
