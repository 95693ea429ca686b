/* Arithmetic, order and conversions on numbers. Handlers, slow paths and constant folding all
 * use these definitions. */
#ifndef VM_RUNTIME_NUMBER_H
#define VM_RUNTIME_NUMBER_H

#include "vm/bytecode/opcodes.h"
#include "vm/bytecode/value.h"

#include <math.h>

enum {
    NUMBER_TEXT_SIZE = 32
};

/* Writes a number as `tostring` does, and returns the length. */
size_t number_format(char text[NUMBER_TEXT_SIZE], Value number);

/* Reads a numeral with optional sign and spaces. text[length] is a zero byte. Nil if it is none. */
Value number_parse(const char *text, size_t length);

/* A number as it is, a numeric string converted, and nil for anything else. */
Value number_coerce(Value value);

/* Applies an operator to numbers; unary ones ignore `right`. Gives nil for an integer division
 * by zero, and for a bitwise operand that has no integer value. */
Value number_apply(Operator operation, Value left, Value right);

/* The message for an integer division by zero. */
const char *number_division_error(Operator operation);

/* Decides OPERATOR_LT to OPERATOR_GE exactly, also between an integer and a float. */
bool number_compare(Operator operation, Value left, Value right);

/* Equality without metamethods. */
bool values_are_equal(Value left, Value right);

double float_modulo(double left, double right);

ALWAYS_INLINE bool float_fits_integer(double number)
{
    return number >= -0x1p63 && number < 0x1p63;
}

/* Succeeds if the float has an exact integer value. */
ALWAYS_INLINE bool float_to_integer(double number, int64_t *integer)
{
    if (!float_fits_integer(number))
        return false;
    *integer = (int64_t)number;
    return (double)*integer == number;
}

ALWAYS_INLINE bool number_to_integer(Value value, int64_t *integer)
{
    *integer = value.as.integer;
    return value.tag == TAG_INTEGER ||
           (value.tag == TAG_FLOAT && float_to_integer(value.as.number, integer));
}

ALWAYS_INLINE bool operator_is_bitwise(Operator operation)
{
    return (operation >= OPERATOR_BAND && operation <= OPERATOR_SHR) || operation == OPERATOR_BNOT;
}

ALWAYS_INLINE bool operator_gives_float(Operator operation)
{
    return operation == OPERATOR_DIV || operation == OPERATOR_POW;
}

/* Whether the operator fails on integers when the right one is zero. */
ALWAYS_INLINE bool operator_divides(Operator operation)
{
    return operation == OPERATOR_MOD || operation == OPERATOR_IDIV;
}

/* The order operator that gives the same answer with its operands swapped. */
ALWAYS_INLINE Operator operator_mirror(Operator operation)
{
    int distance = OPERATOR_GT - OPERATOR_LT;
    return operation >= OPERATOR_GT ? operation - distance : operation + distance;
}

ALWAYS_INLINE int64_t integer_shift_left(uint64_t bits, uint64_t distance)
{
    if (LIKELY(distance < 64))
        return (int64_t)(bits << distance);
    return -distance < 64 ? (int64_t)(bits >> -distance) : 0;
}

ALWAYS_INLINE int64_t integer_shift_right(uint64_t bits, uint64_t distance)
{
    return LIKELY(distance < 64) ? (int64_t)(bits >> distance)
                                 : integer_shift_left(bits, -distance);
}

/* Floor division, or its remainder. `right` is not zero. */
ALWAYS_INLINE int64_t integer_divide(Operator operation, int64_t left, int64_t right)
{
    if (UNLIKELY(right == -1)) /* the one case that overflows */
        return operation == OPERATOR_MOD ? 0 : (int64_t) - (uint64_t)left;
    int64_t quotient = left / right;
    int64_t remainder = left % right;
    if (UNLIKELY((left ^ right) < 0) && remainder != 0)
        return operation == OPERATOR_MOD ? remainder + right : quotient - 1;
    return operation == OPERATOR_MOD ? remainder : quotient;
}

/* Any operator that gives an integer on integers. It wraps around. */
ALWAYS_INLINE int64_t integer_apply(Operator operation, int64_t left, int64_t right)
{
    uint64_t x = (uint64_t)left;
    uint64_t y = (uint64_t)right;
    switch (operation) {
    case OPERATOR_ADD:
        return (int64_t)(x + y);
    case OPERATOR_SUB:
        return (int64_t)(x - y);
    case OPERATOR_MUL:
        return (int64_t)(x * y);
    case OPERATOR_BAND:
        return left & right;
    case OPERATOR_BOR:
        return left | right;
    case OPERATOR_BXOR:
        return left ^ right;
    case OPERATOR_SHL:
        return integer_shift_left(x, y);
    case OPERATOR_SHR:
        return integer_shift_right(x, y);
    case OPERATOR_NEGATE:
        return (int64_t)-x;
    case OPERATOR_BNOT:
        return ~left;
    default:
        return integer_divide(operation, left, right);
    }
}

/* Any arithmetic operator that is not bitwise. */
ALWAYS_INLINE double float_apply(Operator operation, double left, double right)
{
    switch (operation) {
    case OPERATOR_ADD:
        return left + right;
    case OPERATOR_SUB:
        return left - right;
    case OPERATOR_MUL:
        return left * right;
    case OPERATOR_DIV:
        return left / right;
    case OPERATOR_IDIV:
        return floor(left / right);
    case OPERATOR_MOD:
        return float_modulo(left, right);
    case OPERATOR_POW:
        return right == 2 ? left * left : pow(left, right);
    default:
        return -left;
    }
}

/* Applies OPERATOR_LT to OPERATOR_GE to two operands of one C type. */
#define IS_ORDERED(operation, left, right)                                                         \
    ((operation) == OPERATOR_LT   ? (left) < (right)                                               \
     : (operation) == OPERATOR_LE ? (left) <= (right)                                              \
     : (operation) == OPERATOR_GT ? (left) > (right)                                               \
                                  : (left) >= (right))

#endif
