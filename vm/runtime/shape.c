/* The tree of shapes. */
#include "vm/runtime/shape.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 4
};

_Static_assert(EVENT_COUNT <= 32, "a shape has 32 bits for events");

static Shape *new_root(Vm *vm)
{
    Shape *shape = heap_allocate(vm, sizeof(Shape));
    *shape = (Shape){.index_offset = FIELD_ABSENT};
    return shape;
}

void shapes_init(Vm *vm)
{
    vm->empty_shape = new_root(vm);
    vm->no_shape = new_root(vm);
}

static uint16_t *index_entry(ShapeNames *names, uint32_t hash)
{
    return (uint16_t *)(names->by_slot + names->capacity) + (hash & (2 * names->capacity - 1));
}

static void append_name(ShapeNames *names, String *name)
{
    uint32_t probe = name->hash;
    while (*index_entry(names, probe))
        probe++;
    names->by_slot[names->used++] = name;
    *index_entry(names, probe) = (uint16_t)names->used;
}

/* The shape's own names if a further one can follow them there, else a copy. */
static ShapeNames *names_with_room(Vm *vm, const Shape *shape)
{
    if (shape->names && shape->names->used == shape->count && shape->count < shape->names->capacity)
        return shape->names;
    uint32_t capacity = FIRST_CAPACITY;
    while (capacity <= shape->count)
        capacity *= 2;
    ShapeNames *names = heap_allocate(vm, shape_names_size(capacity));
    memset(names, 0, shape_names_size(capacity));
    names->capacity = capacity;
    for (int slot = 0; shape->names && slot < shape->count; slot++)
        append_name(names, shape->names->by_slot[slot]);
    return names;
}

static Shape *new_child(Vm *vm, Shape *parent, String *name)
{
    Shape *shape = heap_allocate(vm, sizeof(Shape));
    *shape = *parent;
    shape->parent = parent;
    shape->name = name;
    if (!name) {
        shape->is_spilled = true;
        return shape;
    }
    shape->names = names_with_room(vm, parent);
    append_name(shape->names, name);
    for (int event = 0; name->text[0] == '_' && event < EVENT_COUNT; event++)
        if (name == vm->event_names[event])
            shape->events |= UINT32_C(1) << event;
    if (name == vm->event_names[EVENT_INDEX])
        shape->index_offset = offset_of_register(shape->count);
    /* Events are field names, so only a full shape spills them. */
    if (++shape->count == SHAPE_FIELD_LIMIT) {
        shape->events = UINT32_MAX;
        if (shape->index_offset < 0)
            shape->index_offset = FIELD_MAYBE_SPILLED;
    }
    return shape;
}

Shape *shape_extend(Vm *vm, Shape *shape, String *name)
{
    uint32_t hash = (uint32_t)((uintptr_t)shape / HEAP_GRAIN) * 31 + (name ? name->hash : 0);
    WeakSet *set = &vm->shapes;
    for (WeakEntry *e = weak_set_first(set, hash); e->member; e = weak_set_next(set, e)) {
        Shape *known = e->member;
        if (known->parent == shape && known->name == name)
            return known;
    }
    Shape *child = new_child(vm, shape, name);
    weak_set_add(vm, set, child, hash);
    return child;
}

int64_t shape_search(Vm *vm, const Shape *shape, const String *name)
{
    int64_t offset = shape->is_spilled ? FIELD_MAYBE_SPILLED : FIELD_ABSENT;
    ShapeNames *names = shape->names;
    for (uint32_t probe = name->hash; names && offset < 0 && *index_entry(names, probe); probe++) {
        int slot = *index_entry(names, probe) - 1;
        if (slot < shape->count && names->by_slot[slot] == name)
            offset = offset_of_register(slot);
    }
    *shape_cache_entry(vm, shape, name) = (FieldCacheEntry){shape, name, offset};
    return offset;
}
