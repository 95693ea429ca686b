/* string.pack, string.unpack and string.packsize. */
#include "vm/lib/library.h"

#include <ctype.h>
#include <limits.h>

enum {
    INTEGER_SIZE_LIMIT = 16,
    NATIVE_ALIGNMENT = 8
};

static const bool native_is_little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

/* The kinds before ITEM_PADDING stand for a value. */
typedef enum ItemKind {
    ITEM_SIGNED,
    ITEM_UNSIGNED,
    ITEM_FLOAT,
    ITEM_FIXED_STRING,
    ITEM_COUNTED_STRING,
    ITEM_ZERO_STRING,
    ITEM_PADDING,
    ITEM_ALIGNMENT,
    ITEM_NOTHING
} ItemKind;

typedef struct Item {
    ItemKind kind;
    size_t size;    /* of a counted string: that of its count */
    size_t padding; /* before it */
} Item;

typedef struct Format {
    Vm *vm;
    const char *rest;
    bool is_little;
    size_t alignment_limit;
} Format;

static Format format_argument(Vm *vm)
{
    return (Format){vm, check_string(vm, 1)->text, native_is_little, 1};
}

static int read_count(Format *format, int fallback)
{
    if (!isdigit((unsigned char)*format->rest))
        return fallback;
    int count = 0;
    while (isdigit((unsigned char)*format->rest) && count <= (INT_MAX - 9) / 10)
        count = count * 10 + (*format->rest++ - '0');
    return count;
}

static size_t read_size(Format *format, int fallback)
{
    int size = read_count(format, fallback);
    if (size < 1 || size > INTEGER_SIZE_LIMIT)
        error_blame_caller(format->vm, "integral size (%d) out of limits [1,%d]", size,
                           INTEGER_SIZE_LIMIT);
    return (size_t)size;
}

static Item read_option(Format *format)
{
    static const char letters[] = "bBhHlLjJTfdnzxX ";
    static const Item items[sizeof letters - 1] = {
        {ITEM_SIGNED, 1, 0},      {ITEM_UNSIGNED, 1, 0}, {ITEM_SIGNED, 2, 0},
        {ITEM_UNSIGNED, 2, 0},    {ITEM_SIGNED, 8, 0},   {ITEM_UNSIGNED, 8, 0},
        {ITEM_SIGNED, 8, 0},      {ITEM_UNSIGNED, 8, 0}, {ITEM_UNSIGNED, 8, 0},
        {ITEM_FLOAT, 4, 0},       {ITEM_FLOAT, 8, 0},    {ITEM_FLOAT, 8, 0},
        {ITEM_ZERO_STRING, 0, 0}, {ITEM_PADDING, 1, 0},  {ITEM_ALIGNMENT, 0, 0},
        {ITEM_NOTHING, 0, 0}};
    char option = *format->rest++;
    const char *letter = strchr(letters, option);
    if (letter)
        return items[letter - letters];
    if (option == 'i' || option == 'I')
        return (Item){option == 'i' ? ITEM_SIGNED : ITEM_UNSIGNED, read_size(format, sizeof(int)),
                      0};
    if (option == 's')
        return (Item){ITEM_COUNTED_STRING, read_size(format, sizeof(size_t)), 0};
    if (option == 'c') {
        int size = read_count(format, -1);
        if (size < 0)
            error_blame_caller(format->vm, "missing size for format option 'c'");
        return (Item){ITEM_FIXED_STRING, (size_t)size, 0};
    }
    if (option == '!')
        format->alignment_limit = read_size(format, NATIVE_ALIGNMENT);
    else if (option == '<' || option == '>' || option == '=')
        format->is_little = option == '=' ? native_is_little : option == '<';
    else
        error_blame_caller(format->vm, "invalid format option '%c'", option);
    return (Item){ITEM_NOTHING, 0, 0};
}

static Item read_item(Format *format, size_t offset)
{
    Item item = read_option(format);
    size_t alignment = item.kind == ITEM_FIXED_STRING ? 1 : item.size;
    if (item.kind == ITEM_ALIGNMENT) {
        Item model = *format->rest ? read_option(format) : item;
        check_argument(format->vm, model.kind != ITEM_FIXED_STRING && model.size > 0, 1,
                       "invalid next option for option 'X'");
        alignment = model.size;
    }
    alignment = alignment < format->alignment_limit ? alignment : format->alignment_limit;
    if (alignment > 1) {
        check_argument(format->vm, (alignment & (alignment - 1)) == 0, 1,
                       "format asks for alignment not power of 2");
        item.padding = -offset & (alignment - 1);
    }
    return item;
}

static void add_zeros(Buffer buffer, size_t count)
{
    memset(buffer_reserve(buffer, count), 0, count);
    buffer_commit(buffer, count);
}

static void add_integer(Buffer buffer, const Format *format, uint64_t bits, size_t size,
                        bool is_negative)
{
    char *bytes = buffer_reserve(buffer, size);
    for (size_t i = 0; i < size; i++)
        bytes[format->is_little ? i : size - 1 - i] =
            (char)(i < sizeof bits ? bits >> (i * CHAR_BIT)
                   : is_negative   ? UINT8_MAX
                                   : 0);
    buffer_commit(buffer, size);
}

static bool fits_unsigned(uint64_t bits, size_t size)
{
    return size >= sizeof bits || bits >> (size * CHAR_BIT) == 0;
}

typedef union Single {
    float number;
    uint32_t bits;
} Single;

