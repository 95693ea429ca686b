/* Pages, runs and large blocks. */
#include "vm/runtime/heap.h"

#include "vm/runtime/error.h"
#include "vm/runtime/vm.h"

#include <stdlib.h>
#include <string.h>

enum {
    GROUP_SIZE = 64 * HEAP_PAGE_SIZE,
    RESERVE_SIZE = 2 * GROUP_SIZE, /* never touched, so it costs only addresses */
    DEFAULT_PAUSE = 200,
    /* Spreads the fixed cost of a collection, and still fits the second-level cache. */
    MINIMUM_GROWTH = 256 * 1024,
};

static void set_threshold(Heap *heap)
{
    size_t growth = heap->pause > 100 ? heap->allocated / 100 * (size_t)(heap->pause - 100) : 0;
    if (heap->allocated < heap->ceiling && growth > (heap->ceiling - heap->allocated) / 2)
        growth = (heap->ceiling - heap->allocated) / 2;
    growth = growth < MINIMUM_GROWTH ? MINIMUM_GROWTH : growth;
    heap->threshold = heap->is_stressed ? 0 : heap->allocated + growth;
    heap->collection_due = false;
    if (!heap->reserve)
        heap->reserve = malloc(RESERVE_SIZE);
}

void heap_init(Heap *heap, bool is_stressed)
{
    *heap = (Heap){.is_stressed = is_stressed, .pause = DEFAULT_PAUSE, .ceiling = SIZE_MAX};
    /* A sweep frees many blocks at once, and glibc would hand their pages to the kernel, only to
     * fault them in again. It keeps twice as much as the largest block that it has seen freed. */
    void *volatile block = malloc(RESERVE_SIZE);
    free(block);
    set_threshold(heap);
}

