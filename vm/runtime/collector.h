/* The collector: it stops the program, marks what is reachable, and lets the heap sweep lazily.
 * Since the program never runs during marking, stores need no barrier. */
#ifndef VM_RUNTIME_COLLECTOR_H
#define VM_RUNTIME_COLLECTOR_H

#include "vm/runtime/vm.h"

/* Collects, taking the running stack to end at vm->top. Stacks may move. Unreachable objects with
 * finalizers are kept, and flagged as due in vm->finalizables for the caller to finalize. */
void collector_run(Vm *vm);

#endif
