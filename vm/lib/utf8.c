/* The utf8 library. */
#include "vm/lib/library.h"

enum {
    UNICODE_LIMIT = 0x10ffff,
    FIRST_SURROGATE = 0xd800,
    LAST_SURROGATE = 0xdfff
};

static const char invalid_code[] = "invalid UTF-8 code";

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Returns the length of the sequence at `text`, or 0 if it is invalid. */
static size_t decode(const char *text, bool is_lax, uint32_t *code)
{
    unsigned char first = (unsigned char)text[0];
    *code = first;
    if (first < 0x80)
        return 1;
    if (is_continuation(text[0]) || first >= 0xfe)
        return 0;
    size_t length = (size_t)__builtin_clz(~((unsigned)first << 24));
    *code = first & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(text[i]))
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool is_overlong = *code < (length == 2 ? 0x80 : UINT32_C(1) << (5 * length - 4));
    bool is_unicode = *code <= UNICODE_LIMIT && (*code < FIRST_SURROGATE || *code > LAST_SURROGATE);
    return !is_overlong && (is_lax || is_unicode) ? length : 0;
}

static int64_t position_argument(Vm *vm, int number, int64_t fallback, int64_t length)
{
    int64_t position = optional_integer(vm, number, fallback);
    return position >= 0 ? position : position < -length ? 0 : length + position + 1;
}

static int utf8_char(Vm *vm)
{
    Buffer buffer = buffer_begin(vm);
    for (int i = 1; i <= argument_count(vm); i++) {
        int64_t code = check_integer(vm, i);
        check_argument(vm, code >= 0 && code <= INT32_MAX, i, "value out of range");
        buffer_commit(buffer, utf8_encode(buffer_reserve(buffer, UTF8_SIZE), (uint32_t)code));
    }
    return give_buffer(buffer);
}

static int utf8_len(Vm *vm)
{
    const String *string = check_string(vm, 1);
    int64_t length = string->length;
    int64_t position = position_argument(vm, 2, 1, length);
    int64_t last = position_argument(vm, 3, -1, length);
    check_argument(vm, position >= 1 && position <= length + 1, 2,
                   "initial position out of bounds");
    check_argument(vm, last <= length, 3, "final position out of bounds");
    bool is_lax = is_truthy(argument(vm, 4));
    int64_t count = 0;
    for (uint32_t code; position <= last; count++) {
        size_t size = decode(&string->text[position - 1], is_lax, &code);
        if (!size)
            return give_two(vm, nil_value(), integer_value(position));
        position += (int64_t)size;
    }
    return give(vm, integer_value(count));
}

static int utf8_codepoint(Vm *vm)
{
    const String *string = check_string(vm, 1);
    int64_t position = position_argument(vm, 2, 1, string->length);
    int64_t last = position_argument(vm, 3, position, string->length);
    check_argument(vm, position >= 1, 2, "out of bounds");
    check_argument(vm, last <= string->length, 3, "out of bounds");
    bool is_lax = is_truthy(argument(vm, 4));
    int count = 0;
    for (uint32_t code; position <= last; count++) {
        size_t size = decode(&string->text[position - 1], is_lax, &code);
        if (!size)
            error_blame_caller(vm, invalid_code);
        push(vm, integer_value(code));
        position += (int64_t)size;
    }
    return count;
}

static int utf8_offset(Vm *vm)
{
    const String *string = check_string(vm, 1);
    int64_t length = string->length;
    int64_t steps = check_integer(vm, 2);
    int64_t index = position_argument(vm, 3, steps >= 0 ? 1 : length + 1, length) - 1;
    check_argument(vm, index >= 0 && index <= length, 3, "position out of bounds");
    if (steps != 0 && is_continuation(string->text[index]))
        error_blame_caller(vm, "initial position is a continuation byte");
    while (index > 0 && is_continuation(string->text[index]))
        index--;
    for (; steps < 0 && index > 0; steps++)
        for (index--; index > 0 && is_continuation(string->text[index]);)
            index--;
    for (; steps > 1 && index < length; steps--)
        for (index++; is_continuation(string->text[index]);)
            index++;
    return give(vm, steps == 0 || steps == 1 ? integer_value(index + 1) : nil_value());
}

static int next_code(Vm *vm)
{
    const String *string = check_string(vm, 1);
    uint64_t index = (uint64_t)check_integer(vm, 2);
    while (index > 0 && index < string->length && is_continuation(string->text[index]))
        index++;
    if (index >= string->length)
        return 0;
    uint32_t code;
    size_t size = decode(&string->text[index], is_truthy(*builtin_upvalues(vm)), &code);
    if (!size || is_continuation(string->text[index + size]))
        error_blame_caller(vm, invalid_code);
    return give_two(vm, integer_value((int64_t)index + 1), integer_value(code));
}

static int utf8_codes(Vm *vm)
{
    String *string = check_string(vm, 1);
    Builtin *iterator = builtin_new(vm, next_code, 1);
    iterator->upvalues[0] = argument(vm, 2);
    push(vm, builtin_value(iterator));
    return 1 + give_two(vm, string_value(string), integer_value(0));
}

void open_utf8(Vm *vm)
{
    static const char pattern[] = "[\0-\x7f\xc2-\xfd][\x80-\xbf]*";
    static const LibraryEntry entries[] = {{"char", utf8_char},     {"codepoint", utf8_codepoint},
                                           {"codes", utf8_codes},   {"len", utf8_len},
                                           {"offset", utf8_offset}, {NULL, NULL}};
    table_set_field(vm, library_add(vm, "utf8", entries), "charpattern",
                    string_value(string_new(vm, pattern, sizeof pattern - 1)));
}
