/* Entering and leaving frames. None of this runs Lua code: it only points the VM at it. */
#ifndef VM_EXEC_FRAMES_H
#define VM_EXEC_FRAMES_H

#include "vm/runtime/stack.h"

enum {
    CALL_CHAIN_LIMIT = 20000 /* each link moves all the arguments, so a cycle must end early */
};

/* Enters the function of the frame at vm->base, whose link is set and whose arguments end at
 * vm->top. */
void frame_enter(Vm *vm);

/* If the value in stack slot `function` has a __call metamethod, puts that in its place and makes
 * the value the first argument. */
bool frame_apply_call_metamethod(Vm *vm, ptrdiff_t function);

/* Makes the frame for a call whose function is in `slot[1]`, with arguments from `slot[3]` to
 * vm->top, and enters it. */
void frame_enter_then(Vm *vm, Continuation continuation, Value *slot);

/* Calls `function` above vm->top. `arguments` must not lie in the stack. */
void frame_call_then(Vm *vm, Continuation continuation, Value function, int count,
                     const Value *arguments);

ALWAYS_INLINE bool frame_has_room(const Vm *vm, Value *frame, const Proto *proto)
{
    return LIKELY((uintptr_t)frame + proto->frame_bytes <= (uintptr_t)vm->stack_limit);
}

/* Returns from the frame at `base` with `count` values, which start at `first`. */
ALWAYS_INLINE void frame_return(Vm *vm, Value *base, const Value *first, size_t count)
{
    base = frame_outer_base(base);
    Instruction *call = frame_link(base)->call;
    Value *result = frame_function(base);
    vm->base = frame_linked_base(base);
    vm->pc = call + 1;
    vm->results = result;
    Value *end = result + (call->c == WANT_ALL ? count : call->c);
    vm->top = end;
    for (; result < end && count; count--)
        value_copy(result++, first++);
    for (; result < end; result++)
        result->tag = TAG_NIL;
}

#endif
