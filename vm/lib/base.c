/* The basic functions, except those that load code. */
#include "vm/exec/frames.h"
#include "vm/exec/safe_point.h"
#include "vm/lib/library.h"
#include "vm/runtime/debug_info.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

static int base_print(Vm *vm)
{
    for (int i = 1; i <= argument_count(vm); i++) {
        const String *text = value_to_string(vm, argument(vm, i));
        if (i > 1)
            putchar('\t');
        fwrite(text->text, 1, text->length, stdout);
    }
    putchar('\n');
    /* Whoever reads a pipe may be waiting for this line. */
    if (fflush(stdout) != 0)
        error_blame_caller(vm, "cannot write the output: %s", strerror(errno));
    return 0;
}

static int base_warn(Vm *vm)
{
    const char *first = check_string(vm, 1)->text;
    for (int i = 2; i <= argument_count(vm); i++)
        check_string(vm, i);
    if (argument_count(vm) == 1 && first[0] == '@') {
        if (strcmp(first, "@on") == 0 || strcmp(first, "@off") == 0)
            vm->warnings_are_on = strcmp(first, "@on") == 0;
    } else if (vm->warnings_are_on) {
        fprintf(stderr, "Lua warning: %s\n",
                string_join(vm, vm->base, (size_t)argument_count(vm))->text);
    }
    return 0;
}

static Value parse_in_base(const String *string, int base)
{
    static const char spaces[] = " \f\n\r\t\v";
    const char *text = string->text + strspn(string->text, spaces);
    bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    const char *first = text;
    uint64_t value = 0;
    for (; isalnum((unsigned char)*text); text++) {
        int digit = isdigit((unsigned char)*text) ? *text - '0' : toupper(*text) - 'A' + 10;
        if (digit >= base)
            return nil_value();
        value = value * (uint64_t)base + (uint64_t)digit;
    }
    if (text == first || text + strspn(text, spaces) != string->text + string->length)
        return nil_value();
    return integer_value((int64_t)(is_negative ? -value : value));
}

static int base_tonumber(Vm *vm)
{
    if (is_nil(argument(vm, 2)))
        return give(vm, number_coerce(check_any(vm, 1)));
    int64_t base = check_integer(vm, 2);
    if (!is_string(argument(vm, 1)))
        argument_type_error(vm, 1, "string");
    check_argument(vm, base >= 2 && base <= 36, 2, "base out of range");
    return give(vm, parse_in_base(argument(vm, 1).as.string, (int)base));
}

static int base_tostring(Vm *vm)
{
    return give(vm, string_value(value_to_string(vm, check_any(vm, 1))));
}

static int base_type(Vm *vm)
{
    return give(vm, string_value(vm->type_names[check_any(vm, 1).tag]));
}

static _Noreturn void raise_at_level(Vm *vm, Value error, int64_t level)
{
    if (is_string(error) && level > 0)
        error = string_value(debug_add_position(vm, level, error.as.string));
    error_throw(vm, error);
}

static int base_error(Vm *vm)
{
    raise_at_level(vm, argument(vm, 1), optional_integer(vm, 2, 1));
}

static int base_assert(Vm *vm)
{
    if (is_truthy(check_any(vm, 1)))
        return argument_count(vm);
    raise_at_level(
        vm, argument_count(vm) > 1 ? argument(vm, 2) : text_value(vm, "assertion failed!"), 1);
}

static int base_pcall(Vm *vm)
{
    check_any(vm, 1);
    push(vm, nil_value());
    for (Value *slot = vm->top - 1; slot > vm->base + 1; slot--)
        value_copy(slot, slot - 1);
    vm->base[1].tag = TAG_NIL;
    return call_protected(vm);
}

static int base_xpcall(Vm *vm)
{
    check_function(vm, 2);
    return call_protected(vm);
}

static int base_getmetatable(Vm *vm)
{
    Table *metatable = meta_table_of(vm, check_any(vm, 1));
    Value disguise = meta_field(vm, metatable, EVENT_METATABLE);
    return give(vm, metatable && is_nil(disguise) ? table_value(metatable) : disguise);
}

static int base_setmetatable(Vm *vm)
{
    Table *table = check_table(vm, 1);
    Value metatable = argument(vm, 2);
    if (argument_count(vm) < 2 || (!is_nil(metatable) && metatable.tag != TAG_TABLE))
        argument_type_error(vm, 2, "nil or table");
    if (!is_nil(meta_field(vm, table->metatable, EVENT_METATABLE)))
        error_blame_caller(vm, "cannot change a protected metatable");
    meta_set_table(vm, table_value(table), is_nil(metatable) ? NULL : metatable.as.table);
    return give(vm, table_value(table));
}

static int base_rawequal(Vm *vm)
{
    Value left = check_any(vm, 1);
    return give(vm, boolean_value(values_are_equal(left, check_any(vm, 2))));
}

static int base_rawlen(Vm *vm)
{
    Value object = argument(vm, 1);
    if (is_string(object))
        return give(vm, integer_value(object.as.string->length));
    if (object.tag != TAG_TABLE)
        argument_type_error(vm, 1, "table or string");
    return give(vm, integer_value(table_length(object.as.table)));
}

static int base_rawget(Vm *vm)
{
    const Table *table = check_table(vm, 1);
    return give(vm, table_get(vm, table, check_any(vm, 2)));
}

