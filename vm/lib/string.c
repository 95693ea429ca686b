/* The string library's simple functions, and the metatable of strings. */
#include "vm/lib/library.h"

#include <ctype.h>

static int string_len(Vm *vm)
{
    return give(vm, integer_value(check_string(vm, 1)->length));
}

static int string_sub(Vm *vm)
{
    const String *string = check_string(vm, 1);
    size_t first = range_start(check_integer(vm, 2), string->length);
    size_t last = range_end(optional_integer(vm, 3, -1), string->length);
    if (first > last)
        return give(vm, text_value(vm, ""));
    return give(vm, string_value(string_new(vm, string->text + first - 1, last - first + 1)));
}

static int string_byte(Vm *vm)
{
    const String *string = check_string(vm, 1);
    int64_t position = optional_integer(vm, 2, 1);
    size_t first = range_start(position, string->length);
    size_t last = range_end(optional_integer(vm, 3, position), string->length);
    if (first > last)
        return 0;
    if (!stack_try_reserve(vm, vm->running, last - first + 1))
        error_blame_caller(vm, "stack overflow (string slice too long)");
    for (size_t i = first; i <= last; i++)
        push(vm, integer_value((unsigned char)string->text[i - 1]));
    return (int)(last - first + 1);
}

static int string_char(Vm *vm)
{
    Buffer buffer = buffer_begin(vm);
    for (int i = 1; i <= argument_count(vm); i++) {
        int64_t code = check_integer(vm, i);
        check_argument(vm, (uint64_t)code <= UINT8_MAX, i, "value out of range");
        buffer_add_char(buffer, (int)code);
    }
    return give_buffer(buffer);
}

ALWAYS_INLINE int give_mapped(Vm *vm, int (*map)(int), bool reverses)
{
    const String *string = check_string(vm, 1);
    size_t length = string->length;
    Buffer buffer = buffer_begin(vm);
    char *text = buffer_reserve(buffer, length);
    for (size_t i = 0; i < length; i++)
        text[reverses ? length - 1 - i : i] = (char)map((unsigned char)string->text[i]);
    buffer_commit(buffer, length);
    return give_buffer(buffer);
}

static int unchanged(int character)
{
    return character;
}

static int string_lower(Vm *vm)
{
    return give_mapped(vm, tolower, false);
}

static int string_upper(Vm *vm)
{
    return give_mapped(vm, toupper, false);
}

static int string_reverse(Vm *vm)
{
    return give_mapped(vm, unchanged, true);
}

static int string_rep(Vm *vm)
{
    const String *piece = check_string(vm, 1);
    int64_t count = check_integer(vm, 2);
    const String *separator = is_nil(argument(vm, 3)) ? string_from(vm, "") : check_string(vm, 3);
    size_t period = (size_t)piece->length + separator->length;
    if (count <= 0 || period == 0)
        return give(vm, text_value(vm, ""));
    if ((uint64_t)count > STRING_LIMIT / period)
        error_blame_caller(vm, "resulting string too large");
    size_t length = period * (size_t)count - separator->length;
    char short_text[SHORT_STRING_LIMIT];
    String *result = length > SHORT_STRING_LIMIT ? string_new_long(vm, length) : NULL;
    char *text = result ? result->text : short_text;
    memcpy(text, piece->text, piece->length);
    if (count > 1)
        memcpy(text + piece->length, separator->text, separator->length);
    for (size_t done = period; done < length; done *= 2)
        memcpy(text + done, text, done < length - done ? done : length - done);
    return give(vm, string_value(result ? result : string_new(vm, text, length)));
}

/* The arithmetic metamethods of strings convert them to numbers. The upvalue is the Operator. */
static int string_arithmetic(Vm *vm)
{
    Operator operation = (Operator)builtin_upvalues(vm)->as.integer;
    const Value operands[] = {argument(vm, 1), argument(vm, 2)};
    Value left = number_coerce(operands[0]);
    Value right = number_coerce(operands[1]);
    if (!is_nil(left) && !is_nil(right)) {
        Value result = number_apply(operation, left, right);
        if (is_nil(result))
            error_raise(vm, "%s", number_division_error(operation));
        return give(vm, result);
    }
    Value metamethod = meta_method(vm, operands[1], (Event)operation);
    if (is_string(operands[1]) || is_nil(metamethod))
        error_blame_caller(
            vm, "attempt to %s a '%s' with a '%s'", vm->event_names[operation]->text + strlen("__"),
            vm->type_names[operands[0].tag]->text, vm->type_names[operands[1].tag]->text);
    return give(vm, vm_call_for_value(vm, metamethod, 2, operands));
}

void open_string(Vm *vm)
{
    static const LibraryEntry entries[] = {
        {"byte", string_byte},   {"char", string_char},   {"len", string_len},
        {"lower", string_lower}, {"rep", string_rep},     {"reverse", string_reverse},
        {"sub", string_sub},     {"upper", string_upper}, {NULL, NULL}};
    Table *metatable = table_new(vm, 0);
    table_set_field(vm, metatable, "__index", table_value(library_add(vm, "string", entries)));
    for (int operation = OPERATOR_ADD; operation <= OPERATOR_NEGATE; operation++) {
        if (operator_is_bitwise((Operator)operation))
            continue;
        Builtin *metamethod = builtin_new(vm, string_arithmetic, 1);
        metamethod->upvalues[0] = integer_value(operation);
        table_set(vm, metatable, string_value(vm->event_names[operation]),
                  builtin_value(metamethod));
    }
    meta_set_table(vm, text_value(vm, ""), metatable);
}
