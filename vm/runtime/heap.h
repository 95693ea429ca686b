/* The heap. Small blocks come from pages of one size class, large ones from malloc.
 *
 * A block has no header and no destructor: its owner knows its size, and its mark is a bit in its
 * page. Sweeping a page is finding the next run of unmarked cells, so garbage is never touched.
 * Allocating never collects. It sets `collection_due`, and the interpreter collects at its next
 * safe point, so C code may hold fresh objects in local variables until it calls Lua. */
#ifndef VM_RUNTIME_HEAP_H
#define VM_RUNTIME_HEAP_H

#include "vm/bytecode/value.h"

enum {
    HEAP_PAGE_SIZE = 16384,
    HEAP_GRAIN = 16,
    HEAP_CLASS_COUNT = 41,
    /* AddressSanitizer sees only what malloc hands out, so under it every block is large. */
    HEAP_SMALL_LIMIT = PBVM_ADDRESS_SANITIZER ? 0 : (HEAP_CLASS_COUNT - 1) * HEAP_GRAIN,
    HEAP_MARK_WORDS = HEAP_PAGE_SIZE / HEAP_GRAIN / 64,
};

/* The start of a block from malloc that is cut into pages. */
typedef struct PageGroup {
    struct PageGroup *next;
    int pages_in_use;
    bool is_surplus; /* while sweeping: it is about to be freed */
} PageGroup;

typedef struct __attribute__((aligned(HEAP_GRAIN))) Page {
    uint64_t marks[HEAP_MARK_WORDS]; /* a bit for each grain, set where a live cell starts */
    struct Page *next;
    char *end; /* of its last whole cell */
    PageGroup *group;
} Page;

typedef struct LargeBlock {
    struct LargeBlock *next, *previous;
    size_t size;
    size_t is_marked;
} LargeBlock;

/* Free cells that lie side by side. */
typedef struct Run {
    char *cursor, *limit;
} Run;

typedef struct SizeClass {
    Page *pages;
    Page *current; /* the page of the run */
    Page *unswept; /* the tail of `pages` that has not been searched since the last collection */
} SizeClass;

typedef struct Heap {
    Run runs[HEAP_CLASS_COUNT];
    bool collection_due;
    bool is_stopped;
    bool is_stressed; /* every allocation makes a collection due */
    int pause;        /* collect when the heap has grown to this percentage of the live data */
    size_t allocated; /* counts a run when it is begun */
    size_t threshold;
    size_t ceiling; /* `allocated` when malloc last failed, or SIZE_MAX */
    void *reserve;  /* is freed when malloc fails, to get as far as the next collection */
    SizeClass classes[HEAP_CLASS_COUNT];
    Page *free_pages;
    char *fresh, *fresh_end; /* pages of the newest group that were never used */
    LargeBlock *large;
    PageGroup *groups;
} Heap;

void heap_init(Heap *heap, bool is_stressed);
void heap_destroy(Heap *heap);

ALWAYS_INLINE size_t heap_round_up(size_t size)
{
    return (size + HEAP_GRAIN - 1) & ~(size_t)(HEAP_GRAIN - 1);
}

/* Whether heap_take() can be used. `size` is a multiple of the grain. */
ALWAYS_INLINE bool heap_has_room(const Heap *heap, size_t size)
{
    return LIKELY(size <= HEAP_SMALL_LIMIT) &&
           LIKELY(heap->runs[size / HEAP_GRAIN].cursor != heap->runs[size / HEAP_GRAIN].limit);
}

ALWAYS_INLINE void *heap_take(Heap *heap, size_t size)
{
    Run *run = &heap->runs[size / HEAP_GRAIN];
    run->cursor += size;
    return run->cursor - size;
}

/* Returns uninitialized memory, or raises "not enough memory". `size` is not 0. */
void *heap_allocate(Vm *vm, size_t size);

/* Gives up the reserve until the next collection, and makes that due. */
void heap_note_shortage(Heap *heap);

/* realloc() for the runtime's own lists. Returns NULL only if giving up the reserve is no help. */
void *heap_reallocate_raw(Heap *heap, void *memory, size_t size);

/* Moves a block that has one owner, keeping its contents. `block` is NULL if `size` is 0. */
void *heap_resize(Vm *vm, void *block, size_t size, size_t new_size);

/* Gives up a block that has one owner, ahead of the next collection. */
void heap_release(Heap *heap, void *block, size_t size);

/* Counts memory towards the next collection. For memory outside the heap that a finalizer frees. */
void heap_count_allocation(Heap *heap, size_t size);

size_t heap_bytes_in_use(const Heap *heap);

/* Brings the next collection nearer, as allocating would. Returns whether it has come, which for
 * no amount at all it always has. */
bool heap_take_step(Heap *heap, int64_t kilobytes);

/* A collection clears the marks, marks what is live, and then sweeps or gives up. */
void heap_clear_marks(Heap *heap);
void heap_sweep(Heap *heap);
void heap_keep_everything(Heap *heap);

ALWAYS_INLINE Page *heap_page_of(const void *cell)
{
    return (Page *)((char *)cell - (uintptr_t)cell % HEAP_PAGE_SIZE);
}

ALWAYS_INLINE size_t heap_grain_of(const void *cell)
{
    return (uintptr_t)cell % HEAP_PAGE_SIZE / HEAP_GRAIN;
}

ALWAYS_INLINE bool heap_is_marked(const void *block, size_t size)
{
    if (size > HEAP_SMALL_LIMIT)
        return ((const LargeBlock *)block)[-1].is_marked;
    size_t grain = heap_grain_of(block);
    return heap_page_of(block)->marks[grain / 64] >> (grain % 64) & 1;
}

/* Returns whether the block was unmarked before. */
ALWAYS_INLINE bool heap_mark(void *block, size_t size)
{
    if (heap_is_marked(block, size))
        return false;
    size_t grain = heap_grain_of(block);
    if (size > HEAP_SMALL_LIMIT)
        ((LargeBlock *)block)[-1].is_marked = true;
    else
        heap_page_of(block)->marks[grain / 64] |= UINT64_C(1) << (grain % 64);
    return true;
}

#endif