static int base_rawset(Vm *vm)
{
    Table *table = check_table(vm, 1);
    Value key = check_any(vm, 2);
    table_set(vm, table, key, check_any(vm, 3));
    return give(vm, table_value(table));
}

static int base_next(Vm *vm)
{
    Table *table = check_table(vm, 1);
    Value pair[2];
    if (!table_next(table, table_cursor_after(vm, table, argument(vm, 2)), pair))
        return give(vm, nil_value());
    return give_two(vm, value_load(&pair[0]), value_load(&pair[1]));
}

static int base_pairs(Vm *vm)
{
    Value object = check_any(vm, 1);
    Value metamethod = meta_method(vm, object, EVENT_PAIRS);
    if (!is_nil(metamethod)) {
        frame_call_then(vm, THEN_RETURN_THREE, metamethod, 1, &object);
        return BUILTIN_TRANSFERRED;
    }
    push(vm, builtin_value(vm->next));
    return 1 + give_two(vm, object, nil_value());
}

static int ipairs_step(Vm *vm)
{
    Value index = integer_value((int64_t)((uint64_t)check_integer(vm, 2) + 1));
    Value item = access_get(vm, argument(vm, 1), index);
    return is_nil(item) ? give(vm, item) : give_two(vm, index, item);
}

static int base_ipairs(Vm *vm)
{
    Value object = check_any(vm, 1);
    push(vm, builtin_value(vm->ipairs_step));
    return 1 + give_two(vm, object, integer_value(0));
}

static int base_select(Vm *vm)
{
    int count = argument_count(vm) - 1;
    Value selector = argument(vm, 1);
    if (is_string(selector) && selector.as.string->text[0] == '#')
        return give(vm, integer_value(count));
    int64_t index = check_integer(vm, 1);
    check_argument(vm, index != 0 && index >= -count, 1, "index out of range");
    return index < 0 ? (int)-index : index > count ? 0 : count - (int)index + 1;
}

static int swap_setting(Vm *vm, int *setting)
{
    int previous = *setting;
    *setting = (int)optional_integer(vm, 2, 0);
    return give(vm, integer_value(previous));
}

/* The collector always runs whole cycles. A step of n kilobytes counts as that much allocation,
 * and the modes are only remembered. */
static int base_collectgarbage(Vm *vm)
{
    enum {
        COLLECT,
        STEP,
        COUNT,
        STOP,
        RESTART,
        IS_RUNNING,
        PAUSE,
        STEP_MUL,
        INCREMENTAL
    };
    static const char *const options[] = {"collect",     "step",         "count",    "stop",
                                          "restart",     "isrunning",    "setpause", "setstepmul",
                                          "incremental", "generational", NULL};
    Heap *heap = &vm->heap;
    int option = check_option(vm, 1, "collect", options);
    if (vm->is_finalizing)
        return give(vm, nil_value());
    switch (option) {
    case COLLECT:
        safe_point_collect(vm);
        return give(vm, integer_value(0));
    case STEP: {
        bool completes = heap_take_step(heap, optional_integer(vm, 2, 0));
        if (completes)
            safe_point_collect(vm);
        return give(vm, boolean_value(completes));
    }
    case COUNT:
        return give(vm, float_value((double)heap_bytes_in_use(heap) / 1024));
    case STOP:
    case RESTART:
        heap->is_stopped = option == STOP;
        heap->collection_due = false;
        return give(vm, integer_value(0));
    case IS_RUNNING:
        return give(vm, boolean_value(!heap->is_stopped));
    case PAUSE:
    case STEP_MUL:
        return swap_setting(vm, option == PAUSE ? &heap->pause : &vm->step_multiplier);
    default:
        if (option == INCREMENTAL && optional_integer(vm, 2, 0))
            heap->pause = (int)check_integer(vm, 2);
        push(vm, text_value(vm, options[INCREMENTAL + vm->is_generational]));
        vm->is_generational = option != INCREMENTAL;
        return 1;
    }
}

void open_base(Vm *vm)
{
    static const LibraryEntry entries[] = {{"assert", base_assert},
                                           {"collectgarbage", base_collectgarbage},
                                           {"error", base_error},
                                           {"getmetatable", base_getmetatable},
                                           {"ipairs", base_ipairs},
                                           {"next", base_next},
                                           {"pairs", base_pairs},
                                           {"pcall", base_pcall},
                                           {"print", base_print},
                                           {"rawequal", base_rawequal},
                                           {"rawget", base_rawget},
                                           {"rawlen", base_rawlen},
                                           {"rawset", base_rawset},
                                           {"select", base_select},
                                           {"setmetatable", base_setmetatable},
                                           {"tonumber", base_tonumber},
                                           {"tostring", base_tostring},
                                           {"type", base_type},
                                           {"warn", base_warn},
                                           {"xpcall", base_xpcall},
                                           {NULL, NULL}};
    library_add(vm, "_G", entries);
    table_set_field(vm, vm->globals, "_VERSION", text_value(vm, "Lua 5.4"));
    vm->next = table_get_field(vm, vm->globals, "next").as.builtin;
    vm->ipairs_step = builtin_new(vm, ipairs_step, 0);
    vm->step_multiplier = 100;
}
