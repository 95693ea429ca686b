/* Safe points: the only places where the collector and finalizers run. At one, everything that the
 * program needs is on a stack below its top, and the stack may move. */
#ifndef VM_EXEC_SAFE_POINT_H
#define VM_EXEC_SAFE_POINT_H

#include "vm/runtime/vm.h"

/* Collects, and runs the finalizers that became due. Does nothing inside a finalizer. */
void safe_point_collect(Vm *vm);

/* Runs every finalizer, as the program ends. */
void safe_point_finalize_all(Vm *vm);

ALWAYS_INLINE void safe_point(Vm *vm)
{
    if (UNLIKELY(vm->heap.collection_due))
        safe_point_collect(vm);
}

#endif