void heap_destroy(Heap *heap)
{
    for (LargeBlock *block = heap->large, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    for (PageGroup *group = heap->groups, *next; group; group = next) {
        next = group->next;
        free(group);
    }
    free(heap->reserve);
}

void heap_note_shortage(Heap *heap)
{
    heap->collection_due = true;
    free(heap->reserve);
    heap->reserve = NULL;
}

void *heap_reallocate_raw(Heap *heap, void *memory, size_t size)
{
    void *moved = realloc(memory, size);
    if (moved)
        return moved;
    heap->ceiling = heap->allocated + size;
    heap_note_shortage(heap);
    return realloc(memory, size);
}

void heap_count_allocation(Heap *heap, size_t size)
{
    heap->allocated += size;
    if (heap->allocated > heap->threshold && !heap->is_stopped)
        heap->collection_due = true;
}

static Page *take_free_page(Vm *vm)
{
    Heap *heap = &vm->heap;
    Page *page = heap->free_pages;
    if (page) {
        heap->free_pages = page->next;
        return page;
    }
    if (heap->fresh == heap->fresh_end) {
        PageGroup *group =
            heap_reallocate_raw(heap, NULL, sizeof(PageGroup) + GROUP_SIZE + HEAP_PAGE_SIZE);
        if (!group)
            error_out_of_memory(vm);
        *group = (PageGroup){.next = heap->groups};
        heap->groups = group;
        heap->fresh = (char *)heap_page_of((char *)(group + 1) + HEAP_PAGE_SIZE);
        heap->fresh_end = heap->fresh + GROUP_SIZE;
    }
    page = (Page *)heap->fresh;
    heap->fresh += HEAP_PAGE_SIZE;
    page->group = heap->groups;
    memset(page->marks, 0, sizeof page->marks);
    return page;
}

static Page *next_page(Vm *vm, SizeClass *class, size_t size)
{
    Page *page = class->unswept;
    if (page) {
        class->unswept = page->next;
        return page;
    }
    page = take_free_page(vm);
    page->group->pages_in_use++;
    page->end = (char *)(page + 1) + (HEAP_PAGE_SIZE - sizeof(Page)) / size * size;
    page->next = class->pages;
    class->pages = page;
    return page;
}

static char *next_marked_cell(Page *page, const char *from)
{
    size_t word = heap_grain_of(from) / 64;
    uint64_t bits = page->marks[word] & ~UINT64_C(0) << (heap_grain_of(from) % 64);
    while (!bits) {
        if (++word == HEAP_MARK_WORDS)
            return page->end;
        bits = page->marks[word];
    }
    return (char *)page + (word * 64 + (size_t)__builtin_ctzll(bits)) * HEAP_GRAIN;
}

static void begin_run(Vm *vm, size_t size)
{
    Heap *heap = &vm->heap;
    Run *run = &heap->runs[size / HEAP_GRAIN];
    SizeClass *class = &heap->classes[size / HEAP_GRAIN];
    char *cell = run->limit;
    for (;; cell += size) {
        if (!class->current || cell == class->current->end) {
            class->current = next_page(vm, class, size);
            cell = (char *)(class->current + 1);
        }
        if (!heap_is_marked(cell, size))
            break;
    }
    run->cursor = cell;
    run->limit = heap->is_stressed ? cell + size : next_marked_cell(class->current, cell);
    heap_count_allocation(heap, (size_t)(run->limit - cell));
}

static void *adopt_large(Heap *heap, LargeBlock *block, size_t size)
{
    *block = (LargeBlock){.next = heap->large, .size = size};
    if (heap->large)
        heap->large->previous = block;
    heap->large = block;
    heap_count_allocation(heap, size);
    return block + 1;
}

static void disown_large(Heap *heap, LargeBlock *block)
{
    *(block->previous ? &block->previous->next : &heap->large) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    heap->allocated -= block->size;
}

static NEVER_INLINE void *allocate_slowly(Vm *vm, size_t size)
{
    if (size > HEAP_SMALL_LIMIT) {
        LargeBlock *block = heap_reallocate_raw(&vm->heap, NULL, sizeof(LargeBlock) + size);
        if (!block)
            error_out_of_memory(vm);
        return adopt_large(&vm->heap, block, size);
    }
    begin_run(vm, size);
    return heap_take(&vm->heap, size);
}

void *heap_allocate(Vm *vm, size_t size)
{
    size = heap_round_up(size);
    return heap_has_room(&vm->heap, size) ? heap_take(&vm->heap, size) : allocate_slowly(vm, size);
}

void *heap_resize(Vm *vm, void *block, size_t size, size_t new_size)
{
    if (size > HEAP_SMALL_LIMIT && new_size > HEAP_SMALL_LIMIT) {
        LargeBlock *header = (LargeBlock *)block - 1;
        disown_large(&vm->heap, header);
        LargeBlock *moved = heap_reallocate_raw(&vm->heap, header, sizeof(LargeBlock) + new_size);
        if (moved)
            return adopt_large(&vm->heap, moved, new_size);
        adopt_large(&vm->heap, header, size);
        error_out_of_memory(vm);
    }
    void *moved = new_size ? heap_allocate(vm, new_size) : NULL;
    if (size && new_size)
        memcpy(moved, block, size < new_size ? size : new_size);
    heap_release(&vm->heap, block, size);
    return moved;
}

void heap_release(Heap *heap, void *block, size_t size)
{
    if (size <= HEAP_SMALL_LIMIT)
        return;
    disown_large(heap, (LargeBlock *)block - 1);
    free((LargeBlock *)block - 1);
}

size_t heap_bytes_in_use(const Heap *heap)
{
    size_t bytes = heap->allocated;
    for (int i = 0; i < HEAP_CLASS_COUNT; i++)
        bytes -= (uintptr_t)heap->runs[i].limit - (uintptr_t)heap->runs[i].cursor;
    return bytes;
}

bool heap_take_step(Heap *heap, int64_t kilobytes)
{
    if (kilobytes <= 0 || (uint64_t)kilobytes >= heap->threshold / 1024)
        return true;
    heap->threshold -= (size_t)kilobytes * 1024;
    return heap->allocated > heap->threshold;
}

void heap_clear_marks(Heap *heap)
{
    memset(heap->runs, 0, sizeof heap->runs);
    for (int i = 0; i < HEAP_CLASS_COUNT; i++) {
        SizeClass *class = &heap->classes[i];
        class->current = class->unswept = NULL;
        for (Page *page = class->pages; page; page = page->next)
            memset(page->marks, 0, sizeof page->marks);
    }
    for (LargeBlock *block = heap->large; block; block = block->next)
        block->is_marked = false;
}

/* Frees the class's empty pages for any class to use. Returns the number of live cells. */
static size_t sweep_class(Heap *heap, SizeClass *class)
{
    size_t total = 0;
    for (Page **link = &class->pages; *link;) {
        Page *page = *link;
        size_t live = 0;
        for (int i = 0; i < HEAP_MARK_WORDS; i++)
            live += page->marks[i] ? (size_t)__builtin_popcountll(page->marks[i]) : 0;
        total += live;
        if (live) {
            link = &page->next;
        } else {
            *link = page->next;
            page->group->pages_in_use--;
            page->next = heap->free_pages;
            heap->free_pages = page;
        }
    }
    class->unswept = class->pages;
    return total;
}

/* Frees unused groups, but for those that the heap would need again before the next collection. */
static void free_surplus_groups(Heap *heap)
{
    size_t wanted = heap->allocated + 2 * GROUP_SIZE;
    bool has_surplus = false;
    for (PageGroup *group = heap->groups; group; group = group->next) {
        group->is_surplus = group->pages_in_use == 0 && wanted == 0;
        has_surplus |= group->is_surplus;
        if (group->pages_in_use == 0)
            wanted -= wanted < GROUP_SIZE ? wanted : GROUP_SIZE;
    }
    if (!has_surplus)
        return;
    for (Page **link = &heap->free_pages; *link;) {
        if ((*link)->group->is_surplus)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    if (heap->groups->is_surplus)
        heap->fresh = heap->fresh_end;
    for (PageGroup **link = &heap->groups, *group; (group = *link);) {
        if (group->is_surplus) {
            *link = group->next;
            free(group);
        } else {
            link = &group->next;
        }
    }
}

void heap_sweep(Heap *heap)
{
    size_t live = 0;
    for (size_t i = 1; i < HEAP_CLASS_COUNT; i++)
        live += sweep_class(heap, &heap->classes[i]) * i * HEAP_GRAIN;
    for (LargeBlock *block = heap->large, *next; block; block = next) {
        next = block->next;
        if (block->is_marked) {
            live += block->size;
        } else {
            disown_large(heap, block);
            free(block);
        }
    }
    heap->allocated = live;
    free_surplus_groups(heap);
    set_threshold(heap);
}

/* No page is left to sweep, so new cells come from new pages. */
void heap_keep_everything(Heap *heap)
{
    set_threshold(heap);
}
