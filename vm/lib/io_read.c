/* The formats of file:read and file:lines. */
#include "vm/lib/io_read.h"

#include "vm/lib/library.h"

#include <ctype.h>

enum {
    NUMERAL_LIMIT = 200,
    LINE_PIECE = 256,
    READ_PIECE = 64 * 1024
};

typedef struct Numeral {
    FILE *stream;
    int next;
    size_t length; /* beyond NUMERAL_LIMIT if it is too long */
    char text[NUMERAL_LIMIT + 2];
} Numeral;

static bool take_one_of(Numeral *numeral, const char *set)
{
    if (numeral->length > NUMERAL_LIMIT || numeral->next <= 0 || !strchr(set, numeral->next))
        return false;
    numeral->text[numeral->length++] = (char)numeral->next;
    numeral->next = getc_unlocked(numeral->stream);
    return true;
}

static bool take_digits(Numeral *numeral, bool is_hex)
{
    size_t before = numeral->length;
    while (take_one_of(numeral, is_hex ? "0123456789abcdefABCDEF" : "0123456789"))
        continue;
    return numeral->length > before;
}

/* Takes the longest text that could begin a numeral, whether or not it turns out to be one. */
static Value read_number(FILE *stream)
{
    Numeral numeral = {.stream = stream};
    do
        numeral.next = getc_unlocked(stream);
    while (isspace(numeral.next));
    take_one_of(&numeral, "+-");
    bool has_digits = take_one_of(&numeral, "0");
    bool is_hex = has_digits && take_one_of(&numeral, "xX");
    has_digits = take_digits(&numeral, is_hex) || (has_digits && !is_hex);
    if (take_one_of(&numeral, "."))
        has_digits |= take_digits(&numeral, is_hex);
    if (has_digits && take_one_of(&numeral, is_hex ? "pP" : "eE")) {
        take_one_of(&numeral, "+-");
        take_digits(&numeral, false);
    }
    ungetc(numeral.next, stream);
    return numeral.length > NUMERAL_LIMIT ? nil_value()
                                          : number_parse(numeral.text, numeral.length);
}

static Value read_line(Vm *vm, FILE *stream, bool keeps_newline)
{
    Buffer buffer = buffer_begin(vm);
    int character = 0;
    for (size_t length = LINE_PIECE; length == LINE_PIECE; buffer_commit(buffer, length)) {
        char *piece = buffer_reserve(buffer, LINE_PIECE);
        for (length = 0; length < LINE_PIECE && (character = getc_unlocked(stream)) != EOF &&
                         character != '\n';)
            piece[length++] = (char)character;
    }
    if (character == '\n' && keeps_newline)
        buffer_add_char(buffer, character);
    String *line = buffer_finish(buffer);
    return character == EOF && line->length == 0 ? nil_value() : string_value(line);
}

String *io_read_bytes(Vm *vm, FILE *stream, size_t count)
{
    Buffer buffer = buffer_begin(vm);
    for (size_t got = 1; count && got; count -= got) {
        size_t piece = count < READ_PIECE ? count : READ_PIECE;
        got = fread_unlocked(buffer_reserve(buffer, piece), 1, piece, stream);
        buffer_commit(buffer, got);
    }
    return buffer_finish(buffer);
}

static Value read_format(Vm *vm, FILE *stream, int number)
{
    if (is_number(argument(vm, number))) {
        size_t count = (size_t)check_integer(vm, number);
        String *bytes = io_read_bytes(vm, stream, count);
        bool is_at_end = count ? bytes->length == 0 : ungetc(getc(stream), stream) == EOF;
        return is_at_end ? nil_value() : string_value(bytes);
    }
    const char *format = check_string(vm, number)->text;
    switch (format[format[0] == '*']) {
    case 'n':
        return read_number(stream);
    case 'l':
        return read_line(vm, stream, false);
    case 'L':
        return read_line(vm, stream, true);
    case 'a':
        return string_value(io_read_bytes(vm, stream, SIZE_MAX));
    default:
        argument_error(vm, number, "invalid format");
    }
}

int io_read_formats(Vm *vm, FILE *stream, int first)
{
    int last = argument_count(vm);
    clearerr(stream);
    if (last < first)
        push(vm, read_line(vm, stream, false));
    for (int number = first; number <= last; number++) {
        push(vm, read_format(vm, stream, number));
        if (is_nil(vm->top[-1]))
            break;
    }
    return ferror(stream) ? give_system_error(vm, NULL) : argument_count(vm) - last;
}
