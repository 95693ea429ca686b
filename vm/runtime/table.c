/* Reading, writing, growing and traversing tables. */
#include "vm/runtime/table.h"

#include "vm/runtime/error.h"
#include "vm/runtime/number.h"
#include "vm/runtime/strings.h"

#include <string.h>

enum {
    ARRAY_BITS = 30, /* an array holds at most 2^30 items */
    FIRST_CAPACITY = 4,
    LARGE_ARRAY = 1 << 17, /* items; the kernel moves such a block without copying it */
};

Table *table_new_shaped(Vm *vm, Shape *shape, unsigned slot_capacity, size_t items)
{
    Table *table = heap_allocate(vm, sizeof(Table) + slot_capacity * sizeof(Value));
    table_init(table, shape, slot_capacity);
    for (int i = 0; i < shape->count; i++)
        table->slots[i].tag = TAG_NIL;
    if (items)
        table_init_array(table, heap_allocate(vm, (items + 1) * sizeof(Value)), items);
    return table;
}

Table *table_new(Vm *vm, size_t items)
{
    return table_new_shaped(vm, vm->empty_shape, 0, items);
}

static Value normalize(Value key)
{
    int64_t integer;
    if (key.tag == TAG_FLOAT && float_to_integer(key.as.number, &integer))
        return integer_value(integer);
    if (key.tag <= TAG_TRUE)
        key.as.integer = 0;
    return key;
}

static Value get_from_hash(const Table *table, Value key)
{
    HashEntry *entry = table->hash ? hash_find(table->hash, key) : NULL;
    return entry ? entry_value(entry) : nil_value();
}

static int64_t find_slot(Vm *vm, const Table *table, Value key)
{
    if (key.tag != TAG_STRING || !key.as.string->is_field_name)
        return FIELD_MAYBE_SPILLED;
    return shape_find(vm, table->shape, key.as.string);
}

Value table_get_name(Vm *vm, const Table *table, String *name)
{
    Value key = object_value(name, TAG_STRING);
    int64_t offset = find_slot(vm, table, key);
    if (offset >= 0)
        return value_load(value_at(table->slots, (size_t)offset));
    return offset == FIELD_ABSENT ? nil_value() : get_from_hash(table, key);
}

Value table_get(Vm *vm, const Table *table, Value key)
{
    if (key.tag == TAG_STRING)
        return table_get_name(vm, table, key.as.string);
    key = normalize(key);
    if (key.tag == TAG_INTEGER)
        return table_get_item(table, key.as.integer);
    return is_nil(key) ? key : get_from_hash(table, key);
}

Value table_get_field(Vm *vm, const Table *table, const char *name)
{
    return table_get(vm, table, string_value(string_from(vm, name)));
}

static size_t array_items(const Table *table)
{
    return table->array_size ? table->array_size - 1 : 0;
}

/* Only grows the block. The caller moves keys over from the hash. */
static void grow_array(Vm *vm, Table *table, size_t items)
{
    if (items > (size_t)1 << ARRAY_BITS)
        error_raise(vm, "table overflow");
    size_t old_size = table->array_size;
    Value *array =
        heap_resize(vm, table->array, old_size * sizeof(Value), (items + 1) * sizeof(Value));
    if (old_size == 0)
        array[0].as.integer = 0;
    for (size_t i = old_size; i <= items; i++)
        array[i].tag = TAG_NIL;
    table->array = array;
    table->array_size = (uint32_t)items + 1;
}

void table_reserve(Vm *vm, Table *table, size_t items)
{
    if (items <= array_items(table))
        return;
    grow_array(vm, table, items);
    for (uint32_t i = 0; table->hash && i < table->hash->used; i++) {
        HashEntry *entry = &table->hash->entries[i];
        if (entry->key_tag == TAG_INTEGER && table_array_has(table, entry->key.integer)) {
            if (entry->value_tag != TAG_NIL)
                value_store(&table->array[entry->key.integer], entry_value(entry));
            entry->key_tag = entry->value_tag = TAG_NIL;
        }
    }
}

/* How many keys a table has, and how many integers in each range (2^(n-1), 2^n]. */
typedef struct Census {
    size_t keys;
    size_t in_range[ARRAY_BITS + 1];
} Census;

static bool could_be_in_array(Value key)
{
    return key.tag == TAG_INTEGER && key.as.integer >= 1 && key.as.integer <= 1 << ARRAY_BITS;
}

static void count_key(Census *census, Value key)
{
    census->keys++;
    uint64_t below = (uint64_t)key.as.integer - 1;
    if (could_be_in_array(key))
        census->in_range[below ? 64 - __builtin_clzll(below) : 0]++;
}

