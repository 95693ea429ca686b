/* Handlers for fields, globals and methods. Part of handlers.c.
 *
 * There are three tiers: the instruction's own cache, which holds one shape; the Vm's field cache,
 * which serves sites that see many shapes and follows __index tables; and the slow path. */
#ifndef VM_EXEC_OPS_FIELDS_H
#define VM_EXEC_OPS_FIELDS_H

#include "vm/exec/dispatch.h"
#include "vm/exec/slow.h"
#include "vm/runtime/table.h"

enum {
    QUICK_INDEX_DEPTH = 16,  /* a longer chain of __index tables may be a cycle */
    METHOD_MISS_PERIOD = 128 /* a site that sees many classes would refill its cache in vain */
};

SLOW_PATH(get_slowly, slow_get)
SLOW_PATH(set_slowly, slow_set)

static const Value absent = {.tag = TAG_NIL};

/* The __index field of a metatable, if its shape has one. */
ALWAYS_INLINE const Value *index_field(const Table *metatable)
{
    int32_t offset = metatable->shape->index_offset;
    return offset >= 0 ? value_at(metatable->slots, (size_t)offset) : NULL;
}

/* What shape_find() would say, or FIELD_MAYBE_SPILLED if the field cache does not know. */
ALWAYS_INLINE int64_t cached_offset(Vm *vm, const Table *table, const String *name)
{
    const FieldCacheEntry *entry = shape_cache_entry(vm, table->shape, name);
    return LIKELY(entry->shape == table->shape && entry->name == name) ? entry->offset
                                                                       : FIELD_MAYBE_SPILLED;
}

/* Looks for a name that a value with `metatable` lacks. NULL: it takes the slow path. */
ALWAYS_INLINE const Value *find_inherited(Vm *vm, const Table *metatable, const String *name)
{
    for (int depth = 0; depth < QUICK_INDEX_DEPTH; depth++) {
        if (!metatable || metatable->shape->index_offset == FIELD_ABSENT)
            return &absent;
        const Value *index = index_field(metatable);
        if (!index || index->tag != TAG_TABLE)
            return NULL;
        const Table *table = index->as.table;
        int64_t offset = cached_offset(vm, table, name);
        if (offset >= 0 && value_at(table->slots, (size_t)offset)->tag != TAG_NIL)
            return value_at(table->slots, (size_t)offset);
        if (offset == FIELD_MAYBE_SPILLED)
            return NULL;
        metatable = table->metatable;
    }
    return NULL;
}

ALWAYS_INLINE bool get_own_field(Instruction *pc, Value *base, const Value *object)
{
    if (UNLIKELY(object->tag != TAG_TABLE || object->as.table->shape != pc->shape))
        return false;
    const Value *field = value_at(object->as.table->slots, pc->c);
    if (UNLIKELY(field->tag == TAG_NIL)) {
        if (object->as.table->metatable)
            return false;
        RA->tag = TAG_NIL;
        return true;
    }
    value_copy(RA, field);
    return true;
}

ALWAYS_INLINE bool get_any_field(HANDLER_PARAMETERS, const Value *object)
{
    if (UNLIKELY(object->tag != TAG_TABLE))
        return false;
    const Table *table = object->as.table;
    int64_t offset = cached_offset(vm, table, pc->k.string);
    const Value *field = &absent;
    if (offset >= 0) {
        pc->shape = table->shape;
        pc->c = (uint16_t)offset;
        field = value_at(table->slots, (size_t)offset);
    }
    if (field->tag == TAG_NIL)
        field = offset == FIELD_MAYBE_SPILLED ? NULL
                                              : find_inherited(vm, table->metatable, pc->k.string);
    if (UNLIKELY(!field))
        return false;
    value_copy(RA, field);
    return true;
}

ALWAYS_INLINE bool set_own_field(Instruction *pc, Value *base, const Value *object)
{
    if (UNLIKELY(object->tag != TAG_TABLE || object->as.table->shape != pc->shape))
        return false;
    Value *field = value_at(object->as.table->slots, pc->c);
    if (UNLIKELY(field->tag == TAG_NIL) && table_may_have(object->as.table, EVENT_NEWINDEX))
        return false;
    value_copy(field, RA);
    return true;
}

