/* Loading code: load, loadfile and dofile. */
#include "vm/exec/frames.h"
#include "vm/front/compile.h"
#include "vm/lib/io_read.h"
#include "vm/lib/library.h"

#include <errno.h>
#include <stdio.h>

static Closure *refuse(Vm *vm, String *message)
{
    vm->error = string_value(message);
    return NULL;
}

static Closure *load_text(Vm *vm, const char *text, size_t length, String *name, const char *mode,
                          Value environment)
{
    bool is_binary = text[0] == '\033';
    if (!strchr(mode, is_binary ? 'b' : 't'))
        return refuse(vm, string_format(vm, "attempt to load a %s chunk (mode is '%s')",
                                        is_binary ? "binary" : "text", mode));
    if (is_binary)
        return refuse(vm, string_from(vm, "binary chunks are not supported: load the source"));
    return compile(vm, text, length, name, environment);
}

typedef struct Reading {
    FILE *file;
    String *contents;
} Reading;

static void read_whole_file(Vm *vm, void *data)
{
    Reading *reading = data;
    reading->contents = io_read_bytes(vm, reading->file, SIZE_MAX);
}

Closure *load_file(Vm *vm, const char *path, const char *mode, Value environment)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    Reading reading = {.file = path ? fopen(path, "rb") : stdin};
    if (!reading.file)
        return refuse(vm, string_format(vm, "cannot open %s: %s", path, strerror(errno)));
    error_protect(vm, read_whole_file, &reading);
    int failure = ferror(reading.file) ? errno : 0;
    if (path)
        fclose(reading.file);
    if (failure)
        return refuse(
            vm, string_format(vm, "cannot read %s: %s", path ? path : "stdin", strerror(failure)));
    if (!reading.contents)
        return NULL;
    const char *text = reading.contents->text;
    const char *end = text + reading.contents->length;
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    if (text[0] == '#')
        while (text < end && *text != '\n')
            text++;
    String *name = path ? string_format(vm, "@%s", path) : string_from(vm, "=stdin");
    return load_text(vm, text, (size_t)(end - text), name, mode, environment);
}

static int give_chunk(Vm *vm, Closure *chunk)
{
    return chunk ? give(vm, object_value(chunk, TAG_CLOSURE))
                 : give_two(vm, nil_value(), vm->error);
}

static Value environment_argument(const Vm *vm, int number)
{
    return argument_count(vm) >= number ? argument(vm, number) : table_value(vm->globals);
}

/* Joins what a reader function gives. Returns NULL, with the error in vm->error, if it fails. */
static String *read_pieces(Vm *vm, Value reader)
{
    Buffer buffer = buffer_begin(vm);
    Value piece;
    while (vm_try(vm, reader, 0, NULL, &piece)) {
        if (is_nil(piece) || (is_string(piece) && piece.as.string->length == 0))
            return buffer_finish(buffer);
        if (!is_string(piece) && !is_number(piece)) {
            piece = text_value(vm, "reader function must return a string");
            break;
        }
        buffer_add_value(buffer, piece);
    }
    buffer_finish(buffer);
    vm->error = piece;
    return NULL;
}

static int base_load(Vm *vm)
{
    Value chunk = argument(vm, 1);
    const char *mode = optional_text(vm, 3, "bt");
    String *name = is_nil(argument(vm, 2)) ? NULL : check_string(vm, 2);
    bool is_text = is_string(chunk) || is_number(chunk);
    String *text = is_text ? check_string(vm, 1) : read_pieces(vm, check_function(vm, 1));
    if (!text)
        return give_chunk(vm, NULL);
    if (!name)
        name = is_text ? text : string_from(vm, "=(load)");
    return give_chunk(
        vm, load_text(vm, text->text, text->length, name, mode, environment_argument(vm, 4)));
}

static int base_loadfile(Vm *vm)
{
    const char *path = optional_text(vm, 1, NULL);
    const char *mode = optional_text(vm, 2, "bt");
    return give_chunk(vm, load_file(vm, path, mode, environment_argument(vm, 3)));
}

static int base_dofile(Vm *vm)
{
    Closure *chunk = load_file(vm, optional_text(vm, 1, NULL), "bt", table_value(vm->globals));
    if (!chunk)
        error_throw(vm, vm->error);
    frame_call_then(vm, THEN_RETURN_ALL, object_value(chunk, TAG_CLOSURE), 0, NULL);
    return BUILTIN_TRANSFERRED;
}

void open_load(Vm *vm)
{
    static const LibraryEntry entries[] = {
        {"load", base_load}, {"loadfile", base_loadfile}, {"dofile", base_dofile}, {NULL, NULL}};
    library_add(vm, "_G", entries);
}