static void pack_number(Buffer buffer, const Format *format, Item item, int number)
{
    Vm *vm = format->vm;
    uint64_t bits;
    if (item.kind == ITEM_FLOAT) {
        Payload x = {.number = check_float(vm, number)};
        bits = item.size == sizeof(float) ? (Single){(float)x.number}.bits : (uint64_t)x.integer;
    } else {
        bits = (uint64_t)check_integer(vm, number);
        if (item.kind == ITEM_SIGNED)
            check_argument(vm, fits_unsigned(((int64_t)bits < 0 ? ~bits : bits) << 1, item.size),
                           number, "integer overflow");
        else
            check_argument(vm, fits_unsigned(bits, item.size), number, "unsigned overflow");
    }
    add_integer(buffer, format, bits, item.size, item.kind == ITEM_SIGNED && (int64_t)bits < 0);
}

static void pack_string(Buffer buffer, const Format *format, Item item, int number)
{
    Vm *vm = format->vm;
    const String *string = check_string(vm, number);
    size_t zeros = 0;
    if (item.kind == ITEM_FIXED_STRING) {
        check_argument(vm, string->length <= item.size, number, "string longer than given size");
        zeros = item.size - string->length;
    } else if (item.kind == ITEM_ZERO_STRING) {
        check_argument(vm, strlen(string->text) == string->length, number, "string contains zeros");
        zeros = 1;
    } else {
        check_argument(vm, fits_unsigned(string->length, item.size), number,
                       "string length does not fit in given size");
        add_integer(buffer, format, string->length, item.size, false);
    }
    buffer_add(buffer, string->text, string->length);
    add_zeros(buffer, zeros);
}

static int string_pack(Vm *vm)
{
    Format format = format_argument(vm);
    Buffer buffer = buffer_begin(vm);
    for (int number = 1; *format.rest;) {
        Item item = read_item(&format, buffer_length(buffer));
        add_zeros(buffer, item.padding + (item.kind == ITEM_PADDING));
        if (item.kind <= ITEM_FLOAT)
            pack_number(buffer, &format, item, ++number);
        else if (item.kind < ITEM_PADDING)
            pack_string(buffer, &format, item, ++number);
    }
    return give_buffer(buffer);
}

static int string_packsize(Vm *vm)
{
    Format format = format_argument(vm);
    size_t size = 0;
    while (*format.rest) {
        Item item = read_item(&format, size);
        check_argument(vm, item.kind != ITEM_COUNTED_STRING && item.kind != ITEM_ZERO_STRING, 1,
                       "variable-length format");
        size += item.padding + item.size;
        check_argument(vm, size <= STRING_LIMIT, 1, "format result too large");
    }
    return give(vm, integer_value((int64_t)size));
}

static uint64_t unpack_integer(const Format *format, const char *bytes, Item item)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < item.size; i++) {
        uint64_t byte = (unsigned char)bytes[format->is_little ? i : item.size - 1 - i];
        if (i < sizeof bits)
            bits |= byte << (i * CHAR_BIT);
        else if (byte != (item.kind == ITEM_SIGNED && (int64_t)bits < 0 ? UINT8_MAX : 0))
            error_blame_caller(format->vm, "%zu-byte integer does not fit into Lua Integer",
                               item.size);
    }
    if (item.kind != ITEM_SIGNED || item.size == 0 || item.size >= sizeof bits)
        return bits;
    uint64_t sign = UINT64_C(1) << (item.size * CHAR_BIT - 1);
    return (bits ^ sign) - sign;
}

/* Pushes the value at `bytes`, where `room` bytes are left. Returns how many it took. */
static size_t unpack_value(const Format *format, Item item, const char *bytes, size_t room)
{
    Vm *vm = format->vm;
    if (item.kind <= ITEM_FLOAT) {
        Value value = integer_value((int64_t)unpack_integer(format, bytes, item));
        if (item.kind == ITEM_FLOAT && item.size == sizeof(float))
            value.as.number = (Single){.bits = (uint32_t)value.as.integer}.number;
        push(vm, item.kind == ITEM_FLOAT ? float_value(value.as.number) : value);
        return item.size;
    }
    size_t length = item.size;
    size_t header = 0;
    if (item.kind == ITEM_COUNTED_STRING) {
        header = item.size;
        length = unpack_integer(format, bytes, item);
        check_argument(vm, length <= room - header, 2, "data string too short");
    } else if (item.kind == ITEM_ZERO_STRING) {
        length = strlen(bytes);
        check_argument(vm, length < room, 2, "unfinished string for format 'z'");
    }
    push(vm, string_value(string_new(vm, bytes + header, length)));
    return header + length + (item.kind == ITEM_ZERO_STRING);
}

static int string_unpack(Vm *vm)
{
    Format format = format_argument(vm);
    const String *data = check_string(vm, 2);
    size_t offset = range_start(optional_integer(vm, 3, 1), data->length) - 1;
    check_argument(vm, offset <= data->length, 3, "initial position out of string");
    int arguments = argument_count(vm);
    while (*format.rest) {
        Item item = read_item(&format, offset);
        check_argument(vm, item.padding + item.size <= data->length - offset, 2,
                       "data string too short");
        offset += item.padding;
        offset += item.kind < ITEM_PADDING
                      ? unpack_value(&format, item, data->text + offset, data->length - offset)
                      : item.size;
    }
    push(vm, integer_value((int64_t)offset + 1));
    return argument_count(vm) - arguments;
}

void open_string_pack(Vm *vm)
{
    static const LibraryEntry entries[] = {{"pack", string_pack},
                                           {"packsize", string_packsize},
                                           {"unpack", string_unpack},
                                           {NULL, NULL}};
    library_add(vm, "string", entries);
}
