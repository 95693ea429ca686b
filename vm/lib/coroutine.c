/* The coroutine library. */
#include "vm/exec/coroutines.h"
#include "vm/lib/library.h"

static const char *const status_names[] = {[COROUTINE_FRESH] = "suspended",
                                           [COROUTINE_SUSPENDED] = "suspended",
                                           [COROUTINE_RUNNING] = "running",
                                           [COROUTINE_NORMAL] = "normal",
                                           [COROUTINE_DEAD] = "dead"};

static Coroutine *check_coroutine(Vm *vm)
{
    if (argument(vm, 1).tag != TAG_COROUTINE)
        argument_type_error(vm, 1, "thread");
    return argument(vm, 1).as.coroutine;
}

static int co_create(Vm *vm)
{
    return give(vm, object_value(coroutine_create(vm, check_function(vm, 1)), TAG_COROUTINE));
}

static int co_resume(Vm *vm)
{
    const char *refusal = coroutine_resume(vm, check_coroutine(vm), vm->base + 1, false);
    return refusal ? give_two(vm, boolean_value(false), text_value(vm, refusal))
                   : BUILTIN_TRANSFERRED;
}

static int resume_wrapped(Vm *vm)
{
    const char *refusal = coroutine_resume(vm, builtin_upvalues(vm)->as.coroutine, vm->base, true);
    if (refusal)
        error_blame_caller(vm, "%s", refusal);
    return BUILTIN_TRANSFERRED;
}

static int co_wrap(Vm *vm)
{
    co_create(vm);
    Builtin *wrapper = builtin_new(vm, resume_wrapped, 1);
    wrapper->upvalues[0] = vm->top[-1];
    return give(vm, builtin_value(wrapper));
}

static int co_status(Vm *vm)
{
    return give(vm, text_value(vm, status_names[check_coroutine(vm)->status]));
}

static int co_running(Vm *vm)
{
    return give_two(vm, object_value(vm->running, TAG_COROUTINE),
                    boolean_value(vm->running == vm->main));
}

static int co_isyieldable(Vm *vm)
{
    const Coroutine *coroutine = argument_count(vm) ? check_coroutine(vm) : vm->running;
    return give(vm, boolean_value(coroutine_can_yield(vm, coroutine)));
}

static int co_close(Vm *vm)
{
    Coroutine *coroutine = check_coroutine(vm);
    if (coroutine->status == COROUTINE_RUNNING || coroutine->status == COROUTINE_NORMAL)
        error_blame_caller(vm, "cannot close a %s coroutine", status_names[coroutine->status]);
    Value error;
    if (coroutine_close(vm, coroutine, &error))
        return give(vm, boolean_value(true));
    return give_two(vm, boolean_value(false), error);
}

void open_coroutine(Vm *vm)
{
    static const LibraryEntry entries[] = {
        {"close", co_close},   {"create", co_create},      {"isyieldable", co_isyieldable},
        {"resume", co_resume}, {"running", co_running},    {"status", co_status},
        {"wrap", co_wrap},     {"yield", coroutine_yield}, {NULL, NULL}};
    library_add(vm, "coroutine", entries);
}
