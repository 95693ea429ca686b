/* Arithmetic, order and conversions on numbers. */
#include "vm/runtime/number.h"

#include "vm/runtime/strings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t format_integer(char *text, int64_t integer)
{
    uint64_t magnitude = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    size_t length = integer < 0 ? 2 : 1;
    for (uint64_t rest = magnitude; rest >= 10; rest /= 10)
        length++;
    text[0] = '-';
    text[length] = '\0';
    char *digit = text + length;
    do {
        *--digit = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    return length;
}

size_t number_format(char text[NUMBER_TEXT_SIZE], Value number)
{
    if (number.tag == TAG_INTEGER)
        return format_integer(text, number.as.integer);
    int64_t whole;
    bool is_all_digits =
        float_to_integer(number.as.number, &whole) && whole != 0 && fabs(number.as.number) < 1e14;
    size_t length = is_all_digits
                        ? format_integer(text, whole)
                        : (size_t)snprintf(text, NUMBER_TEXT_SIZE, "%.14g", number.as.number);
    if (strspn(text, "-0123456789") < length)
        return length;
    memcpy(text + length, ".0", sizeof ".0");
    return length + 2;
}

static const char *skip_spaces(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

/* Hexadecimal integers wrap around. Decimal ones that overflow are left to be read as floats. */
static bool parse_integer(const char *text, const char *end, int64_t *integer)
{
    bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    bool is_hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const char *first = is_hex ? text + 2 : text;
    uint64_t value = 0;
    if (is_hex) {
        for (text = first; isxdigit((unsigned char)*text); text++)
            value = value * 16 + (uint64_t)(*text <= '9' ? *text - '0' : (*text | ' ') - 'a' + 10);
    } else {
        for (; *text >= '0' && *text <= '9'; text++) {
            uint64_t digit = (uint64_t)(*text - '0');
            if (value > ((uint64_t)INT64_MAX + is_negative - digit) / 10)
                return false;
            value = value * 10 + digit;
        }
    }
    *integer = (int64_t)(is_negative ? -value : value);
    return text > first && skip_spaces(text) == end;
}

Value number_parse(const char *text, size_t length)
{
    const char *end = text + length;
    text = skip_spaces(text);
    int64_t integer;
    if (parse_integer(text, end, &integer))
        return integer_value(integer);
    if (strpbrk(text, "nN")) /* strtod would accept "inf" and "nan" */
        return nil_value();
    char *stop;
    double number = strtod(text, &stop);
    return stop > text && skip_spaces(stop) == end ? float_value(number) : nil_value();
}

Value number_coerce(Value value)
{
    if (is_string(value))
        return number_parse(value.as.string->text, value.as.string->length);
    return is_number(value) ? value : nil_value();
}

double float_modulo(double left, double right)
{
    double remainder = fmod(left, right);
    return remainder != 0 && (remainder < 0) != (right < 0) ? remainder + right : remainder;
}

Value number_apply(Operator operation, Value left, Value right)
{
    if (operator_is_bitwise(operation)) {
        int64_t x;
        int64_t y;
        if (!number_to_integer(left, &x) || !number_to_integer(right, &y))
            return nil_value();
        return integer_value(integer_apply(operation, x, y));
    }
    if (left.tag != TAG_INTEGER || right.tag != TAG_INTEGER || operator_gives_float(operation))
        return float_value(float_apply(operation, as_float(left), as_float(right)));
    if (operator_divides(operation) && right.as.integer == 0)
        return nil_value();
    return integer_value(integer_apply(operation, left.as.integer, right.as.integer));
}

const char *number_division_error(Operator operation)
{
    return operation == OPERATOR_MOD ? "attempt to perform 'n%0'" : "attempt to divide by zero";
}

/* A float whose sign is that of `integer - number`, or NaN. */
static double difference_sign(int64_t integer, double number)
{
    if (!float_fits_integer(number))
        return -number;
    int64_t whole = (int64_t)number;
    if (integer != whole)
        return integer < whole ? -1 : 1;
    return (double)whole - number;
}

bool number_compare(Operator operation, Value left, Value right)
{
    if (left.tag == TAG_INTEGER && right.tag == TAG_INTEGER)
        return IS_ORDERED(operation, left.as.integer, right.as.integer);
    double x = left.as.number;
    double y = right.as.number;
    if (left.tag == TAG_INTEGER) {
        x = difference_sign(left.as.integer, y);
        y = 0;
    } else if (right.tag == TAG_INTEGER) {
        y = difference_sign(right.as.integer, x);
        x = 0;
    }
    return IS_ORDERED(operation, x, y);
}

bool values_are_equal(Value left, Value right)
{
    if (left.tag != right.tag) {
        int64_t x;
        int64_t y;
        return number_to_integer(left, &x) && number_to_integer(right, &y) && x == y;
    }
    if (left.tag == TAG_FLOAT)
        return left.as.number == right.as.number;
    if (left.tag == TAG_LONG_STRING)
        return string_equals(left.as.string, right.as.string);
    return left.tag <= TAG_TRUE || left.as.integer == right.as.integer;
}
