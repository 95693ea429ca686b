/* Strings. Short ones are interned; long ones are hashed only if they become table keys. */
#ifndef VM_RUNTIME_STRINGS_H
#define VM_RUNTIME_STRINGS_H

#include "vm/runtime/vm.h"

#include <stdarg.h>

void strings_init(Vm *vm);

String *string_new(Vm *vm, const char *text, size_t length);
String *string_from(Vm *vm, const char *text);
String *string_format(Vm *vm, const char *format, ...) PRINTF_LIKE(2, 3);
String *string_vformat(Vm *vm, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* A string longer than SHORT_STRING_LIMIT, whose text the caller fills in. */
String *string_new_long(Vm *vm, size_t length);

/* A short string that tables will keep in their shapes. */
String *string_field_name(Vm *vm, const char *text);

/* Joins strings and numbers. */
String *string_join(Vm *vm, const Value *parts, size_t count);

uint32_t string_hash(String *string);
bool string_equals(const String *left, const String *right);

/* Orders by bytes, as the C locale does. */
int string_compare(const String *left, const String *right);

enum {
    UTF8_SIZE = 6
};

/* Encodes a code point below 2^31, and returns the number of bytes. */
size_t utf8_encode(char bytes[UTF8_SIZE], uint32_t code);

ALWAYS_INLINE size_t string_size(size_t length)
{
    return offsetof(String, text) + length + 1;
}

#endif
