/* The meaning of instructions, in terms of facts. */
#include "vm/opt/facts.h"

#include "vm/runtime/number.h"

#include <string.h>

Fact fact_of_tag(unsigned tag)
{
    if (tag == TAG_UNKNOWN)
        return (Fact){0};
    return (Fact){.certainty = tag <= TAG_TRUE ? KNOWS_VALUE : KNOWS_TAG, .tag = (uint8_t)tag};
}

Fact fact_of_constant(Value constant)
{
    if (constant.tag <= TAG_TRUE || constant.tag == TAG_UNKNOWN)
        return fact_of_tag((unsigned)constant.tag);
    return (Fact){.as = constant.as, .certainty = KNOWS_VALUE, .tag = (uint8_t)constant.tag};
}

static Fact fact_of_function(Proto *proto)
{
    return (Fact){.as.proto = proto, .certainty = KNOWS_VALUE, .tag = TAG_CLOSURE};
}

bool fact_merge(Fact *fact, Fact other)
{
    Fact before = *fact;
    if (fact_tag(*fact) != fact_tag(other))
        fact->certainty = KNOWS_NOTHING;
    else if (fact->certainty == KNOWS_VALUE &&
             (other.certainty != KNOWS_VALUE || other.as.integer != fact->as.integer))
        fact->certainty = KNOWS_TAG;
    if (fact->copy_of != other.copy_of)
        fact->copy_of = 0;
    return fact->certainty != before.certainty || fact->copy_of != before.copy_of;
}

void facts_of_operands(const Instruction *instruction, const Fact *facts, Fact operands[2])
{
    unsigned flags = operands_of(instruction);
    operands[0] = facts[register_at(flags & SETS_A ? instruction->b : instruction->a)];
    if (flags & HAS_CONSTANT)
        operands[1] = fact_of_constant(instruction_constant(instruction));
    else
        operands[1] = facts[register_at(flags & READS_C ? instruction->c : instruction->b)];
}

static Operator operator_of(const Instruction *instruction)
{
    if (instruction->op == OP_NEGATE || instruction->op == OP_BNOT)
        return instruction->op == OP_NEGATE ? OPERATOR_NEGATE : OPERATOR_BNOT;
    return opcode_info[instruction->op].operation;
}

static bool is_integer(Fact fact)
{
    return fact_tag(fact) == TAG_INTEGER;
}

static bool is_nonzero_integer(Fact fact)
{
    return is_integer(fact) && fact_is_constant(fact) && fact.as.integer != 0;
}

static bool is_text(Fact fact)
{
    return fact_tag(fact) == TAG_STRING || fact_tag(fact) == TAG_LONG_STRING;
}

/* The tag of an operator's result, if it has one at all. A bitwise operator on floats may call a
 * metamethod, as may any operator on anything else. */
static unsigned tag_of_result(Operator operation, const Fact operands[2])
{
    bool are_integers = is_integer(operands[0]) && is_integer(operands[1]);
    if (are_integers && !operator_gives_float(operation))
        return TAG_INTEGER;
    bool are_numbers = fact_is_number(operands[0]) && fact_is_number(operands[1]);
    return are_numbers && !operator_is_bitwise(operation) ? TAG_FLOAT : TAG_UNKNOWN;
}

static bool may_have_equality_metamethod(Fact fact)
{
    return fact_tag(fact) == TAG_UNKNOWN || fact.tag == TAG_TABLE || fact.tag == TAG_USERDATA;
}

bool facts_make_safe(const Instruction *instruction, const Fact *facts)
{
    const Fact *a = &facts[register_at(instruction->a)];
    Fact operands[2];
    switch (instruction->op) {
    case OP_FOR_LOOP:
    case OP_FOR_LOOP_II:
    case OP_RETURN_NONE:
    case OP_RETURN_K:
    case OP_RETURN_ONE:
    case OP_RETURN:
        return true;
    case OP_FOR_PREPARE:
        return fact_is_number(a[0]) && fact_is_number(a[1]) && is_nonzero_integer(a[2]);
    case OP_LENGTH:
        return is_text(facts[register_at(instruction->b)]);
    case OP_EQ:
        facts_of_operands(instruction, facts, operands);
        return !may_have_equality_metamethod(operands[0]) ||
               !may_have_equality_metamethod(operands[1]);
    default:
        break;
    }
    Operator operation = operator_of(instruction);
    if (operation == OPERATOR_NONE)
        return operands_of(instruction) & PURE;
    facts_of_operands(instruction, facts, operands);
    unsigned tag = tag_of_result(operation, operands);
    if (tag == TAG_INTEGER && operator_divides(operation))
        return is_nonzero_integer(operands[1]);
    return tag != TAG_UNKNOWN;
}

static Fact apply_operator(const Instruction *instruction, const Fact *facts)
{
    Fact operands[2];
    facts_of_operands(instruction, facts, operands);
    Operator operation = operator_of(instruction);
    unsigned tag = tag_of_result(operation, operands);
    if (tag == TAG_UNKNOWN || !fact_is_constant(operands[0]) || !fact_is_constant(operands[1]))
        return fact_of_tag(tag);
    Value result = number_apply(operation, fact_value(operands[0]), fact_value(operands[1]));
    /* The sign of a NaN can be printed, and depends on the order of the operands. */
    bool is_plain = !is_nil(result) && !isnan(as_float(result));
    return is_plain ? fact_of_constant(result) : fact_of_tag(tag);
}

