/* Builds strings piece by piece.
 *
 * All buffers share one scratch area, as a stack: only the newest may grow, and catching an error
 * drops the unfinished ones, so none leaks. Growing moves the area. */
#ifndef VM_RUNTIME_BUFFER_H
#define VM_RUNTIME_BUFFER_H

#include "vm/runtime/vm.h"

#include <stdarg.h>
#include <string.h>

typedef struct Buffer {
    Vm *vm;
    size_t start;
} Buffer;

void buffer_grow(Buffer buffer, size_t extra);

/* Adds a string or a number. */
void buffer_add_value(Buffer buffer, Value value);
void buffer_printf(Buffer buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(Buffer buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
String *buffer_finish(Buffer buffer);

/* Frees a large area that no buffer uses. */
void buffer_trim(Vm *vm);

static inline Buffer buffer_begin(Vm *vm)
{
    return (Buffer){vm, vm->scratch_used};
}

static inline size_t buffer_length(Buffer buffer)
{
    return buffer.vm->scratch_used - buffer.start;
}

/* Returns room for `size` more bytes. buffer_commit() adds those that were written. */
static inline char *buffer_reserve(Buffer buffer, size_t size)
{
    if (UNLIKELY(size >= buffer.vm->scratch_capacity - buffer.vm->scratch_used))
        buffer_grow(buffer, size);
    return buffer.vm->scratch + buffer.vm->scratch_used;
}

static inline void buffer_commit(Buffer buffer, size_t size)
{
    buffer.vm->scratch_used += size;
}

static inline void buffer_add(Buffer buffer, const char *text, size_t length)
{
    memcpy(buffer_reserve(buffer, length), text, length);
    buffer_commit(buffer, length);
}

static inline void buffer_add_char(Buffer buffer, int character)
{
    *buffer_reserve(buffer, 1) = (char)character;
    buffer_commit(buffer, 1);
}

#endif
