/* Slow paths of instructions that index or create objects. */
#include "vm/exec/access.h"
#include "vm/exec/frames.h"
#include "vm/exec/safe_point.h"
#include "vm/exec/slow.h"
#include "vm/runtime/error.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/table.h"

static Value indexed_object(const Vm *vm)
{
    if (operands_of(vm->pc) & HAS_UPVALUE)
        return value_load(value_at(frame_function(vm->base)->as.closure->upvalues, vm->pc->b));
    return operand_at(vm, vm->pc->b);
}

static Value index_key(const Vm *vm)
{
    const Instruction *pc = vm->pc;
    if (operands_of(pc) & READS_C)
        return operand_at(vm, pc->c);
    if (operands_of(pc) & HAS_CONSTANT)
        return integer_value(pc->k.integer);
    return object_value(pc->op == OP_METHOD ? pc->k.method->name : pc->k.string, TAG_STRING);
}

static void cache_field(Vm *vm, const Table *table)
{
    int64_t offset = shape_find(vm, table->shape, vm->pc->k.string);
    if (offset >= 0) {
        vm->pc->shape = table->shape;
        vm->pc->c = (uint16_t)offset;
    }
}

void slow_get(Vm *vm)
{
    Value object = indexed_object(vm);
    Value key = index_key(vm);
    if (vm->pc->op == OP_METHOD)
        value_store(register_a(vm) + FRAME_HEADER, object);
    /* Two names can keep pushing each other out of the Vm's field cache. */
    if (operands_of(vm->pc) & HAS_FIELD && object.tag == TAG_TABLE)
        cache_field(vm, object.as.table);
    Value result;
    Value function = access_try_get(vm, &object, key, &result);
    if (is_nil(function))
        finish_with(vm, value_load(&result));
    else
        frame_call_then(vm, THEN_STORE, function, 2, (Value[]){value_load(&object), key});
}

void slow_set(Vm *vm)
{
    safe_point(vm);
    Value object = indexed_object(vm);
    Value key = index_key(vm);
    Value value = operand_at(vm, vm->pc->a);
    if (object.tag == TAG_TABLE && !table_may_have(object.as.table, EVENT_NEWINDEX)) {
        table_set(vm, object.as.table, key, value);
    } else {
        Value function = access_try_set(vm, &object, key, value);
        if (!is_nil(function)) {
            frame_call_then(vm, THEN_DISCARD, function, 3, (Value[]){object, key, value});
            return;
        }
    }
    if (operands_of(vm->pc) & HAS_FIELD)
        cache_field(vm, object.as.table);
    vm->pc++;
}

void slow_length(Vm *vm)
{
    Value object = operand_at(vm, vm->pc->b);
    Value result = nil_value();
    Value function = access_try_length(vm, object, &result);
    if (is_nil(function))
        finish_with(vm, result);
    else
        frame_call_then(vm, THEN_STORE, function, 2, (Value[]){object, object});
}

static bool is_text(const Value *value)
{
    return is_string(value_load(value)) || is_number(value_load(value));
}

void slow_concat_rest(Vm *vm)
{
    Value *first = value_at(vm->base, vm->pc->b);
    Value *text = vm->top;
    while (text > first && is_text(text - 1))
        text--;
    if (vm->top - text >= 2) {
        value_store(text, string_value(string_join(vm, text, (size_t)(vm->top - text))));
        vm->top = text + 1;
    }
    if (vm->top == first + 1) {
        finish_with(vm, value_load(first));
        return;
    }
    const Value pair[] = {vm->top[-2], vm->top[-1]};
    Value metamethod = access_binary_metamethod(vm, EVENT_CONCAT, pair[0], pair[1]);
    int culprit = is_text(&pair[0]);
    if (is_nil(metamethod))
        error_bad_operand(vm, "concatenate", pair[culprit], (int)(vm->top - 2 - first) + culprit);
    /* The call takes the pair's place, so where its result arrives tells how much is left. */
    vm->top -= 2;
    frame_call_then(vm, THEN_CONCAT, metamethod, 2, pair);
}

void slow_concat(Vm *vm)
{
    safe_point(vm);
    vm->top = value_at(vm->base, vm->pc->b) + vm->pc->c;
    slow_concat_rest(vm);
}

void slow_new_table(Vm *vm)
{
    safe_point(vm);
    const Instruction *pc = vm->pc;
    finish_with(vm, table_value(table_new_shaped(vm, pc->shape, pc->b, (size_t)pc->k.integer)));
}

void slow_init_open(Vm *vm)
{
    safe_point(vm);
    Table *table = operand_at(vm, vm->pc->b).as.table;
    const Value *first = register_a(vm);
    size_t start = (size_t)vm->pc->k.integer;
    size_t count = (size_t)(vm->top - first);
    table_reserve(vm, table, start - 1 + count);
    for (size_t i = 0; i < count; i++)
        value_copy(&table->array[start + i], &first[i]);
    if (count)
        table->array[0].as.integer = (int64_t)(start - 1 + count);
    vm->pc++;
}

void slow_new_box(Vm *vm)
{
    safe_point(vm);
    finish_with(vm, box_new(vm, operand_at(vm, vm->pc->a)));
}

void slow_closure(Vm *vm)
{
    safe_point(vm);
    Proto *proto = vm->pc->k.proto;
    closure_capture(closure_new(vm, proto), proto, vm->base, register_a(vm));
    vm->pc++;
}

void slow_each_in_table(Vm *vm)
{
    Value *loop = register_a(vm);
    size_t cursor =
        table_next(loop[EACH_STATE].as.table, (size_t)loop->as.integer, &loop[EACH_VARIABLES]);
    loop->as.integer = (int64_t)cursor;
    finish_branch(vm, cursor != 0);
}
