/* Indexing, length and order with metamethods. The interpreter and the library find a metamethod
 * in the same way, but the one enters it and the other calls it. */
#ifndef VM_EXEC_ACCESS_H
#define VM_EXEC_ACCESS_H

#include "vm/runtime/vm.h"

/* Follows __index tables from `*object`. Returns nil, with the value in `result`, or a function
 * that is to be called on `*object` and the key. */
Value access_try_get(Vm *vm, Value *object, Value key, Value *result);

/* Follows __newindex tables. Returns nil after the store, or a function that is to make it. */
Value access_try_set(Vm *vm, Value *object, Value key, Value value);

/* Returns nil, with the length in `result`, or the metamethod. */
Value access_try_length(Vm *vm, Value object, Value *result);

/* Decides OPERATOR_LT or OPERATOR_LE. Returns nil, with the answer in `result`, or the metamethod.
 */
Value access_try_order(Vm *vm, Operator operation, Value left, Value right, bool *result);

/* The metamethod of either operand, or nil. */
Value access_binary_metamethod(Vm *vm, Event event, Value left, Value right);

/* For builtins. They may call Lua. */
Value access_get(Vm *vm, Value object, Value key);
void access_set(Vm *vm, Value object, Value key, Value value);
Value access_length(Vm *vm, Value object);
bool access_less_than(Vm *vm, Value left, Value right);

#endif
