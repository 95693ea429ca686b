/* Slow paths of calls, varargs and variables that are closed, and the continuations. */
#include "vm/exec/call.h"
#include "vm/exec/coroutines.h"
#include "vm/exec/frames.h"
#include "vm/exec/slow.h"
#include "vm/runtime/debug_info.h"
#include "vm/runtime/meta.h"

void slow_call(Vm *vm)
{
    Value *frame = register_a(vm) + FRAME_HEADER;
    frame_set_link(frame, vm->pc, vm->base);
    vm->base = frame;
    frame_enter(vm);
}

/* Anything but a Lua function is called in the ordinary way, so that its errors have a caller. */
void slow_tail_call(Vm *vm)
{
    for (int links = 0; links < CALL_CHAIN_LIMIT && !is_function(value_load(register_a(vm)));
         links++)
        if (!frame_apply_call_metamethod(vm, register_a(vm) - vm->running->stack))
            break;
    const Value *function = register_a(vm);
    if (function->tag != TAG_CLOSURE) {
        slow_call(vm);
        return;
    }
    Value *base = vm->base = frame_outer_base(vm->base);
    value_copy(frame_function(base), function);
    frame_link(base)->is_tail_call = true;
    for (const Value *argument = function + FRAME_HEADER; argument < vm->top; argument++)
        value_copy(base++, argument);
    vm->top = base;
    frame_enter(vm);
}

void slow_varargs(Vm *vm)
{
    const Proto *proto = frame_function(vm->base)->as.closure->proto;
    size_t count =
        (size_t)(frame_function(vm->base) - frame_linked_base(vm->base)) - proto->parameter_count;
    size_t wanted = vm->pc->c == WANT_ALL ? count : vm->pc->c;
    vm->top = register_a(vm);
    stack_reserve(vm, wanted);
    const Value *first = frame_function(vm->base) - count;
    Value *copies = vm->top;
    vm->top += wanted;
    for (size_t i = 0, given = count < wanted ? count : wanted; i < given; i++)
        value_copy(&copies[i], &first[i]);
    for (size_t i = count; i < wanted; i++)
        copies[i].tag = TAG_NIL;
    vm->pc++;
}

static void defer(Vm *vm, const Value *variable, const char *name)
{
    if (!is_truthy(*variable))
        return;
    if (is_nil(meta_method(vm, *variable, EVENT_CLOSE)))
        error_raise(vm, "variable '%s' got a non-closable value", name);
    stack_defer(vm, variable);
}

void slow_defer(Vm *vm)
{
    defer(vm, register_a(vm), debug_operand_name(vm, 0).name->text);
    vm->pc++;
}

void slow_each_prepare(Vm *vm)
{
    defer(vm, register_a(vm) + EACH_CLOSER, "(for state)");
    finish_branch(vm, true);
}

/* Closes one variable. The instruction then runs again. */
void slow_close(Vm *vm)
{
    Coroutine *coroutine = vm->running;
    if (&coroutine->stack[coroutine->deferred[coroutine->deferred_count - 1]] < register_a(vm)) {
        vm->pc++;
        return;
    }
    const Value arguments[] = {call_take_deferred(coroutine), nil_value()};
    frame_call_then(vm, THEN_CLOSE_MORE, meta_method(vm, arguments[0], EVENT_CLOSE), 2, arguments);
}

static void return_three(Vm *vm)
{
    while (vm->top < vm->results + 3) {
        ptrdiff_t results = vm->results - vm->base;
        push(vm, nil_value());
        vm->results = vm->base + results;
    }
    frame_return(vm, vm->base, vm->results, 3);
}

void slow_continue(Vm *vm)
{
    Continuation continuation = vm->pc->b;
    Value *results = vm->results;
    Value first = results < vm->top ? value_load(results) : nil_value();
    vm->pc = results[-1].as.pc;
    switch (continuation) {
    case THEN_STORE:
        finish_with(vm, first);
        break;
    case THEN_DISCARD:
        vm->pc++;
        break;
    case THEN_BRANCH:
        finish_branch(vm, is_truthy(first));
        break;
    case THEN_CONCAT:
        value_store(results - 1, first);
        vm->top = results;
        slow_concat_rest(vm);
        break;
    case THEN_CLOSE_MORE:
        vm->top = results - 1;
        break;
    case THEN_END_PCALL:
        call_end_protected(vm);
        break;
    case THEN_UNWIND_MORE:
        call_unwind(vm);
        break;
    case THEN_END_COROUTINE:
        coroutine_end(vm);
        break;
    case THEN_RETURN_THREE:
        return_three(vm);
        break;
    default:
        frame_return(vm, vm->base, results, (size_t)(vm->top - results));
        break;
    }
}