static void count_array(Census *census, const Table *table)
{
    for (size_t i = 1, bits = 0; i < table->array_size; bits++) {
        size_t present = 0;
        for (; i <= (size_t)1 << bits && i < table->array_size; i++)
            present += table->array[i].tag != TAG_NIL;
        census->in_range[bits] += present;
        census->keys += present;
    }
}

/* The largest power of two that the keys fill by more than half. Sets how many keys that takes. */
static size_t best_array_items(const Census *census, size_t *taken)
{
    size_t items = 0;
    size_t so_far = 0;
    *taken = 0;
    for (int bits = 0; bits <= ARRAY_BITS && (size_t)1 << bits < census->keys * 2; bits++) {
        so_far += census->in_range[bits];
        if (so_far * 2 > (size_t)1 << bits) {
            items = (size_t)1 << bits;
            *taken = so_far;
        }
    }
    return items;
}

static void shrink_array(Vm *vm, Table *table, size_t items, Hash *hash)
{
    for (size_t i = items + 1; i < table->array_size; i++)
        if (table->array[i].tag != TAG_NIL)
            hash_add(hash, integer_value((int64_t)i), table->array[i]);
    size_t size = items ? items + 1 : 0;
    table->array =
        heap_resize(vm, table->array, table->array_size * sizeof(Value), size * sizeof(Value));
    table->array_size = (uint32_t)size;
    if (size)
        table->array[0].as.integer = 0;
}

/* Divides the keys, with `new_key`, between the array and a new hash. Counting the array is
 * worth its time only for a key that could go there; otherwise the array stays as it is. */
static NEVER_INLINE void rebuild(Vm *vm, Table *table, Value new_key)
{
    Census census = {0};
    Hash *old = table->hash;
    count_key(&census, new_key);
    for (uint32_t i = 0; old && i < old->used; i++)
        if (old->entries[i].value_tag != TAG_NIL)
            count_key(&census, entry_key(&old->entries[i]));
    bool has_lost_keys = old && census.keys <= old->used;
    size_t items = array_items(table);
    size_t taken = 0;
    if (could_be_in_array(new_key)) {
        count_array(&census, table);
        items = best_array_items(&census, &taken);
    }
    /* Spare room keeps a table whose keys come and go from being rebuilt at every insertion. */
    size_t rest = census.keys - taken;
    size_t spare = has_lost_keys ? rest / 2 + FIRST_CAPACITY + (taken ? items / 16 : 0) : 0;
    Hash *hash = rest ? hash_new(vm, rest + spare) : NULL;
    if (items < array_items(table))
        shrink_array(vm, table, items, hash);
    else
        table_reserve(vm, table, items);
    for (uint32_t i = 0; old && i < old->used; i++)
        if (old->entries[i].value_tag != TAG_NIL)
            hash_add(hash, entry_key(&old->entries[i]), entry_value(&old->entries[i]));
    table->hash = hash;
    if (old)
        heap_release(&vm->heap, old, hash_size(old->capacity));
}

/* Whether `index` comes right after an array that looks full, going by a few samples. */
static bool is_append(const Table *table, int64_t index)
{
    size_t items = array_items(table);
    if ((uint64_t)index != items + 1 || (table->hash && table->hash->used > items + FIRST_CAPACITY))
        return false;
    return items == 0 || (table->array[1].tag != TAG_NIL && table->array[items].tag != TAG_NIL &&
                          table->array[items / 2 + 1].tag != TAG_NIL);
}

static void add_field(Vm *vm, Table *table, String *name, Value value)
{
    Shape *shape = shape_extend(vm, table->shape, name);
    size_t count = table->shape->count;
    if (count == table->slot_capacity) {
        size_t capacity = count < FIRST_CAPACITY ? FIRST_CAPACITY : count * 2;
        capacity = capacity > SHAPE_FIELD_LIMIT ? SHAPE_FIELD_LIMIT : capacity;
        Value *slots = heap_allocate(vm, capacity * sizeof(Value));
        for (size_t i = 0; i < count; i++)
            value_copy(&slots[i], &table->slots[i]);
        table->slots = slots;
        table->slot_capacity = (uint16_t)capacity;
        table->slots_are_inline = false;
    }
    value_store(&table->slots[count], value);
    table->shape = shape;
}

static void add_key(Vm *vm, Table *table, Value key, Value value)
{
    if (key.tag == TAG_STRING) {
        if (key.as.string->is_field_name && table->shape->count < SHAPE_FIELD_LIMIT) {
            add_field(vm, table, key.as.string, value);
            return;
        }
        if (!table->shape->is_spilled)
            table->shape = shape_extend(vm, table->shape, NULL);
    }
    if (key.tag == TAG_INTEGER && is_append(table, key.as.integer)) {
        size_t items = array_items(table);
        size_t grown = items + (items < LARGE_ARRAY ? items : items / 2);
        table_reserve(vm, table, items < FIRST_CAPACITY ? FIRST_CAPACITY : grown);
    } else if (!table->hash || table->hash->used == table->hash->capacity) {
        rebuild(vm, table, key);
    }
    if (key.tag == TAG_INTEGER && table_array_has(table, key.as.integer))
        value_store(&table->array[key.as.integer], value);
    else
        hash_add(table->hash, key, value);
}

