/* Switching between coroutines. A switch swaps the Vm's stack and jumps: the C stack stays. */
#ifndef VM_EXEC_COROUTINES_H
#define VM_EXEC_COROUTINES_H

#include "vm/runtime/stack.h"

Coroutine *coroutine_create(Vm *vm, Value function);

/* For the builtins: passes the values from `first` to vm->top. Returns an error message, having
 * changed nothing, or NULL after the switch. A wrapped coroutine gives its values without a
 * status, and passes its error on. */
const char *coroutine_resume(Vm *vm, Coroutine *coroutine, const Value *first, bool is_wrapped);

/* The builtin `coroutine.yield`. */
int coroutine_yield(Vm *vm);

bool coroutine_can_yield(const Vm *vm, const Coroutine *coroutine);

/* Closes all its deferred variables, and gives up its frames. The last error, if any, becomes the
 * coroutine's. */
void coroutine_close_variables(Vm *vm, Coroutine *coroutine);

/* Ends a suspended or dead coroutine. Returns false, with `error`, if it had
 * died of one or closing raised one. */
bool coroutine_close(Vm *vm, Coroutine *coroutine, Value *error);

/* The running coroutine's function has returned, or has failed with vm->error. */
void coroutine_end(Vm *vm);
void coroutine_fail(Vm *vm);

#endif
