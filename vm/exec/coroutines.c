/* Switching between coroutines. */
#include "vm/exec/coroutines.h"

#include "vm/exec/call.h"
#include "vm/exec/frames.h"
#include "vm/runtime/debug_info.h"
#include "vm/runtime/meta.h"

enum {
    NESTING_LIMIT = NATIVE_DEPTH_LIMIT /* as in reference Lua, where each takes C stack */
};

Coroutine *coroutine_create(Vm *vm, Value function)
{
    Coroutine *coroutine = coroutine_new(vm);
    coroutine->top[1] = function;
    coroutine->top += 1 + FRAME_HEADER;
    return coroutine;
}

ALWAYS_INLINE bool has_room(Vm *vm, Coroutine *coroutine, size_t count)
{
    return LIKELY((ptrdiff_t)count <= coroutine->stack + coroutine->usable_size - coroutine->top) ||
           stack_try_reserve(vm, coroutine, count);
}

const char *coroutine_resume(Vm *vm, Coroutine *coroutine, const Value *first, bool is_wrapped)
{
    size_t count = (size_t)(vm->top - first);
    CoroutineStatus status = coroutine->status;
    if (status == COROUTINE_DEAD)
        return "cannot resume dead coroutine";
    if (status > COROUTINE_SUSPENDED)
        return "cannot resume non-suspended coroutine";
    if (vm->running->nesting >= NESTING_LIMIT)
        return "C stack overflow";
    if (!has_room(vm, coroutine, count))
        return "too many arguments to resume";
    coroutine->resumer = vm->running;
    coroutine->nesting = vm->running->nesting + 1;
    coroutine->native_depth = vm->native_depth;
    coroutine->is_wrapped = is_wrapped;
    coroutine->status = COROUTINE_RUNNING;
    vm->running->status = COROUTINE_NORMAL;
    stack_save(vm);
    stack_switch(vm, coroutine);
    if (status == COROUTINE_SUSPENDED) {
        frame_return(vm, vm->base, first, count);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        value_copy(vm->top++, &first[i]);
    frame_enter_then(vm, THEN_END_COROUTINE, vm->base);
    return NULL;
}

/* Switches to the resumer, and returns the coroutine that was running. */
ALWAYS_INLINE Coroutine *leave(Vm *vm, CoroutineStatus status)
{
    Coroutine *coroutine = vm->running;
    stack_save(vm);
    stack_switch(vm, coroutine->resumer);
    coroutine->status = status;
    coroutine->resumer = NULL;
    vm->running->status = COROUTINE_RUNNING;
    return coroutine;
}

/* Makes the values from `first` to the top the results of the resumer's call. */
ALWAYS_INLINE void deliver(Vm *vm, CoroutineStatus status, Value *first)
{
    size_t count = (size_t)(vm->top - first);
    vm->top = first;
    if (leave(vm, status)->is_wrapped) {
        stack_reserve(vm, count);
        frame_return(vm, vm->base, first, count);
        return;
    }
    stack_reserve(vm, count + 1);
    Value *results = vm->top;
    results->tag = TAG_TRUE;
    for (size_t i = 0; i < count; i++)
        value_copy(&results[i + 1], &first[i]);
    frame_return(vm, vm->base, results, count + 1);
}

bool coroutine_can_yield(const Vm *vm, const Coroutine *coroutine)
{
    return coroutine != vm->main &&
           (coroutine != vm->running || coroutine->native_depth == vm->native_depth);
}

int coroutine_yield(Vm *vm)
{
    if (vm->running == vm->main)
        error_raise(vm, "attempt to yield from outside a coroutine");
    if (!coroutine_can_yield(vm, vm->running))
        error_raise(vm, "attempt to yield across a C-call boundary");
    deliver(vm, COROUTINE_SUSPENDED, vm->base);
    return BUILTIN_TRANSFERRED;
}

void coroutine_end(Vm *vm)
{
    vm->pc = &vm->in_builtin;
    deliver(vm, COROUTINE_DEAD, vm->results);
}

static void close_innermost(Vm *vm, void *data)
{
    Coroutine *coroutine = data;
    Value arguments[] = {call_take_deferred(coroutine), coroutine->error};
    Value outcome;
    if (!vm_try(vm, meta_method(vm, arguments[0], EVENT_CLOSE), 2, arguments, &outcome))
        error_throw(vm, outcome);
}

/* The metamethods run in the coroutine itself, in the place of its abandoned frames. */
void coroutine_close_variables(Vm *vm, Coroutine *coroutine)
{
    Coroutine *closer = vm->running;
    int depth = vm->native_depth;
    stack_save(vm);
    closer->status = COROUTINE_NORMAL;
    coroutine->status = COROUTINE_RUNNING;
    coroutine->resumer = closer;
    coroutine->nesting = closer->nesting + 1;
    coroutine->native_depth = -1; /* so that it cannot yield */
    while (coroutine->deferred_count) {
        coroutine->pc = &vm->in_builtin;
        coroutine->base = coroutine->stack + FRAME_HEADER;
        coroutine->top = coroutine->stack + coroutine->deferred[coroutine->deferred_count - 1] + 1;
        stack_switch(vm, coroutine);
        if (!error_protect(vm, close_innermost, coroutine)) {
            coroutine->error = vm->error;
            coroutine->has_error = true;
        }
        vm->native_depth = depth;
    }
    coroutine->resumer = NULL;
    closer->status = COROUTINE_RUNNING;
    stack_switch(vm, closer);
}

bool coroutine_close(Vm *vm, Coroutine *coroutine, Value *error)
{
    coroutine_close_variables(vm, coroutine);
    bool has_failed = coroutine->has_error;
    *error = coroutine->error;
    coroutine->error = nil_value();
    coroutine->has_error = false;
    coroutine->status = COROUTINE_DEAD;
    coroutine->base = coroutine->top = coroutine->stack + FRAME_HEADER;
    coroutine->pc = &vm->in_builtin;
    return !has_failed;
}

/* Its stack stays as it is, for a traceback. */
void coroutine_fail(Vm *vm)
{
    Coroutine *coroutine = leave(vm, COROUTINE_DEAD);
    Value error = coroutine->error = vm->error;
    coroutine->has_error = true;
    if (coroutine->is_wrapped) {
        coroutine_close(vm, coroutine, &error);
        if (is_string(error) && error.as.string != vm->out_of_memory)
            error = string_value(debug_add_position(vm, 1, error.as.string));
        error_throw(vm, error);
    }
    Value results[] = {boolean_value(false), error};
    frame_return(vm, vm->base, results, COUNT_OF(results));
}
