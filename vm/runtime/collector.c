/* Marking, weak tables, and finding the objects to finalize. */
#include "vm/runtime/collector.h"

#include "vm/runtime/buffer.h"
#include "vm/runtime/meta.h"
#include "vm/runtime/stack.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    TAG_PROTO = TAG_COUNT /* only in the work list */
};

enum {
    WEAK_KEYS = 1,
    WEAK_VALUES = 2
};

enum {
    PLAIN_ROUNDS = 2 /* over weak keys; needing more suggests a chain of them */
};

typedef struct List {
    Value *items;
    size_t count, capacity;
} List;

typedef struct Collector {
    Vm *vm;
    List gray;       /* marked, but not what they refer to */
    List weak;       /* tables to clear; the tag holds their weakness */
    List coroutines; /* to trim */
    List waiting;    /* entries whose weak key is unmarked, in the order of its address */
    bool has_failed; /* a list could not grow, so the marks are incomplete */
} Collector;

static NEVER_INLINE bool grow(Collector *collector, List *list)
{
    size_t capacity = list->capacity * 2 + 256;
    Value *items = collector->has_failed ? NULL
                                         : heap_reallocate_raw(&collector->vm->heap, list->items,
                                                               capacity * sizeof(Value));
    if (!items) {
        collector->has_failed = true;
        return false;
    }
    list->items = items;
    list->capacity = capacity;
    return true;
}

ALWAYS_INLINE void add(Collector *collector, List *list, Value item)
{
    if (LIKELY(list->count < list->capacity) || grow(collector, list))
        value_store(&list->items[list->count++], item);
}

/* Enough of an object's size to tell a small block from a large one. */
ALWAYS_INLINE size_t size_of(Value object)
{
    switch (object.tag) {
    case TAG_LONG_STRING:
        return string_size(object.as.string->length);
    case TAG_CLOSURE:
        return closure_size(object.as.closure->proto);
    case TAG_BUILTIN:
        return builtin_size(object.as.builtin->upvalue_count);
    default:
        return HEAP_GRAIN;
    }
}

ALWAYS_INLINE bool is_collected(Value value)
{
    return value.tag >= TAG_STRING && value.tag < TAG_COUNT;
}

ALWAYS_INLINE void mark(Collector *collector, Value value)
{
    if (is_collected(value) && heap_mark(value.as.object, size_of(value)) && !is_string(value))
        add(collector, &collector->gray, value);
}

static void mark_values(Collector *collector, const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        mark(collector, value_load(&values[i]));
}

static void mark_object(Collector *collector, void *object, Tag tag)
{
    if (object)
        mark(collector, object_value(object, tag));
}

static void mark_block(void *block, size_t size)
{
    if (size)
        heap_mark(block, size);
}

static void mark_string(String *string)
{
    if (string)
        heap_mark(string, string_size(string->length));
}

ALWAYS_INLINE void mark_shape(Shape *shape)
{
    for (; shape && heap_mark(shape, sizeof(Shape)); shape = shape->parent) {
        mark_string(shape->name);
        mark_block(shape->names, shape->names ? shape_names_size(shape->names->capacity) : 0);
    }
}

static void mark_proto(Collector *collector, Proto *proto)
{
    if (proto && heap_mark(proto, sizeof(Proto)))
        add(collector, &collector->gray, object_value(proto, TAG_PROTO));
}

/* Strings are values, not objects: a weak table never loses them. */
static bool is_dead(Value value)
{
    return is_collected(value) && !is_string(value) &&
           !heap_is_marked(value.as.object, size_of(value));
}

static unsigned weakness_of(Vm *vm, const Table *table)
{
    if (LIKELY(!table_may_have(table, EVENT_MODE)))
        return 0;
    Value mode = meta_field(vm, table->metatable, EVENT_MODE);
    if (!is_string(mode))
        return 0;
    return (strchr(mode.as.string->text, 'k') ? WEAK_KEYS : 0) |
           (strchr(mode.as.string->text, 'v') ? WEAK_VALUES : 0);
}

