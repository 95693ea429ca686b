/* The scratch area behind buffers. */
#include "vm/runtime/buffer.h"

#include "vm/runtime/error.h"
#include "vm/runtime/number.h"
#include "vm/runtime/strings.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    USUAL_SIZE = 256,        /* most formatted pieces fit this on the first try */
    KEPT_CAPACITY = 1 << 20, /* a larger area does not outlast a collection */
};

void buffer_grow(Buffer buffer, size_t extra)
{
    Vm *vm = buffer.vm;
    if (extra > STRING_LIMIT || buffer_length(buffer) + extra > STRING_LIMIT) {
        vm->scratch_used = buffer.start;
        error_raise(vm, "resulting string too large");
    }
    size_t capacity = vm->scratch_used * 2 + extra + USUAL_SIZE;
    char *scratch = heap_reallocate_raw(&vm->heap, vm->scratch, capacity);
    if (!scratch)
        error_out_of_memory(vm);
    vm->scratch = scratch;
    vm->scratch_capacity = capacity;
}

void buffer_add_value(Buffer buffer, Value value)
{
    if (is_string(value))
        buffer_add(buffer, value.as.string->text, value.as.string->length);
    else
        buffer_commit(buffer, number_format(buffer_reserve(buffer, NUMBER_TEXT_SIZE), value));
}

void buffer_vprintf(Buffer buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(buffer_reserve(buffer, USUAL_SIZE), USUAL_SIZE, format, arguments);
    if (length >= USUAL_SIZE)
        vsnprintf(buffer_reserve(buffer, (size_t)length + 1), (size_t)length + 1, format, again);
    va_end(again);
    buffer_commit(buffer, length < 0 ? 0 : (size_t)length);
}

void buffer_printf(Buffer buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

String *buffer_finish(Buffer buffer)
{
    Vm *vm = buffer.vm;
    size_t length = buffer_length(buffer);
    String *string = string_new(vm, length ? vm->scratch + buffer.start : "", length);
    vm->scratch_used = buffer.start;
    return string;
}

void buffer_trim(Vm *vm)
{
    if (vm->scratch_used == 0 && vm->scratch_capacity > KEPT_CAPACITY) {
        free(vm->scratch);
        vm->scratch = NULL;
        vm->scratch_capacity = 0;
    }
}
