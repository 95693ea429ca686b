/* Handlers for calls and returns. Part of handlers.c. */
#ifndef VM_EXEC_OPS_CALLS_H
#define VM_EXEC_OPS_CALLS_H

#include "vm/exec/dispatch.h"
#include "vm/exec/frames.h"
#include "vm/exec/handlers.h"
#include "vm/exec/safe_point.h"
#include "vm/exec/slow.h"

#define ARGUMENTS (RA + FRAME_HEADER)

SLOW_PATH_TO(call_slowly, slow_call, ARGUMENTS + pc->b)
SLOW_PATH_TO(call_open_slowly, slow_call, vm->top)
SLOW_PATH_TO(tail_call_slowly, slow_tail_call, ARGUMENTS + pc->b)
SLOW_PATH_TO(tail_open_slowly, slow_tail_call, vm->top)
SLOW_PATH_TO(close_slowly, slow_close, pc->b ? vm->top : base + pc->live)
SLOW_PATH_TO(continue_slowly, slow_continue, vm->top)
SLOW_PATH(varargs_slowly, slow_varargs)
SLOW_PATH(defer_slowly, slow_defer)

HANDLER(run_builtin)
{
    vm->pc = &vm->in_builtin;
    vm->base = base;
    safe_point(vm);
    int count = frame_function(vm->base)->as.builtin->function(vm);
    if (count != BUILTIN_TRANSFERRED)
        frame_return(vm, vm->base, vm->top - count, (size_t)count);
    RESUME();
}

OPCODE(BUILTIN)
{
    DELEGATE(run_builtin);
}

NEVER_INLINE HANDLER_CONVENTION void handle_builtin_call(HANDLER_PARAMETERS)
{
    frame_set_link(ARGUMENTS, pc, base);
    base = ARGUMENTS;
    vm->top = base + pc->b;
    DELEGATE(run_builtin);
}

/* A shortcut leaves exactly one result, so it serves only callers that can take just that. */
ALWAYS_INLINE HANDLER_CONVENTION void call_builtin(HANDLER_PARAMETERS)
{
    if (UNLIKELY(pc->c > 1 && pc->c != WANT_ALL))
        DELEGATE(handle_builtin_call);
    vm->top = RA + 1;
    DELEGATE(RA->as.builtin->shortcut);
}

HANDLER(call_uncached)
{
    if (RA->tag == TAG_BUILTIN)
        DELEGATE(call_builtin);
    Value *frame = ARGUMENTS;
    if (UNLIKELY(RA->tag != TAG_CLOSURE))
        DELEGATE(call_slowly);
    Proto *proto = RA->as.closure->proto;
    if (UNLIKELY(proto->fast_arity == UINT32_MAX || !frame_has_room(vm, frame, proto)))
        DELEGATE(call_slowly);
    if (pc->b >= proto->fast_arity) {
        pc->k.proto = proto;
        pc->entry = proto->entry;
    }
    for (size_t i = pc->b; i < proto->fast_arity; i++)
        frame[i].tag = TAG_NIL;
    frame_set_link(frame, pc, base);
    base = frame;
    DISPATCH(proto->entry);
}

/* The entry comes from the instruction, not from the closure, so the callee can start before the
 * loads that lead to the closure have finished. */
OPCODE(CALL)
{
    Value *frame = ARGUMENTS;
    if (UNLIKELY(RA->tag != TAG_CLOSURE || RA->as.closure->proto != pc->k.proto ||
                 !frame_has_room(vm, frame, pc->k.proto)))
        DELEGATE(call_uncached);
    frame_set_link(frame, pc, base);
    base = frame;
    DISPATCH(pc->entry);
}

OPCODE(CALL_CLONE)
{
    Value *frame = ARGUMENTS;
    if (!frame_has_room(vm, frame, pc->k.proto))
        DELEGATE(call_slowly);
    frame_set_link(frame, pc, base);
    base = frame;
    DISPATCH(pc->code->instructions);
}

OPCODE(CALL_OPEN)
{
    Value *frame = ARGUMENTS;
    if (RA->tag != TAG_CLOSURE)
        DELEGATE(call_open_slowly);
    const Proto *proto = RA->as.closure->proto;
    if (UNLIKELY(vm->top - frame < proto->fast_arity || !frame_has_room(vm, frame, proto)))
        DELEGATE(call_open_slowly);
    frame_set_link(frame, pc, base);
    base = frame;
    DISPATCH(proto->entry);
}

HANDLER(tail_call_uncached)
{
    if (RA->tag == TAG_BUILTIN)
        DELEGATE(call_builtin);
    if (RA->tag == TAG_CLOSURE && pc->b >= RA->as.closure->proto->fast_arity &&
        !frame_function(base)->as.closure->proto->is_vararg &&
        frame_has_room(vm, base, RA->as.closure->proto)) {
        pc->k.proto = RA->as.closure->proto;
        pc->entry = pc->k.proto->entry;
        DISPATCH(pc);
    }
    DELEGATE(tail_call_slowly);
}

