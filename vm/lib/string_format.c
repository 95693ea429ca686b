/* string.format. */
#include "vm/lib/library.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    SPECIFIER_LIMIT = 21,
    LONGEST_PADDED = 99, /* a width has at most two digits */
};

/* One conversion, such as "%-5.2f". */
typedef struct Specifier {
    char text[SPECIFIER_LIMIT + sizeof "%ll"];
    size_t length;
    char conversion;
} Specifier;

static Specifier read_specifier(Vm *vm, const char *percent)
{
    Specifier specifier = {.length = 2};
    while (percent[specifier.length - 1] &&
           strchr("-+ #0123456789.", percent[specifier.length - 1]))
        specifier.length++;
    if (specifier.length > SPECIFIER_LIMIT + 1)
        error_blame_caller(vm, "invalid format string to 'format': too long");
    memcpy(specifier.text, percent, specifier.length);
    specifier.conversion = percent[specifier.length - 1];
    return specifier;
}

static const char *skip_two_digits(const char *text)
{
    for (int i = 0; i < 2 && isdigit((unsigned char)*text); i++)
        text++;
    return text;
}

static void check_specifier(Vm *vm, const Specifier *specifier, const char *flags,
                            bool has_precision)
{
    const char *rest = specifier->text + 1;
    rest += strspn(rest, flags);
    if (*rest != '0') {
        rest = skip_two_digits(rest);
        if (*rest == '.' && has_precision)
            rest = skip_two_digits(rest + 1);
    }
    if (!isalpha((unsigned char)*rest))
        error_blame_caller(vm, "invalid conversion specification: '%s'", specifier->text);
}

static void add_quoted(Buffer buffer, const String *string)
{
    buffer_add_char(buffer, '"');
    for (const char *text = string->text; text < string->text + string->length; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte == '"' || byte == '\\' || byte == '\n')
            buffer_add_char(buffer, '\\');
        if (byte != '\n' && iscntrl(byte))
            buffer_printf(buffer, isdigit((unsigned char)text[1]) ? "\\%03d" : "\\%d", byte);
        else
            buffer_add_char(buffer, byte);
    }
    buffer_add_char(buffer, '"');
}

/* Writes a value so that Lua reads it back. */
static void add_literal(Vm *vm, Buffer buffer, int number)
{
    Value value = argument(vm, number);
    if (is_string(value))
        add_quoted(buffer, value.as.string);
    else if (value.tag == TAG_INTEGER)
        buffer_printf(buffer, value.as.integer == INT64_MIN ? "0x%" PRIx64 : "%" PRId64,
                      value.as.integer);
    else if (value.tag == TAG_FLOAT && isfinite(value.as.number))
        buffer_printf(buffer, "%a", value.as.number);
    else if (value.tag == TAG_FLOAT)
        buffer_printf(buffer, isnan(value.as.number) ? "(0/0)"
                              : value.as.number > 0  ? "1e9999"
                                                     : "-1e9999");
    else if (value.tag <= TAG_TRUE)
        buffer_printf(buffer, "%s", tag_name(value.tag));
    else
        argument_error(vm, number, "value has no literal form");
}

static void add_string(Vm *vm, Buffer buffer, const Specifier *specifier, int number)
{
    const String *string = value_to_string(vm, argument(vm, number));
    if (specifier->length > 2) {
        check_argument(vm, strlen(string->text) == string->length, number, "string contains zeros");
        check_specifier(vm, specifier, "-", true);
    }
    if (specifier->length == 2 ||
        (string->length > LONGEST_PADDED && !strchr(specifier->text, '.')))
        buffer_add(buffer, string->text, string->length);
    else
        buffer_printf(buffer, specifier->text, string->text);
}

static void add_integer(Vm *vm, Buffer buffer, Specifier *specifier, int number, const char *flags)
{
    long long integer = check_integer(vm, number);
    if (specifier->length == 2 && specifier->conversion == 'd') {
        buffer_add_value(buffer, integer_value(integer));
        return;
    }
    check_specifier(vm, specifier, flags, true);
    char *end = specifier->text + specifier->length - 1;
    end[0] = end[1] = 'l';
    end[2] = specifier->conversion;
    buffer_printf(buffer, specifier->text, integer);
}

static void add_pointer(Vm *vm, Buffer buffer, Specifier *specifier, Value value)
{
    check_specifier(vm, specifier, "-", false);
    if (value.tag >= TAG_POINTER) {
        buffer_printf(buffer, specifier->text, value.as.object);
        return;
    }
    specifier->text[specifier->length - 1] = 's';
    buffer_printf(buffer, specifier->text, "(null)");
}

static void add_conversion(Vm *vm, Buffer buffer, Specifier *specifier, int number)
{
    char conversion = specifier->conversion;
    if (conversion == 'd' || conversion == 'i') {
        add_integer(vm, buffer, specifier, number, "-+0 ");
    } else if (conversion == 's') {
        add_string(vm, buffer, specifier, number);
    } else if (conversion == 'u' || conversion == 'o' || conversion == 'x' || conversion == 'X') {
        add_integer(vm, buffer, specifier, number, conversion == 'u' ? "-0" : "-#0");
    } else if (conversion && strchr("aAeEfgG", conversion)) {
        double x = check_float(vm, number);
        check_specifier(vm, specifier, "-+ #0", true);
        buffer_printf(buffer, specifier->text, x);
    } else if (conversion == 'c') {
        check_specifier(vm, specifier, "-", false);
        buffer_printf(buffer, specifier->text, (int)check_integer(vm, number));
    } else if (conversion == 'p') {
        add_pointer(vm, buffer, specifier, argument(vm, number));
    } else if (conversion == 'q') {
        if (specifier->length > 2)
            error_blame_caller(vm, "specifier '%%q' cannot have modifiers");
        add_literal(vm, buffer, number);
    } else {
        error_blame_caller(vm, "invalid conversion '%s' to 'format'", specifier->text);
    }
}

static int string_format_builtin(Vm *vm)
{
    const String *format = check_string(vm, 1);
    const char *end = format->text + format->length;
    Buffer buffer = buffer_begin(vm);
    int number = 1;
    for (const char *text = format->text; text < end;) {
        if (*text != '%' || text[1] == '%') {
            buffer_add_char(buffer, *text);
            text += *text == '%' ? 2 : 1;
            continue;
        }
        number++;
        check_argument(vm, number <= argument_count(vm), number, "no value");
        Specifier specifier = read_specifier(vm, text);
        text += specifier.length;
        add_conversion(vm, buffer, &specifier, number);
    }
    return give_buffer(buffer);
}

void open_string_format(Vm *vm)
{
    static const LibraryEntry entries[] = {{"format", string_format_builtin}, {NULL, NULL}};
    library_add(vm, "string", entries);
}
