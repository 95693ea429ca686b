/* Calling Lua from C, protected calls, and unwinding after an error. */
#include "vm/exec/call.h"

#include "vm/exec/coroutines.h"
#include "vm/exec/frames.h"
#include "vm/exec/handlers.h"
#include "vm/exec/link.h"
#include "vm/exec/profile.h"
#include "vm/runtime/meta.h"
#include "vm/runtime/strings.h"

#include <string.h>

enum {
    HANDLER_DEPTH = 20, /* beyond NATIVE_DEPTH_LIMIT, for message handlers */
};

/* The registers of a protected call's own frame. */
enum {
    PROTECTED_HANDLER,
    PROTECTED_ERROR, /* while unwinding; before that, the callee's frame starts here */
    PROTECTED_FUNCTION,
    PROTECTED_ARGUMENTS = PROTECTED_FUNCTION + FRAME_HEADER
};

Builtin *builtin_new(Vm *vm, BuiltinFunction function, size_t upvalue_count)
{
    Builtin *builtin = heap_allocate(vm, builtin_size(upvalue_count));
    *builtin = (Builtin){function, handle_builtin_call, upvalue_count};
    for (size_t i = 0; i < upvalue_count; i++)
        builtin->upvalues[i] = nil_value();
    return builtin;
}

void vm_start(Vm *vm)
{
    link_stubs(vm);
    vm->xpcall = builtin_new(vm, call_protected, 0);
    if (vm->options.profile_ops)
        profile_start(vm);
}

int call_protected(Vm *vm)
{
    stack_reserve(vm, FRAME_HEADER);
    Value *base = vm->base;
    for (Value *argument = vm->top - 1; argument >= base + 2; argument--)
        value_copy(argument + FRAME_HEADER, argument);
    vm->top += FRAME_HEADER;
    value_copy(&base[PROTECTED_FUNCTION], &base[0]);
    value_copy(&base[PROTECTED_HANDLER], &base[1]);
    frame_enter_then(vm, THEN_END_PCALL, &base[PROTECTED_ERROR]);
    return BUILTIN_TRANSFERRED;
}

void call_end_protected(Vm *vm)
{
    Value *first = vm->results - 1;
    first->tag = TAG_TRUE;
    frame_return(vm, vm->base, first, (size_t)(vm->top - first));
}

Value call_take_deferred(Coroutine *coroutine)
{
    Value variable = coroutine->stack[coroutine->deferred[--coroutine->deferred_count]];
    return variable.tag == TAG_BOX ? *variable.as.box : variable;
}

void call_unwind(Vm *vm)
{
    Coroutine *coroutine = vm->running;
    vm->pc = &vm->in_builtin;
    Value *innermost = coroutine->deferred_count
                           ? &coroutine->stack[coroutine->deferred[coroutine->deferred_count - 1]]
                           : coroutine->stack;
    if (innermost > vm->base) {
        Value arguments[] = {call_take_deferred(coroutine), vm->base[PROTECTED_ERROR]};
        vm->top = innermost + 1;
        frame_call_then(vm, THEN_UNWIND_MORE, meta_method(vm, arguments[0], EVENT_CLOSE), 2,
                        arguments);
        return;
    }
    vm->top = vm->base + PROTECTED_ERROR + 1;
    stack_end_rescue(vm, vm->base);
    vm->base[PROTECTED_HANDLER].tag = TAG_FALSE;
    frame_return(vm, vm->base, vm->base, 2);
}

static bool is_protected(const Instruction *call)
{
    return call_continues_with(call, THEN_END_PCALL) || call_continues_with(call, THEN_UNWIND_MORE);
}

/* The innermost frame that was called by a protected call or, if `or_from_c`, by vm_call(). */
static Value *find_boundary(const Vm *vm, bool or_from_c)
{
    Frame frame = {vm->base, vm->pc};
    for (; !frame_is_bottom(vm->running, frame); frame = frame_caller(frame)) {
        Value *base = frame_outer_base(frame.base);
        const Instruction *call = frame_link(base)->call;
        if (is_protected(call) || (or_from_c && call_continues_with(call, THEN_RETURN_TO_C)))
            return base;
    }
    return NULL;
}