ALWAYS_INLINE void replace_frame(Value *base, const Value *function, size_t argument_count)
{
    frame_function(base)->as = function->as;
    frame_link(base)->is_tail_call = true;
    for (size_t i = 0; i < argument_count; i++)
        value_copy(&base[i], &function[FRAME_HEADER + i]);
}

OPCODE(TAIL_CALL)
{
    const Value *function = RA;
    if (UNLIKELY(function->tag != TAG_CLOSURE || function->as.closure->proto != pc->k.proto ||
                 !frame_has_room(vm, base, pc->k.proto)))
        DELEGATE(tail_call_uncached);
    replace_frame(base, function, pc->b);
    DISPATCH(pc->entry);
}

OPCODE(TAIL_CLONE)
{
    const Value *function = RA;
    if (!frame_has_room(vm, base, pc->k.proto))
        DELEGATE(tail_call_slowly);
    base = frame_outer_base(base);
    replace_frame(base, function, pc->b);
    DISPATCH(pc->code->instructions);
}

OPCODE(TAIL_OPEN)
{
    const Value *function = RA;
    if (function->tag != TAG_CLOSURE)
        DELEGATE(tail_open_slowly);
    const Proto *proto = function->as.closure->proto;
    if (UNLIKELY(vm->top - ARGUMENTS < proto->fast_arity || !frame_has_room(vm, base, proto)))
        DELEGATE(tail_open_slowly);
    base = frame_outer_base(base);
    replace_frame(base, function, proto->fast_arity);
    DISPATCH(proto->entry);
}

HANDLER(return_several)
{
    frame_return(vm, base, RA, pc->op == OP_RETURN_OPEN ? (size_t)(vm->top - RA) : pc->b);
    RESUME();
}

/* One value for an open list, or from a metamethod to the instruction that called it. */
HANDLER(return_one_with_care)
{
    Instruction *call = frame_link(base)->call;
    Value *function = frame_function(base);
    const Value *result = RA;
    if (call->op != OP_AWAIT && call->c == WANT_ALL) {
        value_copy(function, result);
        vm->top = function + 1;
        base = frame_linked_base(base);
        DISPATCH(call + 1);
    }
    if (!call_continues_with(call, THEN_STORE) && !call_continues_with(call, THEN_BRANCH))
        DELEGATE(return_several);
    pc = function[-1].as.pc;
    base = frame_linked_base(base);
    if (call->b == THEN_BRANCH)
        BRANCH_ON(result->tag > TAG_FALSE);
    value_copy(RA, result);
    NEXT();
}

OPCODE(RETURN_ONE)
{
    Instruction *call = frame_link(base)->call;
    if (UNLIKELY(call->c > 1))
        DELEGATE(return_one_with_care);
    value_copy(frame_function(base), RA);
    base = frame_linked_base(base);
    DISPATCH(call + 1);
}

HANDLER(return_constant_with_care)
{
    value_store(RA, (Value){pc->k, (Tag)pc->c});
    DELEGATE(return_one_with_care);
}

OPCODE(RETURN_K)
{
    Instruction *call = frame_link(base)->call;
    if (UNLIKELY(call->c > 1))
        DELEGATE(return_constant_with_care);
    value_store(frame_function(base), (Value){pc->k, (Tag)pc->c});
    base = frame_linked_base(base);
    DISPATCH(call + 1);
}

OPCODE(RETURN_NONE)
{
    Instruction *call = frame_link(base)->call;
    if (UNLIKELY(call->c > 1))
        DELEGATE(return_several);
    frame_function(base)->tag = TAG_NIL;
    base = frame_linked_base(base);
    DISPATCH(call + 1);
}

OPCODE(RETURN)
{
    DELEGATE(return_several);
}

OPCODE(RETURN_OPEN)
{
    if (vm->top != RA + 1)
        DELEGATE(return_several);
    DELEGATE(op_RETURN_ONE);
}

OPCODE(GUARD)
{
    const uint8_t *tags = (const uint8_t *)&pc->k;
    for (size_t i = 0; i < pc->b; i++)
        if (tags[i] != base[i].tag && tags[i] != TAG_UNKNOWN)
            NEXT();
    DISPATCH(pc->code->instructions);
}

OPCODE(VARARGS)
{
    DELEGATE(varargs_slowly);
}

OPCODE(DEFER)
{
    DELEGATE(defer_slowly);
}

STEP(CLOSE, close_slowly)
{
    return vm->running->deferred_count == 0;
}

OPCODE(AWAIT)
{
    __builtin_trap(); /* links point at it, but nothing runs it */
}

OPCODE(LOOP_ENTRY)
{
    __builtin_trap(); /* only a marker */
}

OPCODE(CONTINUE)
{
    DELEGATE(continue_slowly);
}

HANDLER_CONVENTION void handle_return_to_c(HANDLER_PARAMETERS)
{
    vm->base = base;
    vm->pc = NULL;
}

#endif
