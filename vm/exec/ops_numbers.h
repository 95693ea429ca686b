/* Handlers for arithmetic, comparisons and numeric loops. Part of handlers.c. */
#ifndef VM_EXEC_OPS_NUMBERS_H
#define VM_EXEC_OPS_NUMBERS_H

#include "vm/exec/dispatch.h"
#include "vm/exec/slow.h"
#include "vm/runtime/number.h"
#include "vm/runtime/table.h"

SLOW_PATH(arithmetic_slowly, slow_arithmetic)
SLOW_PATH(order_slowly, slow_order)
SLOW_PATH(equal_slowly, slow_equal)
SLOW_PATH(for_prepare_slowly, slow_for_prepare)

/* Whether the operands are what a mode other than MODE_MIXED needs. A constant always is. */
ALWAYS_INLINE bool mode_accepts(Mode mode, const Value *left, const Value *right, bool is_constant)
{
    if (mode == MODE_KNOWN_INTEGER || mode == MODE_KNOWN_FLOAT)
        return true;
    Tag tag = mode == MODE_GUESS_INTEGER ? TAG_INTEGER : TAG_FLOAT;
    return LIKELY(left->tag == tag) && (is_constant || LIKELY(right->tag == tag));
}

ALWAYS_INLINE bool apply_to_integers(Value *result, Operator operation, int64_t left, int64_t right,
                                     bool is_constant)
{
    if (operator_gives_float(operation)) {
        value_store(result, float_value(float_apply(operation, (double)left, (double)right)));
        return true;
    }
    if (operator_divides(operation) && is_constant && right <= 0)
        __builtin_unreachable(); /* such a divisor is never made a constant operand */
    if (operator_divides(operation) && UNLIKELY(right == 0))
        return false;
    value_store(result, integer_value(integer_apply(operation, left, right)));
    return true;
}

/* Every arithmetic opcode is this function, with its last three arguments constant. */
ALWAYS_INLINE bool arithmetic(Instruction *pc, Value *base, Operator operation, Mode mode,
                              bool is_constant)
{
    const Value *left = RB;
    const Value *right = is_constant ? NULL : RC;
    const Payload *payload = is_constant ? &pc->k : &right->as;
    if (mode == MODE_MIXED) {
        Value x = value_load(left);
        Value y = {*payload, is_constant ? pc->c & CONSTANT_TAG_MASK : right->tag};
        if (x.tag == TAG_INTEGER && y.tag == TAG_INTEGER)
            return apply_to_integers(RA, operation, x.as.integer, y.as.integer, is_constant);
        if (UNLIKELY(!is_number(x) || !is_number(y)))
            return false;
        value_store(RA, float_value(float_apply(operation, as_float(x), as_float(y))));
        return true;
    }
    if (!mode_accepts(mode, left, right, is_constant))
        return false;
    if (mode <= MODE_KNOWN_INTEGER)
        return apply_to_integers(RA, operation, left->as.integer, payload->integer, is_constant);
    value_store(RA, float_value(float_apply(operation, left->as.number, payload->number)));
    return true;
}

#define ARITHMETIC_HANDLER(name, operands, operation, mode)                                        \
    STEP(name, arithmetic_slowly)                                                                  \
    {                                                                                              \
        return arithmetic(pc, base, operation, mode, (operands) == BINARY_K);                      \
    }

ARITHMETIC_OPCODES(ARITHMETIC_HANDLER)

STEP(NEGATE, arithmetic_slowly)
{
    Value operand = value_load(RB);
    if (operand.tag == TAG_FLOAT)
        value_store(RA, float_value(-operand.as.number));
    else if (operand.tag == TAG_INTEGER)
        value_store(RA, integer_value(integer_apply(OPERATOR_NEGATE, operand.as.integer, 0)));
    return is_number(operand);
}

STEP(BNOT, arithmetic_slowly)
{
    if (RB->tag != TAG_INTEGER)
        return false;
    value_store(RA, integer_value(~RB->as.integer));
    return true;
}

/* Whether a float holds the number exactly. */
ALWAYS_INLINE bool is_safe_as_float(Value value)
{
    return value.tag == TAG_FLOAT ||
           (value.tag == TAG_INTEGER &&
            (uint64_t)value.as.integer + EXACT_FLOAT_LIMIT <= 2 * EXACT_FLOAT_LIMIT);
}

