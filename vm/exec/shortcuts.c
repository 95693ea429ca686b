/* The common cases of hot builtins. */
#include "vm/exec/shortcuts.h"

#include "vm/exec/dispatch.h"
#include "vm/exec/handlers.h"
#include "vm/runtime/number.h"
#include "vm/runtime/table.h"

#include <string.h>

/* Defines a handler from a function that returns whether it has stored the result. */
#define SHORTCUT(name)                                                                             \
    ALWAYS_INLINE bool try_##name(Vm *vm, const Instruction *pc, Value *result, Value *arguments); \
    HANDLER(shortcut_##name)                                                                       \
    {                                                                                              \
        if (UNLIKELY(!try_##name(vm, pc, RA, RA + FRAME_HEADER)))                                  \
            DELEGATE(handle_builtin_call);                                                         \
        NEXT();                                                                                    \
    }                                                                                              \
    ALWAYS_INLINE bool try_##name(__attribute__((unused)) Vm *vm, const Instruction *pc,           \
                                  Value *result, Value *arguments)

ALWAYS_INLINE bool give(Value *result, Value value)
{
    value_store(result, value);
    return true;
}

SHORTCUT(type)
{
    return pc->b == 1 && give(result, object_value(vm->type_names[arguments->tag], TAG_STRING));
}

SHORTCUT(assert)
{
    return pc->b >= 1 && (pc->b == 1 || pc->c <= 1) && arguments->tag > TAG_FALSE &&
           give(result, value_load(arguments));
}

SHORTCUT(setmetatable)
{
    if (pc->b != 2 || arguments[0].tag != TAG_TABLE || arguments[1].tag != TAG_TABLE ||
        arguments[0].as.table->metatable || shape_may_have(arguments[1].as.table->shape, EVENT_GC))
        return false;
    arguments[0].as.table->metatable = arguments[1].as.table;
    return give(result, table_value(arguments[0].as.table));
}

SHORTCUT(getmetatable)
{
    return pc->b == 1 && arguments->tag == TAG_TABLE && arguments->as.table->metatable &&
           !table_may_have(arguments->as.table, EVENT_METATABLE) &&
           give(result, table_value(arguments->as.table->metatable));
}

SHORTCUT(floor)
{
    Value x = value_load(arguments);
    if (pc->b != 1 || x.tag != TAG_FLOAT || !float_fits_integer(x.as.number))
        return pc->b == 1 && x.tag == TAG_INTEGER && give(result, x);
    int64_t whole = (int64_t)x.as.number;
    return give(result, integer_value(whole - ((double)whole > x.as.number)));
}

SHORTCUT(sqrt)
{
    return pc->b == 1 && is_number(value_load(arguments)) &&
           give(result, float_value(sqrt(as_float(value_load(arguments)))));
}

SHORTCUT(abs)
{
    Value x = value_load(arguments);
    if (pc->b == 1 && x.tag == TAG_FLOAT)
        return give(result, float_value(fabs(x.as.number)));
    uint64_t bits = (uint64_t)x.as.integer;
    return pc->b == 1 && x.tag == TAG_INTEGER &&
           give(result, integer_value((int64_t)(x.as.integer < 0 ? -bits : bits)));
}

/* Gives the second of two numbers of one kind if `operation` puts it before the first. */
ALWAYS_INLINE bool choose(Value *result, const Value *arguments, Operator operation)
{
    Value x = value_load(&arguments[0]);
    Value y = value_load(&arguments[1]);
    if (x.tag != y.tag || !is_number(x))
        return false;
    bool second_wins = x.tag == TAG_INTEGER ? IS_ORDERED(operation, y.as.integer, x.as.integer)
                                            : IS_ORDERED(operation, y.as.number, x.as.number);
    return give(result, (Value){second_wins ? y.as : x.as, x.tag});
}

SHORTCUT(min)
{
    return pc->b == 2 && choose(result, arguments, OPERATOR_LT);
}

SHORTCUT(max)
{
    return pc->b == 2 && choose(result, arguments, OPERATOR_GT);
}

/* The character of a string that the next one or two arguments select, or NULL. */
ALWAYS_INLINE const unsigned char *selected_character(const Value *arguments, unsigned count)
{
    if (count < 2 || count > 3 || !is_string(value_load(arguments)) ||
        arguments[1].tag != TAG_INTEGER || arguments[count - 1].tag != TAG_INTEGER ||
        arguments[1].as.integer != arguments[count - 1].as.integer)
        return NULL;
    uint64_t offset = (uint64_t)arguments[1].as.integer - 1;
    const String *string = arguments->as.string;
    return offset < string->length ? (const unsigned char *)&string->text[offset] : NULL;
}

SHORTCUT(byte)
{
    const unsigned char *character = selected_character(arguments, pc->b);
    return character && give(result, integer_value(*character));
}

SHORTCUT(sub)
{
    const unsigned char *character = pc->b == 3 ? selected_character(arguments, 3) : NULL;
    return character && give(result, object_value(vm->characters[*character], TAG_STRING));
}

SHORTCUT(char)
{
    return pc->b == 1 && arguments->tag == TAG_INTEGER &&
           (uint64_t)arguments->as.integer <= UINT8_MAX &&
           give(result, object_value(vm->characters[arguments->as.integer], TAG_STRING));
}

/* The length of a table that has no metatable, if that is quickly known. Else -1. */
ALWAYS_INLINE int64_t plain_length(const Value *list)
{
    return list->tag == TAG_TABLE && !list->as.table->metatable ? table_quick_length(list->as.table)
                                                                : -1;
}

SHORTCUT(insert)
{
    int64_t length = pc->b == 2 && pc->c == 0 ? plain_length(arguments) : -1;
    (void)result;
    return length >= 0 && table_array_has(arguments->as.table, length + 1) &&
           give(&arguments->as.table->array[length + 1], value_load(&arguments[1]));
}

SHORTCUT(remove)
{
    int64_t length = pc->b == 1 ? plain_length(arguments) : -1;
    if (length <= 0)
        return false;
    Value *last = &arguments->as.table->array[length];
    value_copy(result, last);
    last->tag = TAG_NIL;
    return true;
}

void shortcut_attach(Builtin *builtin, const char *library, const char *name)
{
    static const struct {
        const char *library, *name;
        Handler handler;
    } shortcuts[] = {
        {"_G", "type", shortcut_type},
        {"_G", "assert", shortcut_assert},
        {"_G", "setmetatable", shortcut_setmetatable},
        {"_G", "getmetatable", shortcut_getmetatable},
        {"math", "floor", shortcut_floor},
        {"math", "sqrt", shortcut_sqrt},
        {"math", "abs", shortcut_abs},
        {"math", "min", shortcut_min},
        {"math", "max", shortcut_max},
        {"string", "byte", shortcut_byte},
        {"string", "sub", shortcut_sub},
        {"string", "char", shortcut_char},
        {"table", "insert", shortcut_insert},
        {"table", "remove", shortcut_remove},
    };
    for (size_t i = 0; i < COUNT_OF(shortcuts); i++)
        if (strcmp(shortcuts[i].name, name) == 0 && strcmp(shortcuts[i].library, library) == 0)
            builtin->shortcut = shortcuts[i].handler;
}
