/* Coroutines' stacks, and the frames on them.
 *
 *   a call from Lua       [function][link][register 0, at `base`]...
 *   any other call        [interrupted pc][function][link][register 0]...
 *   a vararg function     [function][link][all arguments][function][link][register 0]...
 *
 * A link names the call instruction to return to and the distance to the caller's base. For the
 * second and third kind that instruction is an AWAIT stub, whose continuation takes the results.
 * A stack moves when it grows, so pointers into it do not survive a push or a call. */
#ifndef VM_RUNTIME_STACK_H
#define VM_RUNTIME_STACK_H

#include "vm/runtime/objects.h"

enum {
    STACK_LIMIT = 1000000, /* values */
};

/* Lies in a stack slot. The distance is a multiple of 16 and overlays the tag, so to the collector
 * a link is nil or has no valid tag. */
typedef struct __attribute__((may_alias)) Link {
    Instruction *call;
    uint32_t distance; /* in bytes */
    uint32_t is_tail_call;
} Link;

typedef enum CoroutineStatus {
    COROUTINE_FRESH,
    COROUTINE_SUSPENDED,
    COROUTINE_RUNNING,
    COROUTINE_NORMAL,
    COROUTINE_DEAD
} CoroutineStatus;

struct Coroutine {
    Value *stack;
    size_t stack_size;
    size_t usable_size; /* less than that while the room for handling an overflow is held back */
    size_t rescuer;     /* the stack index of the protected call that is taking an error, or 0 */
    Instruction *pc;    /* these three are in the Vm while the coroutine runs */
    Value *base, *top;
    Coroutine *resumer;
    uint32_t *deferred; /* stack indexes of the variables to close, innermost last */
    uint32_t deferred_count, deferred_capacity;
    Value error; /* what it died of, if `has_error` */
    bool has_error;
    bool is_wrapped; /* resumed through coroutine.wrap */
    CoroutineStatus status;
    int native_depth; /* the Vm's when it was resumed: it can yield only at that depth */
    int nesting;      /* how many coroutines wait for it */
};

typedef struct Frame {
    Value *base;
    Instruction *pc;
} Frame;

Coroutine *coroutine_new(Vm *vm);

/* Makes room for `count` more values above a coroutine's top, unless that passes the limit. */
bool stack_try_reserve(Vm *vm, Coroutine *coroutine, size_t count);

/* The same for the running coroutine. Raises "stack overflow". */
void stack_grow(Vm *vm, size_t count);

/* From an error until the protected call at `base` has taken it, the running stack may pass its
 * limit a little, so that a message handler and __close can run after an overflow. */
void stack_begin_rescue(Vm *vm, const Value *base);
void stack_end_rescue(Vm *vm, const Value *base);

/* Gives back most of a large stack that is mostly unused, if memory allows. */
void stack_trim(Vm *vm, Coroutine *coroutine);

/* Notes that `variable`, a register of the running coroutine, is to be closed. */
void stack_defer(Vm *vm, const Value *variable);

/* The innermost frame of any coroutine. */
Frame frame_innermost(const Vm *vm, const Coroutine *coroutine);

/* The frame that called `frame`, which must not be the bottom one. */
Frame frame_caller(Frame frame);

/* Stores the running coroutine's state in its own record. */
ALWAYS_INLINE void stack_save(Vm *vm)
{
    vm->running->pc = vm->pc;
    vm->running->base = vm->base;
    vm->running->top = vm->top;
}

/* Makes `coroutine` the running one. Saves nothing. */
ALWAYS_INLINE void stack_switch(Vm *vm, Coroutine *coroutine)
{
    vm->running = coroutine;
    vm->pc = coroutine->pc;
    vm->base = coroutine->base;
    vm->top = coroutine->top;
    vm->stack_limit = coroutine->stack + coroutine->usable_size;
}

ALWAYS_INLINE void stack_reserve(Vm *vm, size_t count)
{
    if (UNLIKELY(vm->stack_limit - vm->top < (ptrdiff_t)count))
        stack_grow(vm, count);
}

ALWAYS_INLINE void push(Vm *vm, Value value)
{
    stack_reserve(vm, 1);
    value_store(vm->top++, value);
}

ALWAYS_INLINE Value *frame_function(Value *base)
{
    return base - FRAME_HEADER;
}

ALWAYS_INLINE Link *frame_link(Value *base)
{
    return (Link *)(base - 1);
}

ALWAYS_INLINE Value *frame_linked_base(Value *base)
{
    return (Value *)((char *)base - frame_link(base)->distance);
}

ALWAYS_INLINE void frame_set_link(Value *base, Instruction *call, const Value *caller)
{
    *frame_link(base) = (Link){call, (uint32_t)((char *)base - (const char *)caller), false};
}

ALWAYS_INLINE bool call_continues_with(const Instruction *call, Continuation continuation)
{
    return call->op == OP_AWAIT && call->b == continuation;
}

/* The base whose link leads to the caller: for a vararg function, that of its arguments. */
ALWAYS_INLINE Value *frame_outer_base(Value *base)
{
    bool has_varargs = call_continues_with(frame_link(base)->call, THEN_LEAVE_VARARGS);
    return has_varargs ? frame_linked_base(base) : base;
}

/* The bottom frame belongs to no function. */
ALWAYS_INLINE bool frame_is_bottom(const Coroutine *coroutine, Frame frame)
{
    return frame.base == coroutine->stack + FRAME_HEADER;
}

/* The Lua function that runs in the frame, or NULL. */
ALWAYS_INLINE Proto *frame_proto(Frame frame)
{
    const Value *function = frame_function(frame.base);
    bool is_lua = function->tag == TAG_CLOSURE && frame.pc->op != OP_BUILTIN;
    return is_lua ? function->as.closure->proto : NULL;
}

#endif
