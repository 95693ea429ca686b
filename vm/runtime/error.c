/* Raising errors. */
#include "vm/runtime/error.h"

#include "vm/runtime/debug_info.h"
#include "vm/runtime/meta.h"
#include "vm/runtime/strings.h"

_Noreturn void error_throw(Vm *vm, Value error)
{
    vm->error = error;
    vm->error_is_final = false;
    longjmp(vm->catcher->jump, 1);
}

_Noreturn void error_throw_final(Vm *vm, Value error)
{
    vm->error = error;
    vm->error_is_final = true;
    longjmp(vm->catcher->jump, 1);
}

_Noreturn void error_out_of_memory(Vm *vm)
{
    heap_note_shortage(&vm->heap);
    error_throw_final(vm, object_value(vm->out_of_memory, TAG_STRING));
}

_Noreturn void error_raise(Vm *vm, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    String *message = string_vformat(vm, format, arguments);
    va_end(arguments);
    error_throw(vm, string_value(debug_add_position(vm, 0, message)));
}

_Noreturn void error_blame_caller(Vm *vm, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    String *message = string_vformat(vm, format, arguments);
    va_end(arguments);
    error_throw(vm, string_value(debug_add_position(vm, 1, message)));
}

_Noreturn void error_bad_operand(Vm *vm, const char *action, Value operand, int position)
{
    error_raise(vm, "attempt to %s a %s value%s", action, meta_type_name(vm, operand),
                debug_describe(vm, debug_operand_name(vm, position)));
}

bool error_protect(Vm *vm, void (*body)(Vm *vm, void *data), void *data)
{
    Catcher catcher = {.outer = vm->catcher, .scratch_used = vm->scratch_used};
    vm->catcher = &catcher;
    if (setjmp(catcher.jump)) {
        vm->catcher = catcher.outer;
        vm->scratch_used = catcher.scratch_used;
        return false;
    }
    body(vm, data);
    vm->catcher = catcher.outer;
    return true;
}
