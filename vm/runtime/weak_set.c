/* Open addressing with linear probing. */
#include "vm/runtime/weak_set.h"

#include "vm/runtime/error.h"
#include "vm/runtime/heap.h"

#include <stdlib.h>

enum {
    INITIAL_CAPACITY = 1024
};

static void insert(WeakSet *set, WeakEntry entry)
{
    WeakEntry *place = weak_set_first(set, entry.hash);
    while (place->member)
        place = weak_set_next(set, place);
    *place = entry;
}

static bool resize(WeakSet *set, size_t capacity)
{
    WeakSet resized = {calloc(capacity, sizeof(WeakEntry)), capacity - 1, set->count};
    if (!resized.entries)
        return false;
    for (size_t i = 0; set->entries && i <= set->mask; i++)
        if (set->entries[i].member)
            insert(&resized, set->entries[i]);
    free(set->entries);
    *set = resized;
    return true;
}

void weak_set_init(Vm *vm, WeakSet *set)
{
    if (!resize(set, INITIAL_CAPACITY))
        error_out_of_memory(vm);
}

void weak_set_add(Vm *vm, WeakSet *set, void *member, uint32_t hash)
{
    if (set->count > set->mask / 8 * 5 && !resize(set, (set->mask + 1) * 2))
        error_out_of_memory(vm);
    insert(set, (WeakEntry){member, hash});
    set->count++;
}

void weak_set_sweep(WeakSet *set)
{
    bool is_oversized = set->mask >= INITIAL_CAPACITY && set->count < set->mask / 8;
    /* No probe sequence crosses an empty entry. Starting from one, each survivor is reinserted
     * after all the entries that it could have probed past. */
    size_t start = 0;
    while (set->entries[start].member)
        start++;
    for (size_t i = 1; i <= set->mask; i++) {
        WeakEntry *place = &set->entries[(start + i) & set->mask];
        WeakEntry entry = *place;
        if (!entry.member)
            continue;
        place->member = NULL;
        if (heap_is_marked(entry.member, HEAP_GRAIN))
            insert(set, entry);
        else
            set->count--;
    }
    if (is_oversized)
        resize(set, (set->mask + 1) / 2);
}
