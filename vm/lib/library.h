/* The standard library, and what its builtins share: arguments, results and registration.
 * Arguments are numbered from 1, as in messages. */
#ifndef VM_LIB_LIBRARY_H
#define VM_LIB_LIBRARY_H

#include "vm/exec/access.h"
#include "vm/exec/call.h"
#include "vm/runtime/buffer.h"
#include "vm/runtime/meta.h"
#include "vm/runtime/number.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/table.h"

/* Opens every library. */
void library_open_all(Vm *vm);

void open_base(Vm *vm);
void open_load(Vm *vm);
void open_coroutine(Vm *vm);
void open_debug(Vm *vm);
void open_io(Vm *vm);
void open_math(Vm *vm);
void open_os(Vm *vm);
void open_package(Vm *vm);
void open_string(Vm *vm);
void open_string_format(Vm *vm);
void open_string_pack(Vm *vm);
void open_string_search(Vm *vm);
void open_table(Vm *vm);
void open_utf8(Vm *vm);

/* Lists of these end with a NULL name. */
typedef struct LibraryEntry {
    const char *name;
    BuiltinFunction function;
} LibraryEntry;

/* Adds functions to the global table `name`, which it creates if need be, and returns. */
Table *library_add(Vm *vm, const char *name, const LibraryEntry *entries);
void library_fill(Vm *vm, Table *table, const char *name, const LibraryEntry *entries);

/* The table in the registry under `name`, created if need be. */
Table *registry_table(Vm *vm, const char *name);

/* Compiles a file, or standard input for NULL. Returns NULL, with the message in vm->error. */
Closure *load_file(Vm *vm, const char *path, const char *mode, Value environment);

/* What `tostring` gives. It may call Lua. */
String *value_to_string(Vm *vm, Value value);

/* Results for a failed system call: nil, a message from errno, and errno. `path` may be NULL. */
int give_system_error(Vm *vm, const char *path);

/* True if `succeeded`, else give_system_error(). */
int give_system_outcome(Vm *vm, bool succeeded, const char *path);

/* Results for the status from system() or pclose(). */
int give_exit_status(Vm *vm, int status);

_Noreturn void argument_error(Vm *vm, int number, const char *message);
_Noreturn void argument_type_error(Vm *vm, int number, const char *expected);

Value check_any(Vm *vm, int number);
Value check_function(Vm *vm, int number);
Table *check_table(Vm *vm, int number);

/* These convert between strings and numbers. A converted string replaces its argument. */
Value check_number(Vm *vm, int number);
int64_t convert_to_integer(Vm *vm, int number);
String *convert_to_string(Vm *vm, int number);
const char *optional_text(Vm *vm, int number, const char *fallback);

/* The index of the argument in `options`, a list that ends with NULL. */
int check_option(Vm *vm, int number, const char *fallback, const char *const *options);

static inline int argument_count(const Vm *vm)
{
    return (int)(vm->top - vm->base);
}

/* Nil if it is missing. */
static inline Value argument(const Vm *vm, int number)
{
    return number <= argument_count(vm) ? value_load(&vm->base[number - 1]) : nil_value();
}

/* Drops arguments, or adds nils, until there are `count`. */
static inline void keep_arguments(Vm *vm, int count)
{
    while (argument_count(vm) < count)
        push(vm, nil_value());
    vm->top = vm->base + count;
}

static inline void check_argument(Vm *vm, bool is_good, int number, const char *message)
{
    if (UNLIKELY(!is_good))
        argument_error(vm, number, message);
}

static inline int64_t check_integer(Vm *vm, int number)
{
    Value value = argument(vm, number);
    return LIKELY(value.tag == TAG_INTEGER) ? value.as.integer : convert_to_integer(vm, number);
}

static inline int64_t optional_integer(Vm *vm, int number, int64_t fallback)
{
    return is_nil(argument(vm, number)) ? fallback : check_integer(vm, number);
}

static inline double check_float(Vm *vm, int number)
{
    Value value = argument(vm, number);
    return as_float(LIKELY(is_number(value)) ? value : check_number(vm, number));
}

static inline String *check_string(Vm *vm, int number)
{
    Value value = argument(vm, number);
    return LIKELY(is_string(value)) ? value.as.string : convert_to_string(vm, number);
}

/* The upvalues of the running builtin. */
static inline Value *builtin_upvalues(const Vm *vm)
{
    return frame_function(vm->base)->as.builtin->upvalues;
}

static inline Value builtin_value(Builtin *builtin)
{
    return object_value(builtin, TAG_BUILTIN);
}

static inline Value text_value(Vm *vm, const char *text)
{
    return string_value(string_from(vm, text));
}

/* `return give(vm, x)` ends a builtin with one result. */
static inline int give(Vm *vm, Value result)
{
    push(vm, result);
    return 1;
}

static inline int give_two(Vm *vm, Value first, Value second)
{
    push(vm, first);
    push(vm, second);
    return 2;
}

static inline int give_buffer(Buffer buffer)
{
    return give(buffer.vm, string_value(buffer_finish(buffer)));
}

/* A position in a string as a count from its start, for the start of a range: at least 1. */
static inline size_t range_start(int64_t position, size_t length)
{
    if (position > 0)
        return (size_t)position;
    return position == 0 || position < -(int64_t)length ? 1 : length + (size_t)position + 1;
}

/* The same for the end of a range: at most `length`. */
static inline size_t range_end(int64_t position, size_t length)
{
    if (position >= 0)
        return (size_t)position > length ? length : (size_t)position;
    return position < -(int64_t)length ? 0 : length + (size_t)position + 1;
}

#endif
