/* The slow paths of instructions, as plain functions.
 *
 * Each finds its instruction in vm->pc, and leaves vm->pc and vm->base where execution goes on:
 * usually at the next instruction, or else at the start of a metamethod. */
#ifndef VM_EXEC_SLOW_H
#define VM_EXEC_SLOW_H

#include "vm/runtime/stack.h"

/* slow_numbers.c */
void slow_arithmetic(Vm *vm);
void slow_order(Vm *vm);
void slow_equal(Vm *vm);
void slow_for_prepare(Vm *vm);

/* slow_objects.c */
void slow_get(Vm *vm);
void slow_set(Vm *vm);
void slow_length(Vm *vm);
void slow_concat(Vm *vm);
void slow_new_table(Vm *vm);
void slow_init_open(Vm *vm);
void slow_new_box(Vm *vm);
void slow_closure(Vm *vm);
void slow_each_in_table(Vm *vm);

/* Goes on joining the values of a CONCAT that lie below vm->top. */
void slow_concat_rest(Vm *vm);

/* slow_control.c */
void slow_call(Vm *vm);
void slow_tail_call(Vm *vm);
void slow_varargs(Vm *vm);
void slow_defer(Vm *vm);
void slow_each_prepare(Vm *vm);
void slow_close(Vm *vm);
void slow_continue(Vm *vm);

/* Stores a new closure of `proto` in R[a], and then fills in its upvalues. */
ALWAYS_INLINE void closure_capture(Closure *closure, Proto *proto, Value *base, Value *target)
{
    Value *outer = frame_function(base)->as.closure->upvalues;
    closure->proto = proto;
    value_store(target, object_value(closure, TAG_CLOSURE));
    const Capture *capture = proto->captures;
    Value *end = closure->upvalues + proto->capture_count;
    for (Value *upvalue = closure->upvalues; upvalue < end; upvalue++, capture++)
        value_copy(upvalue, value_at(capture->from_register ? base : outer, capture->offset));
}

static inline Value *register_a(const Vm *vm)
{
    return value_at(vm->base, vm->pc->a);
}

static inline Value operand_at(const Vm *vm, unsigned offset)
{
    return value_load(value_at(vm->base, offset));
}

/* Ends the instruction with `result` in R[a]. */
static inline void finish_with(Vm *vm, Value result)
{
    value_store(register_a(vm), result);
    vm->pc++;
}

static inline void finish_branch(Vm *vm, bool truth)
{
    vm->pc = jump_target(vm->pc, truth ? vm->pc->yes : vm->pc->no);
}

#endif