/* Marks what a hash holds strongly. Returns whether a removed entry still names a long string. */
static bool mark_entries(Collector *collector, const Hash *hash, unsigned weakness)
{
    bool has_stale_key = false;
    for (uint32_t i = 0; i < hash->used; i++) {
        Value key = entry_key(&hash->entries[i]);
        Value value = entry_value(&hash->entries[i]);
        if (is_nil(value)) {
            has_stale_key |= key.tag == TAG_LONG_STRING;
            continue;
        }
        if (!(weakness & WEAK_KEYS))
            mark(collector, key);
        if (!(weakness & WEAK_VALUES) && !(weakness & WEAK_KEYS && is_dead(key)))
            mark(collector, value);
    }
    return has_stale_key;
}

ALWAYS_INLINE void traverse_table(Collector *collector, Table *table)
{
    unsigned weakness = weakness_of(collector->vm, table);
    mark_shape(table->shape);
    if (table->metatable)
        mark(collector, table_value(table->metatable));
    if (!table->slots_are_inline)
        heap_mark(table->slots, table->slot_capacity * sizeof(Value));
    mark_block(table->array, table->array_size * sizeof(Value));
    if (!(weakness & WEAK_VALUES)) {
        mark_values(collector, table->slots, table->shape->count);
        if (table->array)
            mark_values(collector, table->array, table->array_size);
    }
    bool has_stale_key = false;
    if (table->hash) {
        heap_mark(table->hash, hash_size(table->hash->capacity));
        has_stale_key = mark_entries(collector, table->hash, weakness);
    }
    if (weakness || has_stale_key)
        add(collector, &collector->weak, object_value(table, (Tag)weakness));
}

static void traverse_instruction(Collector *collector, const Instruction *instruction)
{
    unsigned operands = operands_of(instruction);
    if (operands & HAS_CONSTANT)
        mark(collector, instruction_constant(instruction));
    if (operands & HAS_FIELD)
        mark_string(instruction->k.string);
    if (operands & HAS_FIELD || instruction->op == OP_NEW_TABLE)
        mark_shape(instruction->shape);
    if (instruction->op == OP_CALL || instruction->op == OP_CALL_CLONE ||
        instruction->op == OP_TAIL_CALL)
        mark_proto(collector, instruction->k.proto);
    if (instruction->op == OP_METHOD) {
        MethodCache *cache = instruction->k.method;
        heap_mark(cache, sizeof(MethodCache));
        mark_string(cache->name);
        for (int i = 0; i < METHOD_CHAIN_LIMIT; i++)
            mark_shape(cache->shapes[i]);
    }
}

static void traverse_proto(Collector *collector, Proto *proto)
{
    mark_string(proto->name);
    mark_string(proto->chunk_name);
    mark_block(proto->captures, proto->capture_count * sizeof(Capture));
    for (int i = 0; i < proto->capture_count; i++) {
        mark_string(proto->captures[i].name);
        mark(collector, proto->captures[i].constant);
        mark_proto(collector, proto->captures[i].function);
    }
    mark_block((void *)proto->children, proto->child_count * sizeof(Proto *));
    for (uint32_t i = 0; i < proto->child_count; i++)
        mark_proto(collector, proto->children[i]);
    mark_block(proto->names, proto->name_count * sizeof(OperandName));
    for (uint32_t i = 0; i < proto->name_count; i++)
        mark_string(proto->names[i].name);
    for (Code *code = proto->bodies; code; code = code->next) {
        heap_mark(code, code_size(code->count));
        for (uint32_t i = 0; i < code->count; i++)
            traverse_instruction(collector, &code->instructions[i]);
    }
}

static void traverse_coroutine(Collector *collector, Coroutine *coroutine)
{
    heap_mark(coroutine->stack, coroutine->stack_size * sizeof(Value));
    mark_block(coroutine->deferred, coroutine->deferred_capacity * sizeof(uint32_t));
    mark_object(collector, coroutine->resumer, TAG_COROUTINE);
    mark(collector, coroutine->error);
    size_t used = (size_t)(coroutine->top - coroutine->stack);
    mark_values(collector, coroutine->stack, used);
    /* A later frame may cover these slots before it writes them. */
    memset(coroutine->top, 0, (coroutine->stack_size - used) * sizeof(Value));
    add(collector, &collector->coroutines, object_value(coroutine, TAG_COROUTINE));
}

