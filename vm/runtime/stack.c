/* Growing, trimming and walking stacks. */
#include "vm/runtime/stack.h"

#include "vm/runtime/error.h"

#include <string.h>

enum {
    INITIAL_SIZE = 32,
    OVERFLOW_ROOM = 5000, /* beyond the limit, during a rescue */
    TRIM_ABOVE = 4096,
};

_Static_assert(sizeof(Link) == sizeof(Value), "a link fills one slot");

Coroutine *coroutine_new(Vm *vm)
{
    Coroutine *coroutine = heap_allocate(vm, sizeof(Coroutine));
    Value *stack = heap_allocate(vm, INITIAL_SIZE * sizeof(Value));
    memset(stack, 0, INITIAL_SIZE * sizeof(Value));
    *coroutine = (Coroutine){.stack = stack,
                             .stack_size = INITIAL_SIZE,
                             .usable_size = INITIAL_SIZE,
                             .pc = &vm->in_builtin,
                             .base = stack + FRAME_HEADER,
                             .top = stack + FRAME_HEADER};
    return coroutine;
}

static size_t limit_of(const Coroutine *coroutine)
{
    return coroutine->rescuer ? STACK_LIMIT + OVERFLOW_ROOM : STACK_LIMIT;
}

static void set_usable_size(Vm *vm, Coroutine *coroutine)
{
    size_t limit = limit_of(coroutine);
    coroutine->usable_size = coroutine->stack_size < limit ? coroutine->stack_size : limit;
    if (coroutine == vm->running)
        vm->stack_limit = coroutine->stack + coroutine->usable_size;
}

static void resize(Vm *vm, Coroutine *coroutine, size_t size)
{
    if (coroutine == vm->running)
        stack_save(vm);
    ptrdiff_t base = coroutine->base - coroutine->stack;
    ptrdiff_t top = coroutine->top - coroutine->stack;
    size_t old_size = coroutine->stack_size;
    Value *stack =
        heap_resize(vm, coroutine->stack, old_size * sizeof(Value), size * sizeof(Value));
    if (size > old_size)
        memset(stack + old_size, 0, (size - old_size) * sizeof(Value));
    coroutine->stack = stack;
    coroutine->stack_size = size;
    coroutine->base = stack + base;
    coroutine->top = stack + top;
    set_usable_size(vm, coroutine);
    if (coroutine == vm->running)
        stack_switch(vm, coroutine);
}

static size_t values_in_use(const Vm *vm, const Coroutine *coroutine)
{
    return (size_t)((coroutine == vm->running ? vm->top : coroutine->top) - coroutine->stack);
}

bool stack_try_reserve(Vm *vm, Coroutine *coroutine, size_t count)
{
    size_t needed = values_in_use(vm, coroutine) + count;
    size_t limit = limit_of(coroutine);
    if (needed > limit)
        return false;
    if (needed > coroutine->stack_size) {
        size_t size = coroutine->stack_size * 2 < needed ? needed : coroutine->stack_size * 2;
        resize(vm, coroutine, size < limit ? size : limit);
    }
    return true;
}

void stack_grow(Vm *vm, size_t count)
{
    if (!stack_try_reserve(vm, vm->running, count))
        error_raise(vm, "stack overflow");
}

void stack_begin_rescue(Vm *vm, const Value *base)
{
    if (!vm->running->rescuer)
        vm->running->rescuer = (size_t)(base - vm->running->stack);
    set_usable_size(vm, vm->running);
}

void stack_end_rescue(Vm *vm, const Value *base)
{
    if (vm->running->rescuer >= (size_t)(base - vm->running->stack))
        vm->running->rescuer = 0;
    set_usable_size(vm, vm->running);
}

static void trim(Vm *vm, void *data)
{
    Coroutine *coroutine = data;
    /* The frames below the top may each use up to REGISTER_LIMIT slots. */
    size_t needed = values_in_use(vm, coroutine) + REGISTER_LIMIT;
    if (needed < coroutine->stack_size / 4)
        resize(vm, coroutine, needed * 2);
}

void stack_trim(Vm *vm, Coroutine *coroutine)
{
    if (coroutine->stack_size > TRIM_ABOVE)
        error_protect(vm, trim, coroutine);
}

void stack_defer(Vm *vm, const Value *variable)
{
    Coroutine *coroutine = vm->running;
    if (coroutine->deferred_count == coroutine->deferred_capacity) {
        uint32_t capacity = coroutine->deferred_capacity * 2 + 4;
        coroutine->deferred =
            heap_resize(vm, coroutine->deferred, coroutine->deferred_capacity * sizeof(uint32_t),
                        capacity * sizeof(uint32_t));
        coroutine->deferred_capacity = capacity;
    }
    coroutine->deferred[coroutine->deferred_count++] = (uint32_t)(variable - coroutine->stack);
}

Frame frame_innermost(const Vm *vm, const Coroutine *coroutine)
{
    if (coroutine == vm->running)
        return (Frame){vm->base, vm->pc};
    return (Frame){coroutine->base, coroutine->pc};
}

Frame frame_caller(Frame frame)
{
    Value *base = frame_outer_base(frame.base);
    Instruction *call = frame_link(base)->call;
    return (Frame){frame_linked_base(base),
                   call->op == OP_AWAIT ? frame_function(base)[-1].as.pc : call};
}
