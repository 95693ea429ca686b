/* The io library. */
#include "vm/lib/io_read.h"
#include "vm/lib/library.h"

#include <errno.h>

enum {
    LINES_FORMAT_LIMIT = 250
};

/* The upvalues of the iterator from `lines`. */
enum {
    LINES_FILE,
    LINES_CLOSES,
    LINES_FORMATS
};

/* Keys in the registry. */
static const char file_type[] = "FILE*";
typedef enum Role {
    ROLE_NONE,
    DEFAULT_INPUT,
    DEFAULT_OUTPUT
} Role;

static Value file_value(Userdata *file)
{
    return object_value(file, TAG_USERDATA);
}

static int close_file(Vm *vm, Userdata *file)
{
    return give_system_outcome(vm, fclose(file->stream) == 0, NULL);
}

static int close_process(Vm *vm, Userdata *file)
{
    return give_exit_status(vm, pclose(file->stream));
}

static int refuse_to_close(Vm *vm, Userdata *file)
{
    file->close = refuse_to_close;
    return give_two(vm, nil_value(), text_value(vm, "cannot close standard file"));
}

/* Starts out closed, so that running out of memory cannot leak a stream. Counting the stream's
 * buffer has forgotten files collected long before descriptors run out. */
static Userdata *new_file(Vm *vm)
{
    Userdata *file = heap_allocate(vm, sizeof(Userdata));
    *file = (Userdata){0};
    heap_count_allocation(&vm->heap, BUFSIZ);
    meta_set_table(vm, file_value(file), registry_table(vm, file_type));
    return file;
}

static int give_opened(Vm *vm, Userdata *file, int (*close)(Vm *, Userdata *), const char *path)
{
    if (!file->stream)
        return give_system_error(vm, path);
    file->close = close;
    return give(vm, file_value(file));
}

static Userdata *check_any_file(Vm *vm)
{
    if (argument(vm, 1).tag != TAG_USERDATA)
        argument_type_error(vm, 1, file_type);
    return argument(vm, 1).as.userdata;
}

static Userdata *check_open_file(Vm *vm)
{
    Userdata *file = check_any_file(vm);
    if (!file->close)
        error_blame_caller(vm, "attempt to use a closed file");
    return file;
}

static Userdata *default_file(Vm *vm, Role which)
{
    Userdata *file = table_get_item(vm->registry, which).as.userdata;
    if (!file->close)
        error_blame_caller(vm, "default %s file is closed",
                           which == DEFAULT_INPUT ? "input" : "output");
    return file;
}

static Userdata *open_or_fail(Vm *vm, const char *path, const char *mode)
{
    Userdata *file = new_file(vm);
    file->stream = fopen(path, mode);
    if (!file->stream)
        error_blame_caller(vm, "cannot open file '%s' (%s)", path, strerror(errno));
    file->close = close_file;
    return file;
}

static int io_open(Vm *vm)
{
    const char *path = check_string(vm, 1)->text;
    const char *mode = optional_text(vm, 2, "r");
    const char *rest = *mode && strchr("rwa", *mode) ? mode + 1 + (mode[1] == '+') : NULL;
    check_argument(vm, rest && !rest[strspn(rest, "b")], 2, "invalid mode");
    Userdata *file = new_file(vm);
    file->stream = fopen(path, mode);
    return give_opened(vm, file, close_file, path);
}

static int io_popen(Vm *vm)
{
    const char *command = check_string(vm, 1)->text;
    const char *mode = optional_text(vm, 2, "r");
    check_argument(vm, strcmp(mode, "r") == 0 || strcmp(mode, "w") == 0, 2, "invalid mode");
    Userdata *file = new_file(vm);
    fflush(NULL);
    file->stream = popen(command, mode);
    return give_opened(vm, file, close_process, command);
}

static int io_tmpfile(Vm *vm)
{
    Userdata *file = new_file(vm);
    file->stream = tmpfile();
    return give_opened(vm, file, close_file, NULL);
}

