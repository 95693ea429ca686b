/* Calling Lua from C, protected calls, and unwinding after an error.
 *
 * Lua calling Lua never grows the C stack, and neither do pcall, metamethods and coroutines. Only
 * vm_call() does, and no coroutine can yield across it. */
#ifndef VM_EXEC_CALL_H
#define VM_EXEC_CALL_H

#include "vm/runtime/error.h"
#include "vm/runtime/stack.h"

enum {
    NATIVE_DEPTH_LIMIT = 200
};

/* Readies a new Vm for running code. */
void vm_start(Vm *vm);

/* Calls `function`, pushes its results and returns their number. Anything that the caller needs
 * afterwards must be on the stack, but `arguments` must not be. */
int vm_call(Vm *vm, Value function, int count, const Value *arguments);

/* Calls `function` for its first result, and leaves the stack as it was. */
Value vm_call_for_value(Vm *vm, Value function, int count, const Value *arguments);

/* Calls `function` with at most two arguments. Sets `outcome` to its first result or, returning
 * false, to its error. */
bool vm_try(Vm *vm, Value function, int count, const Value *arguments, Value *outcome);

/* A builtin that is xpcall, but takes nil for no handler. */
int call_protected(Vm *vm);

/* Continuations of call_protected(): the call has ended, or a __close has after an error. */
void call_end_protected(Vm *vm);
void call_unwind(Vm *vm);

/* Takes the innermost deferred variable of a coroutine off its list, and returns its value. */
Value call_take_deferred(Coroutine *coroutine);

/* Upvalues start as nil. */
Builtin *builtin_new(Vm *vm, BuiltinFunction function, size_t upvalue_count);

#endif
