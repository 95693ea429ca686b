/* The tree of shapes. */
#include "vm/runtime/shape.h"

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

static Shape *new_child(Vm *vm, Shape *parent, String *name)
{
    Shape *shape = heap_allocate(vm, sizeof(Shape));
    *shape = *parent;
    shape->parent = parent;
    shape->name = name;
    shape->names = NULL;
    if (!name) {
        shape->is_spilled = true;
        return shape;
    }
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

String **shape_names(Vm *vm, Shape *shape)
{
    if (!shape->names && shape->count) {
        shape->names = heap_allocate(vm, shape->count * sizeof(String *));
        for (const Shape *step = shape; step; step = step->parent)
            if (step->name)
                shape->names[step->count - 1] = step->name;
    }
    return shape->names;
}

int64_t shape_search(Vm *vm, const Shape *shape, const String *name)
{
    int64_t missing = shape->is_spilled ? FIELD_MAYBE_SPILLED : FIELD_ABSENT;
    const Shape *step = shape;
    while (step && step->name != name)
        step = step->parent;
    int64_t offset = step ? offset_of_register(step->count - 1) : missing;
    *shape_cache_entry(vm, shape, name) = (FieldCacheEntry){shape, name, offset};
    return offset;
}