static uintptr_t awaited_key(const Value *waiting)
{
    return (uintptr_t)((const HashEntry *)waiting->as.object)->key.object;
}

static int by_awaited_key(const void *left, const void *right)
{
    return (awaited_key(left) > awaited_key(right)) - (awaited_key(left) < awaited_key(right));
}

static NEVER_INLINE void mark_values_awaiting(Collector *collector, const void *key)
{
    const List *waiting = &collector->waiting;
    size_t first = 0;
    for (size_t end = waiting->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (awaited_key(&waiting->items[middle]) < (uintptr_t)key)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < waiting->count && awaited_key(&waiting->items[first]) == (uintptr_t)key; first++)
        mark(collector, entry_value(waiting->items[first].as.object));
}

static void traverse_gray(Collector *collector)
{
    while (collector->gray.count) {
        Value object = value_load(&collector->gray.items[--collector->gray.count]);
        if (UNLIKELY(collector->waiting.count))
            mark_values_awaiting(collector, object.as.object);
        switch (object.tag) {
        case TAG_TABLE:
            traverse_table(collector, object.as.table);
            break;
        case TAG_CLOSURE:
            mark_proto(collector, object.as.closure->proto);
            mark_values(collector, object.as.closure->upvalues,
                        object.as.closure->proto->capture_count);
            break;
        case TAG_BUILTIN:
            mark_values(collector, object.as.builtin->upvalues, object.as.builtin->upvalue_count);
            break;
        case TAG_BOX:
            mark(collector, *object.as.box);
            break;
        case TAG_USERDATA:
            mark_object(collector, object.as.userdata->metatable, TAG_TABLE);
            break;
        case TAG_COROUTINE:
            traverse_coroutine(collector, object.as.coroutine);
            break;
        default:
            traverse_proto(collector, object.as.proto);
            break;
        }
    }
}

static void visit_weak_keys(Collector *collector, Hash *hash, bool lists_waiting)
{
    for (HashEntry *entry = hash->entries; entry < hash->entries + hash->used; entry++) {
        if (entry->value_tag == TAG_NIL)
            continue;
        if (!is_dead(entry_key(entry)))
            mark(collector, entry_value(entry));
        else if (lists_waiting)
            add(collector, &collector->waiting, object_value(entry, TAG_POINTER));
    }
}

/* The value of a weak key is reachable only once the key is, so this repeats until nothing new
 * is found. A chain would take a round for each link, were its entries not looked up by key. */
static void propagate(Collector *collector)
{
    List *waiting = &collector->waiting;
    for (int round = 0; round == 0 || collector->gray.count; round++) {
        if (waiting->count)
            qsort(waiting->items, waiting->count, sizeof(Value), by_awaited_key);
        traverse_gray(collector);
        waiting->count = 0;
        for (size_t i = 0; i < collector->weak.count; i++) {
            Value weak = collector->weak.items[i];
            if (weak.tag == WEAK_KEYS && weak.as.table->hash)
                visit_weak_keys(collector, weak.as.table->hash, round >= PLAIN_ROUNDS);
        }
    }
    waiting->count = 0;
}

static void mark_roots(Collector *collector)
{
    Vm *vm = collector->vm;
    mark_object(collector, vm->main, TAG_COROUTINE);
    mark_object(collector, vm->running, TAG_COROUTINE);
    mark_object(collector, vm->globals, TAG_TABLE);
    mark_object(collector, vm->registry, TAG_TABLE);
    mark_object(collector, vm->next, TAG_BUILTIN);
    mark_object(collector, vm->ipairs_step, TAG_BUILTIN);
    mark_object(collector, vm->xpcall, TAG_BUILTIN);
    mark_shape(vm->empty_shape);
    mark_shape(vm->no_shape);
    mark_string(vm->out_of_memory);
    for (int i = 0; i < TAG_COUNT; i++) {
        mark_object(collector, vm->metatables[i], TAG_TABLE);
        mark_string(vm->type_names[i]);
    }
    for (int i = 0; i < EVENT_COUNT; i++)
        mark_string(vm->event_names[i]);
    for (size_t i = 0; i < COUNT_OF(vm->characters); i++)
        mark_string(vm->characters[i]);
    for (size_t i = 0; i < vm->finalizable_count; i++)
        if (vm->finalizables[i].is_due)
            mark(collector, vm->finalizables[i].object);
}

