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

void weak_set_sweep(WeakSet *set, const void *survivor, bool memory_is_short)
{
    size_t former_count = set->count;
    /* No probe sequence crosses an empty entry. Starting from one, each survivor is reinserted
     * after all the entries that it could have probed past. */
    size_t start = 0;
    while (set->entries[start].member)
        start++;
    bool follows_gap = false; /* made by this sweep, in the current run of entries */
    for (size_t i = 1; i <= set->mask; i++) {
        WeakEntry *place = &set->entries[(start + i) & set->mask];
        WeakEntry entry = *place;
        /* Whether an entry is empty cannot be predicted, so an empty one passes for a survivor. */
        bool is_dead = !heap_is_marked(entry.member ? entry.member : survivor, HEAP_GRAIN);
        follows_gap = is_dead | (follows_gap & (entry.member != NULL));
        if (!follows_gap)
            continue;
        place->member = NULL;
        if (is_dead)
            set->count--;
        else
            insert(set, entry);
    }
    size_t capacity = set->mask + 1;
    while (capacity > INITIAL_CAPACITY &&
           (memory_is_short ? set->count : former_count) < capacity / 8)
        capacity /= 2;
    if (capacity <= set->mask)
        resize(set, capacity);
}
