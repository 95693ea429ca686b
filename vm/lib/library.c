/* Registration, argument checks and shared results. */
#include "vm/lib/library.h"

#include "vm/exec/shortcuts.h"
#include "vm/front/lexer.h"
#include "vm/runtime/debug_info.h"

#include <errno.h>
#include <sys/wait.h>

void library_open_all(Vm *vm)
{
    static void (*const openers[])(Vm *) = {
        open_base,   open_load,          open_package,     open_coroutine,    open_debug,
        open_io,     open_math,          open_os,          open_table,        open_utf8,
        open_string, open_string_format, open_string_pack, open_string_search};
    lexer_reserve_words(vm);
    table_set_field(vm, registry_table(vm, "_LOADED"), "_G", table_value(vm->globals));
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        openers[i](vm);
}

static Table *subtable(Vm *vm, Table *parent, const char *name)
{
    Value table = table_get_field(vm, parent, name);
    if (table.tag != TAG_TABLE) {
        table = table_value(table_new(vm, 0));
        table_set_field(vm, parent, name, table);
    }
    return table.as.table;
}

Table *registry_table(Vm *vm, const char *name)
{
    return subtable(vm, vm->registry, name);
}

void library_fill(Vm *vm, Table *table, const char *name, const LibraryEntry *entries)
{
    for (; entries->name; entries++) {
        Builtin *builtin = builtin_new(vm, entries->function, 0);
        shortcut_attach(builtin, name, entries->name);
        table_set_field(vm, table, entries->name, builtin_value(builtin));
    }
}

Table *library_add(Vm *vm, const char *name, const LibraryEntry *entries)
{
    Table *library = subtable(vm, registry_table(vm, "_LOADED"), name);
    table_set_field(vm, vm->globals, name, table_value(library));
    library_fill(vm, library, name, entries);
    return library;
}

String *value_to_string(Vm *vm, Value value)
{
    Value metamethod = meta_method(vm, value, EVENT_TOSTRING);
    if (!is_nil(metamethod)) {
        value = vm_call_for_value(vm, metamethod, 1, &value);
        if (!is_string(value) && !is_number(value))
            error_blame_caller(vm, "'__tostring' must return a string");
    }
    if (is_string(value))
        return value.as.string;
    if (is_number(value))
        return string_join(vm, &value, 1);
    if (value.tag <= TAG_TRUE)
        return string_from(vm, tag_name(value.tag));
    return string_format(vm, "%s: %p",
                         value.tag == TAG_POINTER ? "userdata" : meta_type_name(vm, value),
                         value.as.object);
}

int give_system_error(Vm *vm, const char *path)
{
    int code = errno;
    push(vm, nil_value());
    push(vm, string_value(
                 string_format(vm, "%s%s%s", path ? path : "", path ? ": " : "", strerror(code))));
    push(vm, integer_value(code));
    return 3;
}

int give_system_outcome(Vm *vm, bool succeeded, const char *path)
{
    return succeeded ? give(vm, boolean_value(true)) : give_system_error(vm, path);
}

int give_exit_status(Vm *vm, int status)
{
    if (status == -1)
        return give_system_error(vm, NULL);
    push(vm, status == 0 ? boolean_value(true) : nil_value());
    push(vm, text_value(vm, WIFSIGNALED(status) ? "signal" : "exit"));
    push(vm, integer_value(WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status)));
    return 3;
}

_Noreturn void argument_error(Vm *vm, int number, const char *message)
{
    OperandName name = debug_function_name(vm, (Frame){vm->base, vm->pc});
    if (name.kind == NAME_METHOD && --number == 0)
        error_blame_caller(vm, "calling '%s' on bad self (%s)", name.name->text, message);
    if (name.kind == NAME_NONE)
        name.name = debug_library_name(vm, *frame_function(vm->base));
    error_blame_caller(vm, "bad argument #%d to '%s' (%s)", number,
                       name.name ? name.name->text : "?", message);
}

_Noreturn void argument_type_error(Vm *vm, int number, const char *expected)
{
    const char *got =
        number > argument_count(vm) ? "no value" : meta_type_name(vm, argument(vm, number));
    argument_error(vm, number, string_format(vm, "%s expected, got %s", expected, got)->text);
}

Value check_any(Vm *vm, int number)
{
    check_argument(vm, number <= argument_count(vm), number, "value expected");
    return argument(vm, number);
}

Value check_function(Vm *vm, int number)
{
    if (!is_function(argument(vm, number)))
        argument_type_error(vm, number, "function");
    return argument(vm, number);
}

Table *check_table(Vm *vm, int number)
{
    if (argument(vm, number).tag != TAG_TABLE)
        argument_type_error(vm, number, "table");
    return argument(vm, number).as.table;
}

Value check_number(Vm *vm, int number)
{
    Value value = number_coerce(argument(vm, number));
    if (is_nil(value))
        argument_type_error(vm, number, "number");
    return value;
}

int64_t convert_to_integer(Vm *vm, int number)
{
    int64_t integer;
    check_argument(vm, number_to_integer(check_number(vm, number), &integer), number,
                   "number has no integer representation");
    return integer;
}

String *convert_to_string(Vm *vm, int number)
{
    Value value = argument(vm, number);
    if (!is_number(value))
        argument_type_error(vm, number, "string");
    String *string = string_join(vm, &value, 1);
    vm->base[number - 1] = string_value(string);
    return string;
}

const char *optional_text(Vm *vm, int number, const char *fallback)
{
    return is_nil(argument(vm, number)) ? fallback : check_string(vm, number)->text;
}

int check_option(Vm *vm, int number, const char *fallback, const char *const *options)
{
    const char *name =
        fallback ? optional_text(vm, number, fallback) : check_string(vm, number)->text;
    for (int i = 0; options[i]; i++)
        if (strcmp(options[i], name) == 0)
            return i;
    argument_error(vm, number, string_format(vm, "invalid option '%s'", name)->text);
}
