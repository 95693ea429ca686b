/* Raising errors. Raising jumps to the innermost catcher and leaves the Lua stack as it is, so
 * that the interpreter can run a message handler on it before it unwinds. */
#ifndef VM_RUNTIME_ERROR_H
#define VM_RUNTIME_ERROR_H

#include "vm/runtime/vm.h"

#include <setjmp.h>

struct Catcher {
    jmp_buf jump;
    Catcher *outer;
    size_t scratch_used;
};

_Noreturn void error_throw(Vm *vm, Value error);

/* Throws an error that skips message handlers. */
_Noreturn void error_throw_final(Vm *vm, Value error);
_Noreturn void error_out_of_memory(Vm *vm);

/* Throws a message that starts with the position of the running Lua function, if one runs. */
_Noreturn void error_raise(Vm *vm, const char *format, ...) PRINTF_LIKE(2, 3);

/* For builtins: the message starts with the position of the builtin's caller. */
_Noreturn void error_blame_caller(Vm *vm, const char *format, ...) PRINTF_LIKE(2, 3);

/* "attempt to `action` a nil value (local 'x')", for the running instruction's operand at
 * `position`. A negative position names nothing. */
_Noreturn void error_bad_operand(Vm *vm, const char *action, Value operand, int position);

/* Runs `body`, which must not call Lua outside a pcall. Returns false if it threw vm->error. */
bool error_protect(Vm *vm, void (*body)(Vm *vm, void *data), void *data);

#endif