void table_set(Vm *vm, Table *table, Value key, Value value)
{
    key = normalize(key);
    if (key.tag == TAG_INTEGER && table_array_has(table, key.as.integer)) {
        value_store(&table->array[key.as.integer], value);
        return;
    }
    if (is_nil(key))
        error_raise(vm, "table index is nil");
    if (key.tag == TAG_FLOAT && isnan(key.as.number))
        error_raise(vm, "table index is NaN");
    int64_t offset = find_slot(vm, table, key);
    if (offset >= 0) {
        value_store(value_at(table->slots, (size_t)offset), value);
        return;
    }
    HashEntry *entry = table->hash && offset != FIELD_ABSENT ? hash_find(table->hash, key) : NULL;
    if (entry) {
        uint32_t index = (uint32_t)(entry - table->hash->entries);
        if (index < table->hash->first && !is_nil(value))
            table->hash->first = index;
        entry_set(entry, value);
    } else if (!is_nil(value)) {
        add_key(vm, table, key, value);
    }
}

void table_set_field(Vm *vm, Table *table, const char *name, Value value)
{
    table_set(vm, table, string_value(string_field_name(vm, name)), value);
}

/* `present` is 0 or has a value, and `absent` has none. */
static int64_t find_border(const Table *table, int64_t present, int64_t absent)
{
    while (absent - present > 1) {
        int64_t middle = present + (absent - present) / 2;
        if (is_nil(table_get_item(table, middle)))
            absent = middle;
        else
            present = middle;
    }
    return present;
}

int64_t table_length(Table *table)
{
    int64_t length = table_quick_length(table);
    if (length >= 0)
        return length;
    int64_t present = (int64_t)array_items(table);
    if (present && table->array[present].tag == TAG_NIL)
        return table->array[0].as.integer = find_border(table, 0, present);
    if (present)
        table->array[0].as.integer = present;
    int64_t probe = present + 1;
    while (!is_nil(table_get_item(table, probe))) {
        if (probe == INT64_MAX)
            return probe;
        present = probe;
        probe = probe > INT64_MAX / 2 ? INT64_MAX : probe * 2;
    }
    return find_border(table, present, probe);
}

/* Stores the first pair from entry `index` on, and returns its index plus one, or 0. Skipped
 * entries at the start are remembered, or emptying a table by next(t) would take quadratic time. */
static size_t next_entry(Hash *hash, size_t index, Value pair[2])
{
    bool is_from_start = index <= hash->first;
    index = is_from_start ? hash->first : index;
    while (index < hash->used && hash->entries[index].value_tag == TAG_NIL)
        index++;
    if (is_from_start)
        hash->first = (uint32_t)index;
    if (index >= hash->used)
        return 0;
    value_store(&pair[0], entry_key(&hash->entries[index]));
    value_store(&pair[1], entry_value(&hash->entries[index]));
    return index + 1;
}

/* A cursor counts through the array's items, then the slots, then the hash's entries. */
size_t table_next(Table *table, size_t cursor, Value pair[2])
{
    size_t items = array_items(table);
    while (cursor < items) {
        if (table->array[++cursor].tag != TAG_NIL) {
            value_store(&pair[0], integer_value((int64_t)cursor));
            value_copy(&pair[1], &table->array[cursor]);
            return cursor;
        }
    }
    size_t first_entry = items + table->shape->count;
    for (; cursor < first_entry; cursor++) {
        if (table->slots[cursor - items].tag != TAG_NIL) {
            String *name = table->shape->names->by_slot[cursor - items];
            value_store(&pair[0], object_value(name, TAG_STRING));
            value_copy(&pair[1], &table->slots[cursor - items]);
            return cursor + 1;
        }
    }
    size_t next = table->hash ? next_entry(table->hash, cursor - first_entry, pair) : 0;
    return next ? first_entry + next : 0;
}

size_t table_cursor_after(Vm *vm, Table *table, Value key)
{
    if (is_nil(key))
        return 0;
    key = normalize(key);
    if (key.tag == TAG_INTEGER && table_array_has(table, key.as.integer))
        return (size_t)key.as.integer;
    int64_t offset = find_slot(vm, table, key);
    if (offset >= 0)
        return array_items(table) + (size_t)register_at((unsigned)offset) + 1;
    HashEntry *entry = table->hash ? hash_find(table->hash, key) : NULL;
    if (!entry)
        error_raise(vm, "invalid key to 'next'");
    return array_items(table) + table->shape->count + (size_t)(entry - table->hash->entries) + 1;
}
