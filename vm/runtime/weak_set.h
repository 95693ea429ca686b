/* A hash set that does not keep its members alive. It interns strings and shapes.
 *
 * Users probe it themselves, since only they can compare members:
 *     for (WeakEntry *e = weak_set_first(set, hash); e->member; e = weak_set_next(set, e)) */
#ifndef VM_RUNTIME_WEAK_SET_H
#define VM_RUNTIME_WEAK_SET_H

#include "vm/bytecode/value.h"

typedef struct WeakEntry {
    void *member; /* a block that is small wherever any block is */
    uint32_t hash;
} WeakEntry;

typedef struct WeakSet {
    WeakEntry *entries; /* from malloc */
    size_t mask;
    size_t count;
} WeakSet;

void weak_set_init(Vm *vm, WeakSet *set);
void weak_set_add(Vm *vm, WeakSet *set, void *member, uint32_t hash);

/* Drops the members that the collector has not marked. Keeps room for as many as it had, unless
 * `memory_is_short`. `survivor` is any small block that is marked. */
void weak_set_sweep(WeakSet *set, const void *survivor, bool memory_is_short);

ALWAYS_INLINE WeakEntry *weak_set_first(const WeakSet *set, uint32_t hash)
{
    return &set->entries[hash & set->mask];
}

ALWAYS_INLINE WeakEntry *weak_set_next(const WeakSet *set, const WeakEntry *entry)
{
    return &set->entries[(size_t)(entry - set->entries + 1) & set->mask];
}

#endif
