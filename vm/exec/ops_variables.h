/* Handlers for registers, upvalues, boxes and closures. Part of handlers.c. */
#ifndef VM_EXEC_OPS_VARIABLES_H
#define VM_EXEC_OPS_VARIABLES_H

#include "vm/exec/dispatch.h"
#include "vm/exec/slow.h"

SLOW_PATH(new_box_slowly, slow_new_box)
SLOW_PATH(closure_slowly, slow_closure)

STEP(MOVE, cannot_miss)
{
    value_copy(RA, RB);
    return true;
}

STEP(LOAD, cannot_miss)
{
    value_store(RA, (Value){pc->k, (Tag)pc->c});
    return true;
}

STEP(GET_UPVALUE, cannot_miss)
{
    value_copy(RA, UPVALUE_B);
    return true;
}

STEP(GET_SHARED, cannot_miss)
{
    value_copy(RA, UPVALUE_B->as.box);
    return true;
}

STEP(SET_SHARED, cannot_miss)
{
    value_copy(UPVALUE_B->as.box, RA);
    return true;
}

STEP(NEW_BOX, new_box_slowly)
{
    if (!heap_has_room(&vm->heap, sizeof(Value)))
        return false;
    Value *box = heap_take(&vm->heap, sizeof(Value));
    Value *variable = RA;
    value_copy(box, variable);
    value_store(variable, object_value(box, TAG_BOX));
    return true;
}

STEP(GET_BOX, cannot_miss)
{
    value_copy(RA, RB->as.box);
    return true;
}

STEP(SET_BOX, cannot_miss)
{
    value_copy(RB->as.box, RA);
    return true;
}

STEP(CLOSURE, closure_slowly)
{
    size_t size = closure_size(pc->k.proto);
    if (!heap_has_room(&vm->heap, size))
        return false;
    closure_capture(heap_take(&vm->heap, size), pc->k.proto, base, RA);
    return true;
}

STEP(NOT, cannot_miss)
{
    RA->tag = RB->tag > TAG_FALSE ? TAG_FALSE : TAG_TRUE;
    return true;
}

#endif