static void clear_dead_values(Collector *collector, Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (is_dead(values[i]))
            values[i].tag = TAG_NIL;
        mark(collector, values[i]);
    }
}

/* Removes the entries whose weak side, among `sides`, is dead. */
static void clear_weak_table(Collector *collector, Table *table, unsigned sides)
{
    if (sides & WEAK_VALUES) {
        clear_dead_values(collector, table->slots, table->shape->count);
        clear_dead_values(collector, table->array, table->array_size);
    }
    for (uint32_t i = 0; table->hash && i < table->hash->used; i++) {
        HashEntry *entry = &table->hash->entries[i];
        if (entry->value_tag == TAG_NIL) /* its key may have been freed */
            continue;
        if ((sides & WEAK_KEYS && is_dead(entry_key(entry))) ||
            (sides & WEAK_VALUES && is_dead(entry_value(entry))))
            entry->value_tag = TAG_NIL;
    }
}

/* Keeps the strings of the entries that are left, and forgets removed long keys, which a lookup
 * would read. Other removed keys are only ever compared by address. */
static void settle_strings(Collector *collector, Hash *hash)
{
    for (uint32_t i = 0; hash && i < hash->used; i++) {
        HashEntry *entry = &hash->entries[i];
        if (entry->value_tag != TAG_NIL) {
            mark(collector, entry_key(entry));
            mark(collector, entry_value(entry));
        } else if (entry->key_tag == TAG_LONG_STRING &&
                   !heap_is_marked(entry->key.object, size_of(entry_key(entry)))) {
            entry->key_tag = TAG_NIL;
        }
    }
}

static void clear_weak_tables(Collector *collector, unsigned sides)
{
    for (size_t i = 0; i < collector->weak.count && !collector->has_failed; i++) {
        Value weak = collector->weak.items[i];
        clear_weak_table(collector, weak.as.table, weak.tag & sides);
        if (sides & WEAK_KEYS)
            settle_strings(collector, weak.as.table->hash);
    }
}

static void resurrect_finalizables(Collector *collector)
{
    Vm *vm = collector->vm;
    for (size_t i = 0; i < vm->finalizable_count && !collector->has_failed; i++)
        if (is_dead(vm->finalizables[i].object))
            vm->finalizables[i].is_due = vm->finalizers_are_due = true;
    for (size_t i = 0; i < vm->finalizable_count; i++)
        mark(collector, vm->finalizables[i].object);
}

static void sweep(Collector *collector)
{
    Vm *vm = collector->vm;
    memset(vm->field_cache, 0, sizeof vm->field_cache);
    weak_set_sweep(&vm->strings, vm->empty_shape, !vm->heap.reserve);
    weak_set_sweep(&vm->shapes, vm->empty_shape, !vm->heap.reserve);
    buffer_trim(vm);
    heap_sweep(&vm->heap);
    for (size_t i = 0; i < collector->coroutines.count; i++)
        stack_trim(vm, collector->coroutines.items[i].as.coroutine);
}

void collector_run(Vm *vm)
{
    Collector collector = {.vm = vm};
    stack_save(vm);
    heap_clear_marks(&vm->heap);
    mark_roots(&collector);
    propagate(&collector);
    /* An object that is being finalized is gone from weak values, but still there as a key. */
    clear_weak_tables(&collector, WEAK_VALUES);
    resurrect_finalizables(&collector);
    if (collector.gray.count)
        propagate(&collector);
    clear_weak_tables(&collector, WEAK_KEYS | WEAK_VALUES);
    if (collector.has_failed)
        heap_keep_everything(&vm->heap);
    else
        sweep(&collector);
    free(collector.gray.items);
    free(collector.weak.items);
    free(collector.coroutines.items);
    free(collector.waiting.items);
}
