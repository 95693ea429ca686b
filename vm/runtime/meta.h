/* Looks metamethods up. Calling them is the business of exec/. */
#ifndef VM_RUNTIME_META_H
#define VM_RUNTIME_META_H

#include "vm/runtime/vm.h"

void meta_init(Vm *vm);

/* The value's metatable, or NULL. */
Table *meta_table_of(const Vm *vm, Value value);

/* Sets it, and notes a table or userdata for finalization if the metatable has __gc. */
void meta_set_table(Vm *vm, Value value, Table *metatable);

/* The field for `event` in a metatable that may be NULL, or nil. */
Value meta_field(Vm *vm, const Table *metatable, Event event);
Value meta_method(Vm *vm, Value value, Event event);

/* The type for messages: the metatable's __name, if it has one. */
const char *meta_type_name(Vm *vm, Value value);

#endif
