/* Entering frames. */
#include "vm/exec/frames.h"

#include "vm/exec/link.h"
#include "vm/runtime/debug_info.h"
#include "vm/runtime/error.h"
#include "vm/runtime/meta.h"

#include <string.h>

/* Leaves the arguments where they are, and makes a second frame above them. */
static void split_off_varargs(Vm *vm, const Proto *proto)
{
    Value *arguments = vm->base;
    Value *base = vm->top + FRAME_HEADER;
    value_copy(frame_function(base), frame_function(arguments));
    frame_set_link(base, vm->stubs[THEN_LEAVE_VARARGS], arguments);
    for (int i = 0; i < proto->parameter_count; i++) {
        value_copy(&base[i], &arguments[i]);
        arguments[i].tag = TAG_NIL;
    }
    vm->base = base;
}

static void enter_closure(Vm *vm, Proto *proto)
{
    if (UNLIKELY(!proto->is_settled))
        link_prepare(vm, proto);
    stack_reserve(vm, (size_t)register_at(proto->frame_bytes) +
                          (proto->is_vararg ? proto->parameter_count + FRAME_HEADER : 0));
    while (vm->top < vm->base + proto->parameter_count)
        vm->top++->tag = TAG_NIL;
    if (proto->is_vararg)
        split_off_varargs(vm, proto);
    vm->pc = proto->entry;
}

bool frame_apply_call_metamethod(Vm *vm, ptrdiff_t function)
{
    Value metamethod = meta_method(vm, vm->running->stack[function], EVENT_CALL);
    if (is_nil(metamethod))
        return false;
    stack_reserve(vm, 1);
    Value *slot = &vm->running->stack[function];
    Value *arguments = slot + FRAME_HEADER;
    memmove(arguments + 1, arguments, (size_t)(vm->top++ - arguments) * sizeof(Value));
    value_copy(arguments, slot);
    value_store(slot, metamethod);
    return true;
}

static _Noreturn void fail_to_call(Vm *vm)
{
    OperandName name = debug_function_name(vm, (Frame){vm->base, vm->pc});
    error_raise(vm, "attempt to call a %s value%s", meta_type_name(vm, *frame_function(vm->base)),
                debug_describe(vm, name));
}

void frame_enter(Vm *vm)
{
    vm->pc = &vm->entering;
    for (int links = 0; !is_function(value_load(frame_function(vm->base))); links++) {
        if (links == CALL_CHAIN_LIMIT)
            error_raise(vm, "'__call' chain too long; possible loop");
        if (!frame_apply_call_metamethod(vm, frame_function(vm->base) - vm->running->stack))
            fail_to_call(vm);
    }
    const Value *function = frame_function(vm->base);
    if (function->tag == TAG_CLOSURE)
        enter_closure(vm, function->as.closure->proto);
    else
        vm->pc = &vm->in_builtin;
}

void frame_enter_then(Vm *vm, Continuation continuation, Value *slot)
{
    Value *base = slot + 1 + FRAME_HEADER;
    value_store(slot, (Value){{.pc = vm->pc}, TAG_NIL});
    frame_set_link(base, vm->stubs[continuation], vm->base);
    vm->base = base;
    const Proto *proto = slot[1].tag == TAG_CLOSURE ? slot[1].as.closure->proto : NULL;
    if (proto && vm->top - base >= proto->fast_arity && frame_has_room(vm, base, proto))
        vm->pc = proto->entry;
    else
        frame_enter(vm);
}

void frame_call_then(Vm *vm, Continuation continuation, Value function, int count,
                     const Value *arguments)
{
    stack_reserve(vm, (size_t)count + 1 + FRAME_HEADER);
    Value *slot = vm->top;
    value_store(&slot[1], function);
    vm->top += 1 + FRAME_HEADER;
    for (int i = 0; i < count; i++)
        value_copy(vm->top++, &arguments[i]);
    frame_enter_then(vm, continuation, slot);
}