static Fact measure(Fact text)
{
    if (!is_text(text))
        return (Fact){0};
    return fact_is_constant(text) ? fact_of_constant(integer_value(text.as.string->length))
                                  : fact_of_tag(TAG_INTEGER);
}

static Fact negate_truth(Fact operand)
{
    if (operand.certainty == KNOWS_NOTHING)
        return (Fact){0};
    return fact_of_tag(operand.tag > TAG_FALSE ? TAG_FALSE : TAG_TRUE);
}

static Fact copy(const Fact *facts, int target, int source)
{
    Fact fact = facts[source];
    if (!fact.copy_of)
        fact.copy_of = (uint8_t)(source + 1);
    if (fact.copy_of > target)
        fact.copy_of = 0;
    return fact;
}

Fact facts_give_result(const Proto *proto, const Instruction *instruction, const Fact *facts)
{
    int b = register_at(instruction->b);
    switch (instruction->op) {
    case OP_MOVE:
        return copy(facts, register_at(instruction->a), b);
    case OP_LOAD:
        return fact_of_constant(instruction_constant(instruction));
    case OP_GET_UPVALUE:
        return proto->captures[b].function ? fact_of_function(proto->captures[b].function)
                                           : fact_of_constant(proto->captures[b].constant);
    case OP_CLOSURE:
        return fact_of_function(instruction->k.proto);
    case OP_NEW_TABLE:
        return fact_of_tag(TAG_TABLE);
    case OP_LENGTH:
        return measure(facts[b]);
    case OP_NOT:
        return negate_truth(facts[b]);
    default:
        return operator_of(instruction) == OPERATOR_NONE ? (Fact){0}
                                                         : apply_operator(instruction, facts);
    }
}

static int go_by(const Instruction *branch, bool truth)
{
    return truth ? branch->yes : branch->no;
}

static int decide_equality(const Instruction *branch, const Fact operands[2])
{
    if (fact_is_constant(operands[0]) && fact_is_constant(operands[1]))
        return go_by(branch, values_are_equal(fact_value(operands[0]), fact_value(operands[1])));
    bool differ = operands[1].certainty != KNOWS_NOTHING && operands[0].tag != operands[1].tag &&
                  !(fact_is_number(operands[0]) && fact_is_number(operands[1]));
    return differ ? branch->no : -1;
}

int facts_decide_branch(const Instruction *instruction, const Fact *facts)
{
    unsigned flags = operands_of(instruction);
    Fact a = facts[register_at(instruction->a)];
    if (!(flags & HAS_NO) || flags & SPANS || a.certainty == KNOWS_NOTHING)
        return -1;
    if (instruction->op == OP_TEST || instruction->op == OP_IS)
        return go_by(instruction,
                     instruction->op == OP_TEST ? a.tag > TAG_FALSE : a.tag == instruction->c);
    Fact operands[2];
    facts_of_operands(instruction, facts, operands);
    if (instruction->op == OP_EQ || instruction->op == OP_EQ_K)
        return decide_equality(instruction, operands);
    for (int i = 0; i < 2; i++)
        if (!fact_is_number(operands[i]) || !fact_is_constant(operands[i]))
            return -1;
    return go_by(instruction, number_compare(operator_of(instruction), fact_value(operands[0]),
                                             fact_value(operands[1])));
}

/* A loop counts in integers if its start and its step are integers. Otherwise all three of its
 * registers become floats. */
static unsigned tag_of_loop(const Instruction *instruction, const Fact *loop)
{
    if (instruction->op != OP_FOR_PREPARE)
        return fact_tag(loop[2]);
    if (is_integer(loop[0]) && is_integer(loop[2]))
        return TAG_INTEGER;
    return fact_tag(loop[0]) == TAG_FLOAT || fact_tag(loop[2]) == TAG_FLOAT ? TAG_FLOAT
                                                                            : TAG_UNKNOWN;
}

static void store(const Body *body, Fact *facts, int target, Fact fact)
{
    facts[target] = fact;
    for (int i = target + 1; i < body->registers; i++)
        if (facts[i].copy_of == target + 1)
            facts[i].copy_of = 0;
}

void facts_step(const Body *body, Node *node, Fact *facts)
{
    const Instruction *instruction = &node->instruction;
    int a = register_at(instruction->a);
    bool sets_a = operands_of(instruction) & SETS_A;
    bool counts = instruction->op >= OP_FOR_PREPARE && instruction->op <= OP_FOR_LOOP_II;
    Fact result = {0};
    if (sets_a)
        result = facts_give_result(body->proto, instruction, facts);
    else if (counts)
        result = fact_of_tag(tag_of_loop(instruction, &facts[a]));
    node->is_safe = facts_make_safe(instruction, facts);

    int first = node_clobbers_from(node);
    if (first < body->registers)
        memset(&facts[first], 0, (size_t)(body->registers - first) * sizeof(Fact));
    if (sets_a)
        store(body, facts, a, result);
    else if (counts)
        facts[a] = facts[a + 1] = facts[a + 2] = result;
}
