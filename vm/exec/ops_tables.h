/* Handlers that build, index, measure and traverse tables. Part of handlers.c. */
#ifndef VM_EXEC_OPS_TABLES_H
#define VM_EXEC_OPS_TABLES_H

#include "vm/exec/ops_fields.h"

SLOW_PATH(new_table_slowly, slow_new_table)
SLOW_PATH_TO(init_open_slowly, slow_init_open, vm->top)
SLOW_PATH(length_slowly, slow_length)
SLOW_PATH(concat_slowly, slow_concat)
SLOW_PATH(each_prepare_slowly, slow_each_prepare)
SLOW_PATH(each_in_table_slowly, slow_each_in_table)

STEP(NEW_TABLE, new_table_slowly)
{
    size_t size = sizeof(Table) + pc->b * sizeof(Value);
    if (!heap_has_room(&vm->heap, size))
        return false;
    Table *table = heap_take(&vm->heap, size);
    table_init(table, pc->shape, pc->b);
    /* The constructor fills each field before anything but the collector can see the table. */
    for (Value *slot = table->slots + pc->shape->count; slot > table->slots;)
        (--slot)->tag = TAG_NIL;
    size_t items = (size_t)pc->k.integer;
    if (items) {
        if (!heap_has_room(&vm->heap, (items + 1) * sizeof(Value)))
            return false;
        table_init_array(table, heap_take(&vm->heap, (items + 1) * sizeof(Value)), items);
    }
    value_store(RA, table_value(table));
    return true;
}

STEP(INIT_FIELD, cannot_miss)
{
    value_copy(value_at(RB->as.table->slots, pc->c), RA);
    return true;
}

STEP(INIT_ITEM, cannot_miss)
{
    value_copy(&RB->as.table->array[pc->k.integer], RA);
    return true;
}

OPCODE(INIT_OPEN)
{
    DELEGATE(init_open_slowly);
}

/* Index 0 needs no test of its own, since array[0] is always nil. */
ALWAYS_INLINE bool get_from_array(Value *result, const Value *object, int64_t index)
{
    if (UNLIKELY(object->tag != TAG_TABLE || (uint64_t)index >= object->as.table->array_size))
        return false;
    const Value *item = &object->as.table->array[index];
    if (UNLIKELY(item->tag == TAG_NIL))
        return false;
    value_copy(result, item);
    return true;
}

ALWAYS_INLINE bool set_in_array(const Value *object, int64_t index, const Value *value)
{
    if (UNLIKELY(object->tag != TAG_TABLE || (uint64_t)index >= object->as.table->array_size))
        return false;
    Value *item = &object->as.table->array[index];
    if (UNLIKELY(index == 0) || (UNLIKELY(object->as.table->metatable) && item->tag == TAG_NIL &&
                                 table_may_have(object->as.table, EVENT_NEWINDEX)))
        return false;
    value_copy(item, value);
    return true;
}

/* Whether the key can only be in the hash part, where its bits identify it. */
ALWAYS_INLINE bool is_hashed_by_identity(const Table *table, Value key)
{
    if (key.tag == TAG_STRING)
        return !key.as.string->is_field_name;
    if (key.tag == TAG_INTEGER)
        return !table_array_has(table, key.as.integer);
    return key.tag >= TAG_TABLE;
}

ALWAYS_INLINE bool get_by_key(Vm *vm, Value *result, const Value *object, Value key)
{
    if (UNLIKELY(object->tag != TAG_TABLE))
        return false;
    const Table *table = object->as.table;
    if (is_hashed_by_identity(table, key)) {
        const HashEntry *entry = table->hash ? hash_find_identical(table->hash, key) : NULL;
        if (entry && entry->value_tag != TAG_NIL) {
            value_store(result, entry_value(entry));
            return true;
        }
    } else if (key.tag == TAG_STRING) {
        int64_t offset = cached_offset(vm, table, key.as.string);
        if (offset >= 0 && value_at(table->slots, (size_t)offset)->tag != TAG_NIL) {
            value_copy(result, value_at(table->slots, (size_t)offset));
            return true;
        }
        if (offset == FIELD_MAYBE_SPILLED)
            return false;
    } else if (key.tag != TAG_INTEGER) {
        return false;
    }
    if (table_may_have(table, EVENT_INDEX))
        return false;
    result->tag = TAG_NIL;
    return true;
}

HANDLER(get_index_outside_array)
{
    if (!get_by_key(vm, RA, RB, value_load(RC)))
        DELEGATE(get_slowly);
    NEXT();
}

HANDLER(get_item_outside_array)
{
    if (!get_by_key(vm, RA, RB, integer_value(pc->k.integer)))
        DELEGATE(get_slowly);
    NEXT();
}

/* Whether a new key needs no more than an entry. One that extends the array goes there, and a first
 * string changes the shape. */
