/* Memory for the compiler and the optimizer: taken piece by piece, and freed all at once. */
#ifndef VM_RUNTIME_ARENA_H
#define VM_RUNTIME_ARENA_H

#include "vm/runtime/vm.h"

typedef struct ArenaBlock ArenaBlock;

/* Starts as {.vm = vm}. */
typedef struct Arena {
    Vm *vm;
    ArenaBlock *blocks;
    char *cursor;
    size_t room;
} Arena;

/* Returns zeroed memory, or raises "not enough memory". */
void *arena_allocate(Arena *arena, size_t size);

/* Returns `items`, or a copy, with room for more than `count` of them. Updates `capacity`. */
void *arena_make_room(Arena *arena, void *items, size_t item_size, int count, int *capacity);

void arena_free(Arena *arena);

/* A growing array, which starts zeroed. */
#define VECTOR(Type)                                                                               \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        int count, capacity;                                                                       \
    }

#define VECTOR_ADD(arena, vector, ...)                                                             \
    do {                                                                                           \
        if ((vector).count == (vector).capacity)                                                   \
            (vector).items = arena_make_room(arena, (vector).items, sizeof *(vector).items,        \
                                             (vector).count, &(vector).capacity);                  \
        (vector).items[(vector).count++] = __VA_ARGS__;                                            \
    } while (0)

#endif
