/* Tables, without metamethods. A table has three parts: slots for the field names in its shape,
 * an array for small positive integers, and a hash for every other key. A nil in any of them
 * means that the key is absent. */
#ifndef VM_RUNTIME_TABLE_H
#define VM_RUNTIME_TABLE_H

#include "vm/runtime/hash.h"
#include "vm/runtime/shape.h"

enum {
    /* A constructor's slots follow the table in the same small block. */
    TABLE_INLINE_LIMIT = 32
};

struct Table {
    Shape *shape;
    Value *slots;
    Table *metatable;
    /* array[i] is the value of key i. array[0] is nil, and its payload is the length last seen. */
    Value *array;
    Hash *hash;
    uint32_t array_size; /* counts array[0]; 0 if there is no array */
    uint16_t slot_capacity;
    bool slots_are_inline;
    bool is_finalizable;
};

/* Fills in a block that has room for `slot_capacity` inline slots. */
ALWAYS_INLINE void table_init(Table *table, Shape *shape, unsigned slot_capacity)
{
    *table = (Table){.shape = shape,
                     .slots = (Value *)(table + 1),
                     .slot_capacity = (uint16_t)slot_capacity,
                     .slots_are_inline = true};
}

/* Gives a table without an array one of `items` nils. */
ALWAYS_INLINE void table_init_array(Table *table, Value *array, size_t items)
{
    table->array = array;
    table->array_size = (uint32_t)items + 1;
    array[0].as.integer = (int64_t)items;
    for (size_t i = 0; i <= items; i++)
        array[i].tag = TAG_NIL;
}

/* An empty table with room for the keys 1 to `items`. */
Table *table_new(Vm *vm, size_t items);

/* A table whose fields, those of `shape`, are all nil. */
Table *table_new_shaped(Vm *vm, Shape *shape, unsigned slot_capacity, size_t items);

/* Makes sure that the array holds the keys 1 to `items`. */
void table_reserve(Vm *vm, Table *table, size_t items);

Value table_get(Vm *vm, const Table *table, Value key);
Value table_get_name(Vm *vm, const Table *table, String *name); /* a short string */
Value table_get_field(Vm *vm, const Table *table, const char *name);

/* Raises an error if the key is nil or NaN. */
void table_set(Vm *vm, Table *table, Value key, Value value);
void table_set_field(Vm *vm, Table *table, const char *name, Value value);

/* A border: an index whose value is not nil, or 0, followed by one whose value is nil. */
int64_t table_length(Table *table);

/* Traversal. A cursor starts at 0. Returns the cursor after the pair that it stored, or 0 at the
 * end. Fields may be cleared or changed meanwhile. */
size_t table_next(Table *table, size_t cursor, Value pair[2]);

/* The cursor after `key`, or 0 for nil. Raises an error if the table never had the key. */
size_t table_cursor_after(Vm *vm, Table *table, Value key);

/* False if the table's metatable certainly has nothing for `event`. */
ALWAYS_INLINE bool table_may_have(const Table *table, Event event)
{
    return table->metatable && shape_may_have(table->metatable->shape, event);
}

ALWAYS_INLINE bool table_array_has(const Table *table, int64_t index)
{
    return index > 0 && index < table->array_size;
}

ALWAYS_INLINE Value table_get_item(const Table *table, int64_t index)
{
    if (LIKELY(table_array_has(table, index)))
        return value_load(&table->array[index]);
    HashEntry *entry = table->hash ? hash_find_identical(table->hash, integer_value(index)) : NULL;
    return entry ? entry_value(entry) : nil_value();
}

ALWAYS_INLINE void table_set_item(Vm *vm, Table *table, int64_t index, Value value)
{
    if (LIKELY(table_array_has(table, index)))
        value_store(&table->array[index], value);
    else
        table_set(vm, table, integer_value(index), value);
}

/* table_length() where the length is as last seen, or one more or less. Else -1. */
ALWAYS_INLINE int64_t table_quick_length(Table *table)
{
    if (UNLIKELY(!table->array))
        return table->hash ? -1 : 0;
    Value *array = table->array;
    int64_t length = array[0].as.integer;
    int64_t last = table->array_size - 1;
    if (length < last && array[length + 1].tag != TAG_NIL) {
        length++;
        if (UNLIKELY(length < last && array[length + 1].tag != TAG_NIL))
            return -1;
    } else if (UNLIKELY(array[length].tag == TAG_NIL) && length > 0) {
        length--;
        if (UNLIKELY(array[length].tag == TAG_NIL && length > 0))
            return -1;
    }
    if (UNLIKELY(table->hash) && length == last)
        return -1;
    array[0].as.integer = length;
    return length;
}

#endif