static int shut(Vm *vm, Userdata *file)
{
    int (*close)(Vm *, Userdata *) = file->close;
    file->close = NULL;
    return close(vm, file);
}

static int file_close(Vm *vm)
{
    return shut(vm, check_open_file(vm));
}

static int io_close(Vm *vm)
{
    if (argument_count(vm) == 0)
        push(vm, table_get_item(vm->registry, DEFAULT_OUTPUT));
    return file_close(vm);
}

static int file_release(Vm *vm)
{
    Userdata *file = check_any_file(vm);
    if (file->close)
        shut(vm, file);
    return 0;
}

static int file_tostring(Vm *vm)
{
    const Userdata *file = check_any_file(vm);
    return give(vm, file->close ? string_value(string_format(vm, "file (%p)", file->stream))
                                : text_value(vm, "file (closed)"));
}

static int io_type(Vm *vm)
{
    Value file = check_any(vm, 1);
    if (file.tag != TAG_USERDATA)
        return give(vm, nil_value());
    return give(vm, text_value(vm, file.as.userdata->close ? "file" : "closed file"));
}

static int choose_default(Vm *vm, Role which, const char *mode)
{
    Value choice = argument(vm, 1);
    if (is_string(choice) || is_number(choice))
        table_set_item(vm, vm->registry, which,
                       file_value(open_or_fail(vm, check_string(vm, 1)->text, mode)));
    else if (!is_nil(choice))
        table_set_item(vm, vm->registry, which, file_value(check_open_file(vm)));
    return give(vm, table_get_item(vm->registry, which));
}

static int io_input(Vm *vm)
{
    return choose_default(vm, DEFAULT_INPUT, "r");
}

static int io_output(Vm *vm)
{
    return choose_default(vm, DEFAULT_OUTPUT, "w");
}

static int io_read(Vm *vm)
{
    return io_read_formats(vm, default_file(vm, DEFAULT_INPUT)->stream, 1);
}

static int file_read(Vm *vm)
{
    return io_read_formats(vm, check_open_file(vm)->stream, 2);
}

static int next_lines(Vm *vm)
{
    const Builtin *iterator = frame_function(vm->base)->as.builtin;
    Userdata *file = iterator->upvalues[LINES_FILE].as.userdata;
    if (!file->close)
        error_blame_caller(vm, "file is already closed");
    keep_arguments(vm, 1);
    for (size_t i = LINES_FORMATS; i < iterator->upvalue_count; i++)
        push(vm, iterator->upvalues[i]);
    int count = io_read_formats(vm, file->stream, 2);
    if (!is_nil(vm->top[-count]))
        return count;
    if (count > 1)
        error_blame_caller(vm, "%s", vm->top[1 - count].as.string->text);
    if (is_truthy(iterator->upvalues[LINES_CLOSES]))
        shut(vm, file);
    return 0;
}

static int give_line_iterator(Vm *vm, Userdata *file, bool closes)
{
    int formats = argument_count(vm) ? argument_count(vm) - 1 : 0;
    check_argument(vm, formats <= LINES_FORMAT_LIMIT, LINES_FORMAT_LIMIT + 2, "too many arguments");
    Builtin *iterator = builtin_new(vm, next_lines, LINES_FORMATS + (size_t)formats);
    iterator->upvalues[LINES_FILE] = file_value(file);
    iterator->upvalues[LINES_CLOSES] = boolean_value(closes);
    for (int i = 0; i < formats; i++)
        iterator->upvalues[LINES_FORMATS + i] = argument(vm, i + 2);
    return give(vm, builtin_value(iterator));
}

static int file_lines(Vm *vm)
{
    return give_line_iterator(vm, check_open_file(vm), false);
}

static int io_lines(Vm *vm)
{
    if (is_nil(argument(vm, 1)))
        return give_line_iterator(vm, default_file(vm, DEFAULT_INPUT), false);
    Userdata *file = open_or_fail(vm, check_string(vm, 1)->text, "r");
    give_line_iterator(vm, file, true);
    push(vm, nil_value());
    return 2 + give_two(vm, nil_value(), file_value(file));
}

