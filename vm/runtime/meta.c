/* Metatables and the names of events and types. */
#include "vm/runtime/meta.h"

#include "vm/runtime/error.h"
#include "vm/runtime/objects.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/table.h"

void meta_init(Vm *vm)
{
    static const char *const events[EVENT_COUNT] = {
        "__add",   "__sub",       "__mul",  "__mod",      "__idiv",   "__div",  "__pow",   "__band",
        "__bor",   "__bxor",      "__shl",  "__shr",      "__unm",    "__bnot", "__lt",    "__le",
        "__index", "__newindex",  "__eq",   "__len",      "__concat", "__call", "__close", "__gc",
        "__mode",  "__metatable", "__name", "__tostring", "__pairs"};
    static const char *const types[TAG_COUNT] = {
        "nil",    "boolean", "boolean",  "number",   "number",   "userdata", "userdata", "string",
        "string", "table",   "function", "function", "userdata", "thread",   "userdata"};
    for (int i = 0; i < EVENT_COUNT; i++)
        vm->event_names[i] = string_field_name(vm, events[i]);
    for (int i = 0; i < TAG_COUNT; i++)
        vm->type_names[i] = string_from(vm, types[i]);
}

Table *meta_table_of(const Vm *vm, Value value)
{
    if (value.tag == TAG_TABLE)
        return value.as.table->metatable;
    if (value.tag == TAG_USERDATA)
        return value.as.userdata->metatable;
    return vm->metatables[value.tag];
}

static void add_finalizable(Vm *vm, Value object)
{
    if (vm->finalizable_count == vm->finalizable_capacity) {
        size_t capacity = vm->finalizable_capacity * 2 + 16;
        Finalizable *grown =
            heap_reallocate_raw(&vm->heap, vm->finalizables, capacity * sizeof(Finalizable));
        if (!grown)
            error_out_of_memory(vm);
        vm->finalizables = grown;
        vm->finalizable_capacity = capacity;
    }
    vm->finalizables[vm->finalizable_count++] = (Finalizable){.object = object};
}

void meta_set_table(Vm *vm, Value value, Table *metatable)
{
    bool *is_finalizable;
    if (value.tag == TAG_TABLE) {
        value.as.table->metatable = metatable;
        is_finalizable = &value.as.table->is_finalizable;
    } else if (value.tag == TAG_USERDATA) {
        value.as.userdata->metatable = metatable;
        is_finalizable = &value.as.userdata->is_finalizable;
    } else {
        for (int tag = 0; tag < TAG_COUNT; tag++)
            if (vm->type_names[tag] == vm->type_names[value.tag])
                vm->metatables[tag] = metatable;
        return;
    }
    if (!*is_finalizable && !is_nil(meta_field(vm, metatable, EVENT_GC))) {
        add_finalizable(vm, value);
        *is_finalizable = true;
    }
}

Value meta_field(Vm *vm, const Table *metatable, Event event)
{
    if (!metatable || !shape_may_have(metatable->shape, event))
        return nil_value();
    return table_get_name(vm, metatable, vm->event_names[event]);
}

Value meta_method(Vm *vm, Value value, Event event)
{
    return meta_field(vm, meta_table_of(vm, value), event);
}

const char *meta_type_name(Vm *vm, Value value)
{
    if (value.tag == TAG_TABLE || value.tag == TAG_USERDATA) {
        Value name = meta_method(vm, value, EVENT_NAME);
        if (is_string(name))
            return name.as.string->text;
    }
    return value.tag == TAG_POINTER ? "light userdata" : vm->type_names[value.tag]->text;
}
