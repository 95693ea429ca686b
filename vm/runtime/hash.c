/* The hash part of a table. */
#include "vm/runtime/hash.h"

#include "vm/runtime/error.h"
#include "vm/runtime/strings.h"

#include <string.h>

enum {
    CAPACITY_LIMIT = 1 << 30
};

Hash *hash_new(Vm *vm, size_t count)
{
    if (count > CAPACITY_LIMIT)
        error_raise(vm, "table overflow");
    uint32_t capacity = 2;
    while (capacity < count)
        capacity *= 2;
    Hash *hash = heap_allocate(vm, hash_size(capacity));
    hash->capacity = capacity;
    hash->used = hash->first = 0;
    memset(hash_bucket(hash, 0), 0, capacity * sizeof(uint32_t));
    return hash;
}

HashEntry *hash_find_long_string(Hash *hash, Value key)
{
    for (uint32_t link = *hash_bucket(hash, string_hash(key.as.string)); link;) {
        HashEntry *entry = &hash->entries[link - 1];
        if (entry->key_tag == TAG_LONG_STRING && string_equals(entry->key.string, key.as.string))
            return entry;
        link = entry->next;
    }
    return NULL;
}
