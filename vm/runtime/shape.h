/* Shapes: which field names a table has, and in which slots.
 *
 * Tables that got the same names in the same order share a shape, so comparing one pointer
 * tells an instruction where a field is, or that the table lacks it. Only strings that some code
 * uses as a field name enter shapes. A table with any other string key has a "spilled" shape,
 * which says that a name missing from the shape may be in the table's hash part. */
#ifndef VM_RUNTIME_SHAPE_H
#define VM_RUNTIME_SHAPE_H

#include "vm/runtime/vm.h"

enum {
    SHAPE_FIELD_LIMIT = UINT16_MAX / sizeof(Value), /* an instruction caches a 16-bit offset */
    FIELD_ABSENT = -1,
    FIELD_MAYBE_SPILLED = -2,
};

/* Names by slot, and after them a hash index of twice as many slot numbers plus one. A line of
 * shapes shares one, and each shape means only its first `count`: later ones may have been freed.
 */
typedef struct ShapeNames {
    uint32_t used, capacity;
    String *by_slot[];
} ShapeNames;

struct Shape {
    Shape *parent;
    String *name;         /* what it adds to its parent; NULL if that is being spilled */
    ShapeNames *names;    /* NULL if it has none */
    int32_t index_offset; /* shape_find() of "__index" */
    uint32_t events;      /* a bit for each Event that a table of this shape may have */
    uint16_t count;
    bool is_spilled;
};

void shapes_init(Vm *vm);

/* The shape with `name` in a further slot or, for NULL, the spilled twin. */
Shape *shape_extend(Vm *vm, Shape *shape, String *name);

/* Looks in the index, and leaves the answer in the field cache. */
int64_t shape_search(Vm *vm, const Shape *shape, const String *name);

ALWAYS_INLINE size_t shape_names_size(size_t capacity)
{
    return sizeof(ShapeNames) + capacity * (sizeof(String *) + 2 * sizeof(uint16_t));
}

ALWAYS_INLINE FieldCacheEntry *shape_cache_entry(Vm *vm, const Shape *shape, const String *name)
{
    return &vm->field_cache[((uintptr_t)shape / HEAP_GRAIN ^ name->hash) % FIELD_CACHE_SIZE];
}

/* The byte offset of the slot for `name`, or FIELD_ABSENT, or FIELD_MAYBE_SPILLED. */
ALWAYS_INLINE int64_t shape_find(Vm *vm, const Shape *shape, const String *name)
{
    const FieldCacheEntry *entry = shape_cache_entry(vm, shape, name);
    if (LIKELY(entry->shape == shape && entry->name == name))
        return entry->offset;
    return shape_search(vm, shape, name);
}

ALWAYS_INLINE bool shape_may_have(const Shape *shape, Event event)
{
    return shape->events >> event & 1;
}

#endif