ALWAYS_INLINE bool takes_new_entry(const Table *table, Value key)
{
    if (table->hash->used == table->hash->capacity || table_may_have(table, EVENT_NEWINDEX))
        return false;
    if (key.tag == TAG_INTEGER)
        return key.as.integer != 1 && key.as.integer != table->array_size;
    return key.tag != TAG_STRING || table->shape->is_spilled;
}

HANDLER(set_index_outside_array)
{
    Value key = value_load(RC);
    if (RB->tag != TAG_TABLE || !RB->as.table->hash || !is_hashed_by_identity(RB->as.table, key))
        DELEGATE(set_slowly);
    Table *table = RB->as.table;
    HashEntry *entry = hash_find_identical(table->hash, key);
    if (entry && entry->value_tag != TAG_NIL)
        entry_set(entry, value_load(RA));
    else if (!entry && RA->tag != TAG_NIL && takes_new_entry(table, key))
        hash_add(table->hash, key, value_load(RA));
    else
        DELEGATE(set_slowly);
    NEXT();
}

STEP(GET_INDEX, get_index_outside_array)
{
    return LIKELY(RC->tag == TAG_INTEGER) && get_from_array(RA, RB, RC->as.integer);
}

STEP(GET_ITEM, get_item_outside_array)
{
    return get_from_array(RA, RB, pc->k.integer);
}

STEP(SET_INDEX, set_index_outside_array)
{
    return LIKELY(RC->tag == TAG_INTEGER) && set_in_array(RB, RC->as.integer, RA);
}

STEP(SET_ITEM, set_slowly)
{
    return set_in_array(RB, pc->k.integer, RA);
}

STEP(LENGTH, length_slowly)
{
    const Value *object = RB;
    int64_t length = -1;
    if (LIKELY(object->tag == TAG_TABLE)) {
        if (LIKELY(!table_may_have(object->as.table, EVENT_LEN)))
            length = table_quick_length(object->as.table);
    } else if (is_string(value_load(object))) {
        length = object->as.string->length;
    }
    if (UNLIKELY(length < 0))
        return false;
    value_store(RA, integer_value(length));
    return true;
}

OPCODE(CONCAT)
{
    DELEGATE(concat_slowly);
}

/* A loop over `next` replaces that function by a cursor, and never calls it. */
OPCODE(EACH_PREPARE)
{
    Value *loop = RA;
    if (UNLIKELY(loop[EACH_CLOSER].tag != TAG_NIL))
        DELEGATE(each_prepare_slowly);
    Instruction *turn = jump_target(pc, pc->yes);
    if (loop->tag == TAG_BUILTIN && loop->as.builtin == vm->next && turn->c <= 2 &&
        loop[EACH_STATE].tag == TAG_TABLE && loop[EACH_CONTROL].tag == TAG_NIL)
        value_store(loop, (Value){{.integer = 0}, TAG_CURSOR});
    DISPATCH(turn);
}

OPCODE(EACH)
{
    Value *loop = RA;
    Value *key = &loop[EACH_VARIABLES];
    if (loop->tag == TAG_CURSOR) {
        int64_t index = loop->as.integer + 1;
        if (!get_from_array(key + 1, &loop[EACH_STATE], index))
            DELEGATE(each_in_table_slowly);
        loop->as.integer = index;
        value_store(key, integer_value(index));
        DISPATCH(jump_target(pc, pc->yes));
    }
    if (loop->tag == TAG_BUILTIN && loop->as.builtin == vm->ipairs_step && pc->c <= 2 &&
        loop[EACH_CONTROL].tag == TAG_INTEGER && loop[EACH_STATE].tag == TAG_TABLE) {
        int64_t index = (int64_t)((uint64_t)loop[EACH_CONTROL].as.integer + 1);
        if (LIKELY(get_from_array(key + 1, &loop[EACH_STATE], index))) {
            loop[EACH_CONTROL].as.integer = index;
            value_store(key, integer_value(index));
            DISPATCH(jump_target(pc, pc->yes));
        }
        if (!loop[EACH_STATE].as.table->hash && !loop[EACH_STATE].as.table->metatable)
            DISPATCH(jump_target(pc, pc->no));
    }
    value_copy(key, loop);
    value_copy(key + FRAME_HEADER, &loop[EACH_STATE]);
    value_copy(key + FRAME_HEADER + 1, &loop[EACH_CONTROL]);
    NEXT();
}

OPCODE(EACH_TEST)
{
    Value *loop = RA;
    if (UNLIKELY(loop[EACH_VARIABLES].tag == TAG_NIL))
        NEXT();
    value_copy(&loop[EACH_CONTROL], &loop[EACH_VARIABLES]);
    DISPATCH(jump_target(pc, pc->yes));
}

#endif