/* The cached shape is the one after the store, so it also tells how to add the field. */
ALWAYS_INLINE bool set_any_field(HANDLER_PARAMETERS, const Value *object)
{
    if (UNLIKELY(object->tag != TAG_TABLE))
        return false;
    Table *table = object->as.table;
    if (UNLIKELY(table_may_have(table, EVENT_NEWINDEX)))
        return false;
    Shape *cached = pc->shape;
    if (cached->parent == table->shape && cached->name == pc->k.string) {
        if (UNLIKELY(cached->count > table->slot_capacity || cached->is_spilled))
            return false;
        table->shape = cached;
    } else {
        int64_t offset = cached_offset(vm, table, pc->k.string);
        if (UNLIKELY(offset < 0))
            return false;
        pc->shape = table->shape;
        pc->c = (uint16_t)offset;
    }
    value_copy(value_at(table->slots, pc->c), RA);
    return true;
}

#define FIELD_OPCODE(name, object, first_tier, second_tier, slow_path)                             \
    HANDLER(uncached_##name)                                                                       \
    {                                                                                              \
        if (UNLIKELY(!second_tier(vm, pc, base, object)))                                          \
            DELEGATE(slow_path);                                                                   \
        NEXT();                                                                                    \
    }                                                                                              \
    STEP(name, uncached_##name)                                                                    \
    {                                                                                              \
        return first_tier(pc, base, object);                                                       \
    }

FIELD_OPCODE(GET_FIELD, RB, get_own_field, get_any_field, get_slowly)
FIELD_OPCODE(GET_GLOBAL, UPVALUE_B, get_own_field, get_any_field, get_slowly)
FIELD_OPCODE(SET_FIELD, RB, set_own_field, set_any_field, set_slowly)
FIELD_OPCODE(SET_GLOBAL, UPVALUE_B, set_own_field, set_any_field, set_slowly)

ALWAYS_INLINE void store_method(Value *function, const Value *method, Value receiver)
{
    value_copy(function, method);
    value_store(function + FRAME_HEADER, receiver);
}

/* The table that a table inherits from, or NULL. */
ALWAYS_INLINE const Table *index_table(const Table *table)
{
    if (UNLIKELY(!table->metatable) || UNLIKELY(table->metatable->shape->index_offset < 0))
        return NULL;
    const Value *index = index_field(table->metatable);
    if (UNLIKELY(index->tag != TAG_TABLE))
        return NULL;
    if (!index->as.table)
        __builtin_unreachable();
    return index->as.table;
}

/* Follows a METHOD that has found its method, and remembers the way. */
HANDLER(cache_method)
{
    MethodCache *cache = pc->k.method;
    const Table *table = RA[FRAME_HEADER].as.table;
    for (int depth = 0; table && depth < METHOD_CHAIN_LIMIT; depth++, table = index_table(table)) {
        int64_t offset = cached_offset(vm, table, cache->name);
        if (offset == FIELD_MAYBE_SPILLED)
            break;
        cache->shapes[depth] = table->shape;
        if (offset >= 0) {
            cache->depth = (uint8_t)depth;
            cache->offset = (uint16_t)offset;
            NEXT();
        }
    }
    cache->shapes[0] = NULL;
    NEXT();
}

HANDLER(uncached_METHOD)
{
    MethodCache *cache = pc->k.method;
    Value receiver = value_load(RB);
    const Value *method = NULL;
    if (LIKELY(receiver.tag == TAG_TABLE)) {
        const Table *table = receiver.as.table;
        int64_t offset = cached_offset(vm, table, cache->name);
        if (offset >= 0)
            method = value_at(table->slots, (size_t)offset);
        else if (offset == FIELD_ABSENT)
            method = find_inherited(vm, table->metatable, cache->name);
    } else if (is_string(receiver)) {
        method = find_inherited(vm, vm->metatables[TAG_STRING], cache->name);
    }
    if (UNLIKELY(!method || method->tag == TAG_NIL))
        DELEGATE(get_slowly);
    store_method(RA, method, receiver);
    if (receiver.tag == TAG_TABLE && UNLIKELY(cache->misses++ % METHOD_MISS_PERIOD == 0))
        DELEGATE(cache_method);
    NEXT();
}

STEP(METHOD, uncached_METHOD)
{
    const MethodCache *cache = pc->k.method;
    if (UNLIKELY(RB->tag != TAG_TABLE) || UNLIKELY(RB->as.table->shape != cache->shapes[0]))
        return false;
    const Table *holder = RB->as.table;
    for (int depth = 1; depth < METHOD_CHAIN_LIMIT && depth <= cache->depth; depth++) {
        holder = index_table(holder);
        if (UNLIKELY(!holder) || UNLIKELY(holder->shape != cache->shapes[depth]))
            return false;
    }
    const Value *method = value_at(holder->slots, cache->offset);
    if (UNLIKELY(method->tag == TAG_NIL))
        return false;
    store_method(RA, method, table_value(RB->as.table));
    return true;
}

#endif