static bool write_argument(Vm *vm, FILE *stream, int number)
{
    char numeral[NUMBER_TEXT_SIZE];
    const String *string = is_number(argument(vm, number)) ? NULL : check_string(vm, number);
    size_t length = string ? string->length : number_format(numeral, argument(vm, number));
    return fwrite_unlocked(string ? string->text : numeral, 1, length, stream) == length;
}

static int write_arguments(Vm *vm, Userdata *file, int first)
{
    bool succeeded = true;
    for (int number = first; number <= argument_count(vm); number++)
        succeeded &= write_argument(vm, file->stream, number);
    return succeeded ? give(vm, file_value(file)) : give_system_error(vm, NULL);
}

static int io_write(Vm *vm)
{
    return write_arguments(vm, default_file(vm, DEFAULT_OUTPUT), 1);
}

static int file_write(Vm *vm)
{
    return write_arguments(vm, check_open_file(vm), 2);
}

static int io_flush(Vm *vm)
{
    return give_system_outcome(vm, fflush(default_file(vm, DEFAULT_OUTPUT)->stream) == 0, NULL);
}

static int file_flush(Vm *vm)
{
    return give_system_outcome(vm, fflush(check_open_file(vm)->stream) == 0, NULL);
}

static int file_seek(Vm *vm)
{
    static const char *const names[] = {"set", "cur", "end", NULL};
    static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};
    FILE *stream = check_open_file(vm)->stream;
    int origin = origins[check_option(vm, 2, "cur", names)];
    if (fseeko(stream, (off_t)optional_integer(vm, 3, 0), origin) != 0)
        return give_system_error(vm, NULL);
    return give(vm, integer_value(ftello(stream)));
}

static int file_setvbuf(Vm *vm)
{
    static const char *const names[] = {"no", "full", "line", NULL};
    static const int modes[] = {_IONBF, _IOFBF, _IOLBF};
    FILE *stream = check_open_file(vm)->stream;
    int mode = modes[check_option(vm, 2, NULL, names)];
    size_t size = (size_t)optional_integer(vm, 3, BUFSIZ);
    return give_system_outcome(vm, setvbuf(stream, NULL, mode, size) == 0, NULL);
}

static void add_standard_file(Vm *vm, Table *io, const char *name, FILE *stream, Role role)
{
    Userdata *file = new_file(vm);
    file->stream = stream;
    file->close = refuse_to_close;
    table_set_field(vm, io, name, file_value(file));
    if (role)
        table_set_item(vm, vm->registry, role, file_value(file));
}

void open_io(Vm *vm)
{
    static const LibraryEntry entries[] = {
        {"close", io_close},     {"flush", io_flush},   {"input", io_input}, {"lines", io_lines},
        {"open", io_open},       {"output", io_output}, {"popen", io_popen}, {"read", io_read},
        {"tmpfile", io_tmpfile}, {"type", io_type},     {"write", io_write}, {NULL, NULL}};
    static const LibraryEntry methods[] = {{"close", file_close}, {"flush", file_flush},
                                           {"lines", file_lines}, {"read", file_read},
                                           {"seek", file_seek},   {"setvbuf", file_setvbuf},
                                           {"write", file_write}, {NULL, NULL}};
    static const LibraryEntry metamethods[] = {{"__gc", file_release},
                                               {"__close", file_release},
                                               {"__tostring", file_tostring},
                                               {NULL, NULL}};
    Table *metatable = registry_table(vm, file_type);
    Table *index = table_new(vm, 0);
    library_fill(vm, index, file_type, methods);
    library_fill(vm, metatable, file_type, metamethods);
    table_set_field(vm, metatable, "__index", table_value(index));
    table_set_field(vm, metatable, "__name", text_value(vm, file_type));
    Table *io = library_add(vm, "io", entries);
    add_standard_file(vm, io, "stdin", stdin, DEFAULT_INPUT);
    add_standard_file(vm, io, "stdout", stdout, DEFAULT_OUTPUT);
    add_standard_file(vm, io, "stderr", stderr, ROLE_NONE);
}
