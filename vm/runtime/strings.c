/* Creating, interning, joining and comparing strings. */
#include "vm/runtime/strings.h"

#include "vm/runtime/buffer.h"
#include "vm/runtime/error.h"
#include "vm/runtime/number.h"

#include <stdio.h>
#include <string.h>

static uint64_t mix(uint64_t state, uint64_t word)
{
    /* An odd constant with well-spread bits: 2^64 over the golden ratio. */
    __uint128_t product = (__uint128_t)(state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint32_t hash_text(const char *text, size_t length)
{
    uint64_t state = (uint64_t)length << 56;
    uint64_t word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)text[i];
    } else {
        for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
            memcpy(&word, text + i, sizeof word);
            state = mix(state, word);
        }
        memcpy(&word, text + length - sizeof word, sizeof word);
    }
    state = mix(state, word);
    return (uint32_t)(state ^ state >> 32);
}

static String *allocate(Vm *vm, size_t length, uint32_t hash)
{
    String *string = heap_allocate(vm, string_size(length));
    string->length = (uint32_t)length;
    string->hash = hash;
    string->is_field_name = false;
    string->keyword = 0;
    string->text[length] = '\0';
    return string;
}

static String *intern(Vm *vm, const char *text, size_t length)
{
    uint32_t hash = hash_text(text, length);
    WeakSet *set = &vm->strings;
    for (WeakEntry *e = weak_set_first(set, hash); e->member; e = weak_set_next(set, e)) {
        String *known = e->member;
        if (e->hash == hash && known->length == length && memcmp(known->text, text, length) == 0)
            return known;
    }
    String *string = allocate(vm, length, hash);
    memcpy(string->text, text, length);
    weak_set_add(vm, set, string, hash);
    return string;
}

void strings_init(Vm *vm)
{
    for (size_t i = 0; i < COUNT_OF(vm->characters); i++) {
        char character = (char)i;
        vm->characters[i] = intern(vm, &character, 1);
    }
}

String *string_new_long(Vm *vm, size_t length)
{
    if (length > STRING_LIMIT)
        error_raise(vm, "resulting string too large");
    return allocate(vm, length, 0);
}

String *string_new(Vm *vm, const char *text, size_t length)
{
    if (length == 1)
        return vm->characters[(unsigned char)text[0]];
    if (length <= SHORT_STRING_LIMIT)
        return intern(vm, text, length);
    String *string = string_new_long(vm, length);
    memcpy(string->text, text, length);
    return string;
}

String *string_from(Vm *vm, const char *text)
{
    return string_new(vm, text, strlen(text));
}

String *string_field_name(Vm *vm, const char *text)
{
    String *name = string_from(vm, text);
    name->is_field_name = true;
    return name;
}

String *string_vformat(Vm *vm, const char *format, va_list arguments)
{
    Buffer buffer = buffer_begin(vm);
    buffer_vprintf(buffer, format, arguments);
    return buffer_finish(buffer);
}

String *string_format(Vm *vm, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    String *string = string_vformat(vm, format, arguments);
    va_end(arguments);
    return string;
}

String *string_join(Vm *vm, const Value *parts, size_t count)
{
    /* Long results are written in place. Any with numbers in them go through a buffer. */
    size_t length = 0;
    bool has_numbers = false;
    for (size_t i = 0; i < count; i++) {
        if (is_string(parts[i]))
            length += parts[i].as.string->length;
        else
            has_numbers = true;
    }
    if (has_numbers || length <= SHORT_STRING_LIMIT) {
        Buffer buffer = buffer_begin(vm);
        for (size_t i = 0; i < count; i++)
            buffer_add_value(buffer, value_load(&parts[i]));
        return buffer_finish(buffer);
    }
    String *joined = string_new_long(vm, length);
    char *end = joined->text;
    for (size_t i = 0; i < count; i++) {
        memcpy(end, parts[i].as.string->text, parts[i].as.string->length);
        end += parts[i].as.string->length;
    }
    return joined;
}

uint32_t string_hash(String *string)
{
    if (!string->hash)
        string->hash = hash_text(string->text, string->length);
    return string->hash;
}

bool string_equals(const String *left, const String *right)
{
    return left == right ||
           (left->length == right->length && memcmp(left->text, right->text, left->length) == 0);
}

int string_compare(const String *left, const String *right)
{
    uint32_t shorter = left->length < right->length ? left->length : right->length;
    int order = memcmp(left->text, right->text, shorter);
    return order ? order : (left->length > shorter) - (right->length > shorter);
}

size_t utf8_encode(char bytes[UTF8_SIZE], uint32_t code)
{
    if (code < 0x80) {
        bytes[0] = (char)code;
        return 1;
    }
    /* A sequence of n bytes holds 5n + 1 bits. */
    size_t length = 2;
    while (code >> (5 * length + 1))
        length++;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(0xff00 >> length | code);
    return length;
}