#define ORDER_HANDLER(name, operands, operation, mode)                                             \
    OPCODE(name)                                                                                   \
    {                                                                                              \
        const bool is_constant = (operands) == COMPARE_K;                                          \
        const Value *left = RA;                                                                    \
        const Payload *right = is_constant ? &pc->k : &RB->as;                                     \
        if ((mode) == MODE_MIXED) {                                                                \
            Value x = value_load(left);                                                            \
            Value y = {*right, is_constant ? pc->c : RB->tag};                                     \
            if (UNLIKELY(!is_safe_as_float(x) || !is_safe_as_float(y)))                            \
                DELEGATE(order_slowly);                                                            \
            BRANCH_ON(IS_ORDERED(operation, as_float(x), as_float(y)));                            \
        }                                                                                          \
        if (!mode_accepts(mode, left, RB, is_constant))                                            \
            DELEGATE(order_slowly);                                                                \
        BRANCH_ON((mode) <= MODE_KNOWN_INTEGER                                                     \
                      ? IS_ORDERED(operation, left->as.integer, right->integer)                    \
                      : IS_ORDERED(operation, left->as.number, right->number));                    \
    }

ORDER_OPCODES(ORDER_HANDLER)

/* Operands that are not simply identical, or simply different. */
HANDLER(equal_with_care)
{
    Value left = value_load(RA);
    Value right = value_load(RB);
    if (left.tag != right.tag) {
        if (UNLIKELY(is_number(left) && is_number(right)))
            DELEGATE(equal_slowly);
        DISPATCH(jump_target(pc, pc->no));
    }
    if (left.tag == TAG_FLOAT)
        BRANCH_ON(left.as.number == right.as.number);
    if (left.tag <= TAG_TRUE || left.as.integer == right.as.integer)
        DISPATCH(jump_target(pc, pc->yes));
    if (left.tag == TAG_TABLE && !table_may_have(left.as.table, EVENT_EQ) &&
        !table_may_have(right.as.table, EVENT_EQ))
        DISPATCH(jump_target(pc, pc->no));
    DELEGATE(equal_slowly);
}

OPCODE(EQ)
{
    const Value *left = RA;
    const Value *right = RB;
    if (left->tag != right->tag || (left->tag != TAG_INTEGER && left->tag != TAG_STRING))
        DELEGATE(equal_with_care);
    BRANCH_ON(left->as.integer == right->as.integer);
}

HANDLER(equal_to_other_type)
{
    BRANCH_ON(RA->tag == TAG_FLOAT && pc->c == TAG_INTEGER && float_fits_integer(RA->as.number) &&
              (int64_t)RA->as.number == pc->k.integer && RA->as.number == (double)pc->k.integer);
}

OPCODE(EQ_K)
{
    if (UNLIKELY(RA->tag != pc->c))
        DELEGATE(equal_to_other_type);
    BRANCH_ON(RA->as.integer == pc->k.integer);
}

OPCODE(TEST)
{
    BRANCH_ON(RA->tag > TAG_FALSE);
}

OPCODE(IS)
{
    BRANCH_ON(RA->tag == pc->c);
}

OPCODE(JUMP)
{
    DISPATCH(jump_target(pc, pc->yes));
}

/* An integer loop's limit is replaced by its exact last value, so the counter cannot overflow. */
OPCODE(FOR_PREPARE)
{
    const Value *loop = RA;
    if (UNLIKELY(loop[0].tag != TAG_INTEGER || loop[1].tag != TAG_INTEGER ||
                 loop[2].tag != TAG_INTEGER || loop[2].as.integer != 1))
        DELEGATE(for_prepare_slowly);
    BRANCH_ON(loop[0].as.integer <= loop[1].as.integer);
}

OPCODE(FOR_LOOP_II)
{
    Value *loop = RA;
    if (UNLIKELY(loop[0].as.integer == loop[1].as.integer))
        NEXT();
    loop[0].as.integer += loop[2].as.integer;
#if PBVM_LOOP_STORES_TAG
    *(volatile Tag *)&loop[0].tag = TAG_INTEGER;
#endif
    DISPATCH(jump_target(pc, pc->yes));
}

HANDLER(for_loop_in_floats)
{
    Value *loop = RA;
    double step = loop[2].as.number;
    double next = loop[0].as.number + step;
    if (!(step > 0 ? next <= loop[1].as.number : next >= loop[1].as.number))
        NEXT();
    loop[0].as.number = next;
    DISPATCH(jump_target(pc, pc->yes));
}

OPCODE(FOR_LOOP)
{
    if (UNLIKELY(RA[2].tag != TAG_INTEGER))
        DELEGATE(for_loop_in_floats);
    DELEGATE(op_FOR_LOOP_II);
}

#endif
