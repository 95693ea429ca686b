/* Runs the collector, and the finalizers that it finds due. */
#include "vm/exec/safe_point.h"

#include "vm/exec/call.h"
#include "vm/runtime/collector.h"
#include "vm/runtime/meta.h"
#include "vm/runtime/table.h"

#include <stdio.h>

static void finalize(Vm *vm, Value object)
{
    if (object.tag == TAG_TABLE)
        object.as.table->is_finalizable = false;
    else
        object.as.userdata->is_finalizable = false;
    Value finalizer = meta_method(vm, object, EVENT_GC);
    Value error;
    if (is_nil(finalizer) || vm_try(vm, finalizer, 1, &object, &error) || !vm->warnings_are_on)
        return;
    fprintf(stderr, "Lua warning: error in __gc (%s)\n",
            is_string(error) ? error.as.string->text : "error object is not a string");
}

/* Newest first. Nothing is collected meanwhile, but a finalizer may add to the list. */
static void run_due_finalizers(Vm *vm, void *unused)
{
    (void)unused;
    for (size_t i = vm->finalizable_count; i-- > 0;) {
        Finalizable entry = vm->finalizables[i];
        if (entry.is_due) {
            vm->finalizables[i] = (Finalizable){.object.tag = TAG_NIL};
            finalize(vm, entry.object);
        }
    }
    vm->finalizers_are_due = false;
}

/* If the stack or memory is too short to call one, the rest wait for the next collection. */
static void run_finalizers(Vm *vm)
{
    ptrdiff_t base = vm->base - vm->running->stack;
    ptrdiff_t top = vm->top - vm->running->stack;
    Instruction *pc = vm->pc;
    int depth = vm->native_depth;
    vm->is_finalizing = true;
    error_protect(vm, run_due_finalizers, NULL);
    vm->is_finalizing = false;
    vm->base = vm->running->stack + base;
    vm->top = vm->running->stack + top;
    vm->pc = pc;
    vm->native_depth = depth;
    size_t kept = 0;
    for (size_t i = 0; i < vm->finalizable_count; i++)
        if (!is_nil(vm->finalizables[i].object))
            vm->finalizables[kept++] = vm->finalizables[i];
    vm->finalizable_count = kept;
}

void safe_point_collect(Vm *vm)
{
    if (vm->is_finalizing)
        return;
    collector_run(vm);
    if (vm->finalizers_are_due)
        run_finalizers(vm);
}

void safe_point_finalize_all(Vm *vm)
{
    for (size_t i = 0; i < vm->finalizable_count; i++)
        vm->finalizables[i].is_due = !is_nil(vm->finalizables[i].object);
    run_finalizers(vm);
}
