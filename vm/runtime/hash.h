/* The hash part of a table: entries in order of insertion, chained from an array of buckets.
 * Removing a key leaves its entry with a nil value, so a traversal can go on from it. */
#ifndef VM_RUNTIME_HASH_H
#define VM_RUNTIME_HASH_H

#include "vm/runtime/strings.h"

typedef struct HashEntry {
    Payload key, value;
    uint8_t key_tag, value_tag;
    uint32_t next; /* an index plus one, or 0 */
} HashEntry;

/* `capacity` buckets follow the entries. */
typedef struct Hash {
    uint32_t capacity; /* a power of two */
    uint32_t used;
    uint32_t first; /* the entries before this one are removed, so a traversal can start here */
    HashEntry entries[];
} Hash;

/* Room for at least `count` entries. */
Hash *hash_new(Vm *vm, size_t count);

HashEntry *hash_find_long_string(Hash *hash, Value key);

ALWAYS_INLINE size_t hash_size(size_t capacity)
{
    return sizeof(Hash) + capacity * (sizeof(HashEntry) + sizeof(uint32_t));
}

ALWAYS_INLINE uint32_t *hash_bucket(Hash *hash, uint32_t code)
{
    return (uint32_t *)(hash->entries + hash->capacity) + (code & (hash->capacity - 1));
}

/* For any key but a long string. Fibonacci hashing scatters blocks of 256 keys, after folding in
 * the high half, where floats differ. Within a block, neighbouring integers and objects stay
 * neighbours, which the processor's caches reward. */
ALWAYS_INLINE uint32_t hash_of_identity(Value key)
{
    if (key.tag == TAG_STRING)
        return key.as.string->hash;
    uint64_t bits =
        (uint64_t)key.as.integer >> (key.tag >= TAG_TABLE ? __builtin_ctz(HEAP_GRAIN) : 0);
    uint64_t block = (bits >> 8 ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    uint32_t place = bits & 0xff;
    return (uint32_t)block + place + place / 16;
}

/* hash_find() for any key but a long string. */
ALWAYS_INLINE HashEntry *hash_find_identical(Hash *hash, Value key)
{
    for (uint32_t link = *hash_bucket(hash, hash_of_identity(key)); link;) {
        HashEntry *entry = &hash->entries[link - 1];
        if (entry->key.integer == key.as.integer && entry->key_tag == key.tag)
            return entry;
        link = entry->next;
    }
    return NULL;
}

/* Keys are normalized: no float with an integer value, and a zero payload for booleans. */
ALWAYS_INLINE HashEntry *hash_find(Hash *hash, Value key)
{
    return key.tag == TAG_LONG_STRING ? hash_find_long_string(hash, key)
                                      : hash_find_identical(hash, key);
}

/* Adds a key that is not there to a hash that has room. */
ALWAYS_INLINE void hash_add(Hash *hash, Value key, Value value)
{
    uint32_t code = key.tag == TAG_LONG_STRING ? string_hash(key.as.string) : hash_of_identity(key);
    uint32_t *bucket = hash_bucket(hash, code);
    hash->entries[hash->used] =
        (HashEntry){key.as, value.as, (uint8_t)key.tag, (uint8_t)value.tag, *bucket};
    *bucket = ++hash->used;
}

ALWAYS_INLINE Value entry_key(const HashEntry *entry)
{
    return (Value){entry->key, entry->key_tag};
}

ALWAYS_INLINE Value entry_value(const HashEntry *entry)
{
    return (Value){entry->value, entry->value_tag};
}

/* Only table_set() may give a removed entry a value: see `first`. */
ALWAYS_INLINE void entry_set(HashEntry *entry, Value value)
{
    entry->value = value.as;
    entry->value_tag = (uint8_t)value.tag;
}

#endif