static void begin_handling(Vm *vm)
{
    Value *callee = find_boundary(vm, false);
    stack_begin_rescue(vm, callee ? frame_linked_base(callee) : vm->running->stack + FRAME_HEADER);
    Value handler = callee ? frame_linked_base(callee)[PROTECTED_HANDLER] : nil_value();
    Value error = vm->error;
    if (!is_nil(handler))
        vm->error = vm_call_for_value(vm, handler, 1, &error);
}

/* Points the VM at whatever takes the error, or passes it on to the vm_call() further out. */
static NEVER_INLINE void recover(Vm *vm, const Catcher *catcher, int depth)
{
    vm->scratch_used = catcher->scratch_used;
    if (!vm->error_is_final)
        begin_handling(vm);
    vm->native_depth = depth;
    Value *callee = find_boundary(vm, true);
    if (callee && is_protected(frame_link(callee)->call)) {
        vm->base = frame_linked_base(callee);
        vm->base[PROTECTED_ERROR] = vm->error;
        call_unwind(vm);
    } else if (!callee && vm->running->resumer && vm->running->native_depth == depth) {
        coroutine_fail(vm);
    } else {
        /* The top stays, since variables above may still have to be closed. */
        if (callee) {
            vm->pc = frame_function(callee)[-1].as.pc;
            vm->base = frame_linked_base(callee);
        }
        vm->catcher = catcher->outer;
        error_throw_final(vm, vm->error);
    }
}

static void check_native_depth(Vm *vm)
{
    if (vm->native_depth == NATIVE_DEPTH_LIMIT)
        error_raise(vm, "C stack overflow");
    if (vm->native_depth >= NATIVE_DEPTH_LIMIT + HANDLER_DEPTH)
        error_throw_final(vm, string_value(string_from(vm, "error in error handling")));
}

static NEVER_INLINE void run(Vm *vm)
{
    while (vm->pc)
        vm->pc->run(vm, vm->pc, vm->base);
}

int vm_call(Vm *vm, Value function, int count, const Value *arguments)
{
    const int depth = ++vm->native_depth;
    if (UNLIKELY(depth >= NATIVE_DEPTH_LIMIT))
        check_native_depth(vm);
    /* From here on, every error finds this call's frame on the stack. */
    stack_reserve(vm, (size_t)count + 1 + FRAME_HEADER);
    Catcher catcher;
    catcher.outer = vm->catcher;
    catcher.scratch_used = vm->scratch_used;
    vm->catcher = &catcher;
    if (setjmp(catcher.jump))
        recover(vm, &catcher, depth);
    else
        frame_call_then(vm, THEN_RETURN_TO_C, function, count, arguments);
    run(vm);
    vm->catcher = catcher.outer;
    vm->native_depth = depth - 1;

    Value *result = vm->results - 1;
    vm->pc = result->as.pc;
    for (vm->top--; result < vm->top; result++)
        value_copy(result, result + 1);
    return (int)(vm->top - vm->results + 1);
}

Value vm_call_for_value(Vm *vm, Value function, int count, const Value *arguments)
{
    int results = vm_call(vm, function, count, arguments);
    vm->top -= results;
    return results ? value_load(vm->top) : nil_value();
}

bool vm_try(Vm *vm, Value function, int count, const Value *arguments, Value *outcome)
{
    Value all[4] = {function, nil_value()};
    for (int i = 0; i < count; i++)
        all[2 + i] = arguments[i];
    int results = vm_call(vm, object_value(vm->xpcall, TAG_BUILTIN), 2 + count, all);
    vm->top -= results;
    *outcome = results > 1 ? vm->top[1] : nil_value();
    return vm->top->tag == TAG_TRUE;
}
