/* Indexing, length and order with metamethods. */
#include "vm/exec/access.h"

#include "vm/exec/call.h"
#include "vm/runtime/meta.h"
#include "vm/runtime/number.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/table.h"

#include <string.h>

enum {
    CHAIN_LIMIT = 2000
};

Value access_try_get(Vm *vm, Value *object, Value key, Value *result)
{
    for (int depth = 0; depth < CHAIN_LIMIT; depth++) {
        bool is_table = object->tag == TAG_TABLE;
        value_store(result, is_table ? table_get(vm, object->as.table, key) : nil_value());
        if (result->tag != TAG_NIL)
            return nil_value();
        Value next = meta_method(vm, value_load(object), EVENT_INDEX);
        if (is_nil(next) && !is_table)
            error_bad_operand(vm, "index", *object, -depth);
        if (is_nil(next) || is_function(next))
            return next;
        value_store(object, next);
    }
    error_raise(vm, "'__index' chain too long; possible loop");
}

Value access_try_set(Vm *vm, Value *object, Value key, Value value)
{
    for (int depth = 0; depth < CHAIN_LIMIT; depth++) {
        Value next = meta_method(vm, value_load(object), EVENT_NEWINDEX);
        if (object->tag == TAG_TABLE &&
            (is_nil(next) || !is_nil(table_get(vm, object->as.table, key)))) {
            table_set(vm, object->as.table, key, value);
            return nil_value();
        }
        if (is_nil(next))
            error_bad_operand(vm, "index", *object, -depth);
        if (is_function(next))
            return next;
        value_store(object, next);
    }
    error_raise(vm, "'__newindex' chain too long; possible loop");
}

Value access_try_length(Vm *vm, Value object, Value *result)
{
    Value metamethod = is_string(object) ? nil_value() : meta_method(vm, object, EVENT_LEN);
    if (!is_nil(metamethod))
        return metamethod;
    if (object.tag != TAG_TABLE && !is_string(object))
        error_bad_operand(vm, "get length of", object, 0);
    *result =
        integer_value(is_string(object) ? object.as.string->length : table_length(object.as.table));
    return metamethod;
}

Value access_binary_metamethod(Vm *vm, Event event, Value left, Value right)
{
    Value metamethod = meta_method(vm, left, event);
    return is_nil(metamethod) ? meta_method(vm, right, event) : metamethod;
}

Value access_try_order(Vm *vm, Operator operation, Value left, Value right, bool *result)
{
    if (is_number(left) && is_number(right)) {
        *result = number_compare(operation, left, right);
        return nil_value();
    }
    if (is_string(left) && is_string(right)) {
        int order = string_compare(left.as.string, right.as.string);
        *result = operation == OPERATOR_LT ? order < 0 : order <= 0;
        return nil_value();
    }
    Value metamethod = access_binary_metamethod(vm, (Event)operation, left, right);
    if (!is_nil(metamethod))
        return metamethod;
    const char *left_type = meta_type_name(vm, left);
    const char *right_type = meta_type_name(vm, right);
    if (strcmp(left_type, right_type) == 0)
        error_raise(vm, "attempt to compare two %s values", left_type);
    error_raise(vm, "attempt to compare %s with %s", left_type, right_type);
}

Value access_get(Vm *vm, Value object, Value key)
{
    Value result;
    Value function = access_try_get(vm, &object, key, &result);
    return is_nil(function) ? value_load(&result)
                            : vm_call_for_value(vm, function, 2, (Value[]){object, key});
}

void access_set(Vm *vm, Value object, Value key, Value value)
{
    Value function = access_try_set(vm, &object, key, value);
    if (!is_nil(function))
        vm_call_for_value(vm, function, 3, (Value[]){object, key, value});
}

Value access_length(Vm *vm, Value object)
{
    Value result = nil_value();
    Value function = access_try_length(vm, object, &result);
    return is_nil(function) ? result
                            : vm_call_for_value(vm, function, 2, (Value[]){object, object});
}

bool access_less_than(Vm *vm, Value left, Value right)
{
    bool result = false;
    Value function = access_try_order(vm, OPERATOR_LT, left, right, &result);
    return is_nil(function) ? result
                            : is_truthy(vm_call_for_value(vm, function, 2, (Value[]){left, right}));
}
