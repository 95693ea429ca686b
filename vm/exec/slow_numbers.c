/* Slow paths of arithmetic, comparisons and numeric loops. */
#include "vm/exec/access.h"
#include "vm/exec/frames.h"
#include "vm/exec/link.h"
#include "vm/exec/slow.h"
#include "vm/runtime/debug_info.h"
#include "vm/runtime/error.h"
#include "vm/runtime/meta.h"
#include "vm/runtime/number.h"

/* A wrong guess of integers becomes one of floats, if that fits. Any other becomes mixed. */
static void improve_guess(Vm *vm, Value left, Value right)
{
    const OpcodeInfo *info = &opcode_info[vm->pc->op];
    bool has_constant = info->operands & HAS_CONSTANT;
    if (info->operation == OPERATOR_NONE || operator_is_bitwise(info->operation) ||
        (info->mode != MODE_GUESS_INTEGER && info->mode != MODE_GUESS_FLOAT))
        return;
    bool are_floats = left.tag == TAG_FLOAT && (has_constant || right.tag == TAG_FLOAT);
    link_set_mode(vm, vm->pc,
                  are_floats && info->mode == MODE_GUESS_INTEGER ? MODE_GUESS_FLOAT : MODE_MIXED);
}

static _Noreturn void fail_arithmetic(Vm *vm, Operator operation, const Value operands[2])
{
    if (!is_number(operands[0]) || !is_number(operands[1])) {
        int culprit = is_number(operands[0]);
        error_bad_operand(vm,
                          operator_is_bitwise(operation) ? "perform bitwise operation on"
                                                         : "perform arithmetic on",
                          operands[culprit], culprit);
    }
    if (operator_divides(operation))
        error_raise(vm, "%s", number_division_error(operation));
    int64_t integer;
    OperandName name = debug_operand_name(vm, number_to_integer(operands[0], &integer));
    error_raise(vm, "number%s has no integer representation", debug_describe(vm, name));
}

void slow_arithmetic(Vm *vm)
{
    const Instruction *pc = vm->pc;
    Operator operation = opcode_info[pc->op].operation;
    Value left = operand_at(vm, pc->b);
    Value right = left;
    if (operation == OPERATOR_NONE)
        operation = pc->op == OP_NEGATE ? OPERATOR_NEGATE : OPERATOR_BNOT;
    else
        right = operands_of(pc) & HAS_CONSTANT ? instruction_constant(pc) : operand_at(vm, pc->c);
    bool is_swapped = operands_of(pc) & HAS_CONSTANT && pc->c & CONSTANT_WAS_LEFT;
    const Value operands[] = {is_swapped ? right : left, is_swapped ? left : right};
    if (is_number(left) && is_number(right)) {
        Value result = number_apply(operation, left, right);
        if (!is_nil(result)) {
            improve_guess(vm, left, right);
            finish_with(vm, result);
            return;
        }
        if (!operator_is_bitwise(operation))
            fail_arithmetic(vm, operation, operands);
    }
    Value metamethod = access_binary_metamethod(vm, (Event)operation, operands[0], operands[1]);
    if (is_nil(metamethod))
        fail_arithmetic(vm, operation, operands);
    frame_call_then(vm, THEN_STORE, metamethod, 2, operands);
}

void slow_order(Vm *vm)
{
    const Instruction *pc = vm->pc;
    Operator operation = opcode_info[pc->op].operation;
    Value left = operand_at(vm, pc->a);
    Value right = operands_of(pc) & HAS_CONSTANT ? instruction_constant(pc) : operand_at(vm, pc->b);
    if (is_number(left) && is_number(right))
        improve_guess(vm, left, right);
    bool is_swapped = operation >= OPERATOR_GT;
    const Value operands[] = {is_swapped ? right : left, is_swapped ? left : right};
    bool truth = false;
    Value metamethod = access_try_order(vm, is_swapped ? operator_mirror(operation) : operation,
                                        operands[0], operands[1], &truth);
    if (is_nil(metamethod))
        finish_branch(vm, truth);
    else
        frame_call_then(vm, THEN_BRANCH, metamethod, 2, operands);
}

void slow_equal(Vm *vm)
{
    const Value operands[] = {operand_at(vm, vm->pc->a), operand_at(vm, vm->pc->b)};
    bool are_equal = values_are_equal(operands[0], operands[1]);
    Value metamethod = nil_value();
    if (!are_equal && operands[0].tag == operands[1].tag &&
        (operands[0].tag == TAG_TABLE || operands[0].tag == TAG_USERDATA))
        metamethod = access_binary_metamethod(vm, EVENT_EQ, operands[0], operands[1]);
    if (is_nil(metamethod))
        finish_branch(vm, are_equal);
    else
        frame_call_then(vm, THEN_BRANCH, metamethod, 2, operands);
}

static Value loop_number(Vm *vm, Value value, const char *what)
{
    Value number = number_coerce(value);
    if (is_nil(number))
        error_raise(vm, "bad 'for' %s (number expected, got %s)", what, meta_type_name(vm, value));
    return number;
}

/* Turns the limit into the loop's last value. Returns false if it has no turns. */
static bool prepare_integer_loop(Value *loop, Value limit)
{
    int64_t first = loop[0].as.integer;
    int64_t step = loop[2].as.integer;
    int64_t bound = limit.as.integer;
    if (limit.tag == TAG_FLOAT) {
        double rounded = step > 0 ? floor(limit.as.number) : ceil(limit.as.number);
        if (!float_to_integer(rounded, &bound)) {
            if (!(step > 0 ? rounded > 0 : rounded < 0))
                return false;
            bound = step > 0 ? INT64_MAX : INT64_MIN;
        }
    }
    if (step > 0 ? first > bound : first < bound)
        return false;
    uint64_t span =
        step > 0 ? (uint64_t)bound - (uint64_t)first : (uint64_t)first - (uint64_t)bound;
    uint64_t stride = step > 0 ? (uint64_t)step : -(uint64_t)step;
    uint64_t turns = stride == 1 ? span : span / stride;
    value_store(&loop[1], integer_value((int64_t)((uint64_t)first + turns * (uint64_t)step)));
    return true;
}

void slow_for_prepare(Vm *vm)
{
    Value *loop = register_a(vm);
    bool counts_in_integers = loop[0].tag == TAG_INTEGER && loop[2].tag == TAG_INTEGER;
    if (counts_in_integers && loop[2].as.integer == 0)
        error_raise(vm, "'for' step is zero");
    Value limit = loop_number(vm, value_load(&loop[1]), "limit");
    if (counts_in_integers) {
        finish_branch(vm, prepare_integer_loop(loop, limit));
        return;
    }
    double step = as_float(loop_number(vm, loop[2], "step"));
    double first = as_float(loop_number(vm, loop[0], "initial value"));
    if (step == 0)
        error_raise(vm, "'for' step is zero");
    loop[0] = float_value(first);
    loop[1] = float_value(as_float(limit));
    loop[2] = float_value(step);
    finish_branch(vm, !(step > 0 ? as_float(limit) < first : first < as_float(limit)));
}
