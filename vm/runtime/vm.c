/* Creates and frees an interpreter's state. */
#include "vm/runtime/vm.h"

#include "vm/runtime/error.h"
#include "vm/runtime/meta.h"
#include "vm/runtime/stack.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/table.h"

#include <stdlib.h>

static void create_roots(Vm *vm, void *unused)
{
    (void)unused;
    weak_set_init(vm, &vm->strings);
    weak_set_init(vm, &vm->shapes);
    strings_init(vm);
    vm->out_of_memory = string_from(vm, "not enough memory");
    meta_init(vm);
    shapes_init(vm);
    vm->globals = table_new(vm, 0);
    vm->registry = table_new(vm, 0);
    vm->main = coroutine_new(vm);
    vm->main->status = COROUTINE_RUNNING;
    stack_switch(vm, vm->main);
}

Vm *vm_new(Options options)
{
    Vm *vm = calloc(1, sizeof(Vm));
    if (!vm)
        return NULL;
    vm->options = options;
    heap_init(&vm->heap, options.gc_stress);
    if (error_protect(vm, create_roots, NULL))
        return vm;
    vm_free(vm);
    return NULL;
}

void vm_free(Vm *vm)
{
    heap_destroy(&vm->heap);
    free(vm->strings.entries);
    free(vm->shapes.entries);
    free(vm->finalizables);
    free(vm->scratch);
    free(vm->profile);
    free(vm);
}
