/* A bump allocator over blocks from calloc. */
#include "vm/runtime/arena.h"

#include "vm/runtime/error.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK_SIZE = 8 * 1024, /* most chunks and functions are small */
    BLOCK_SIZE = 64 * 1024,
    CAPACITY_LIMIT = 1 << 25, /* keeps the distance of a jump within 32 bits */
};

struct ArenaBlock {
    ArenaBlock *next;
};

void *arena_allocate(Arena *arena, size_t size)
{
    size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    if (size >= arena->room) {
        size_t room = size + (arena->blocks ? BLOCK_SIZE : FIRST_BLOCK_SIZE);
        ArenaBlock *block = calloc(1, sizeof(ArenaBlock) + room);
        if (!block)
            error_out_of_memory(arena->vm);
        block->next = arena->blocks;
        arena->blocks = block;
        arena->cursor = (char *)(block + 1);
        arena->room = room;
    }
    void *memory = arena->cursor;
    arena->cursor += size;
    arena->room -= size;
    return memory;
}

void *arena_make_room(Arena *arena, void *items, size_t item_size, int count, int *capacity)
{
    if (count >= CAPACITY_LIMIT)
        error_out_of_memory(arena->vm);
    *capacity = count ? count * 2 : 8;
    void *grown = arena_allocate(arena, (size_t)*capacity * item_size);
    return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}

void arena_free(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->room = 0;
}
