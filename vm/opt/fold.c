/* The fold pass: constants, copies and jumps. */
#include "vm/opt/flow.h"
#include "vm/opt/passes.h"
#include "vm/runtime/number.h"

enum {
    FOLD_ROUNDS = 3,
    JUMP_CHAIN_LIMIT = 8 /* jumps may form a cycle */
};

static void read_original(uint16_t *operand, const Fact *facts)
{
    int original = facts[register_at(*operand)].copy_of;
    if (original)
        *operand = offset_of_register(original - 1);
}

/* NEW_BOX and DEFER are about their register, not its value. */
static void read_originals(Instruction *instruction, const Fact *facts)
{
    unsigned operands = operands_of(instruction);
    if (operands & READS_A && instruction->op != OP_NEW_BOX && instruction->op != OP_DEFER)
        read_original(&instruction->a, facts);
    if (operands & READS_B)
        read_original(&instruction->b, facts);
    if (operands & READS_C)
        read_original(&instruction->c, facts);
}

static void set_constant(Instruction *instruction, Opcode op, Fact constant)
{
    instruction->op = (uint8_t)op;
    instruction->k = constant.as;
    instruction->c = constant.tag;
}

static bool suits_operator(Operator operation, Fact operand)
{
    if (!fact_is_constant(operand) || !fact_is_number(operand))
        return false;
    if (operand.tag == TAG_FLOAT)
        return !operator_is_bitwise(operation) && !isnan(operand.as.number);
    return !operator_divides(operation) || operand.as.integer > 0;
}

/* Turns an operator on two registers into one on a register and a constant. */
static void fold_operator(Instruction *instruction, const Fact *facts)
{
    OpcodeInfo info = opcode_info[instruction->op];
    Operator operation = info.operation;
    bool compares = info.operands == COMPARE;
    Fact operands[2];
    facts_of_operands(instruction, facts, operands);
    bool swaps = !suits_operator(operation, operands[1]);
    if (swaps && (!suits_operator(operation, operands[0]) ||
                  !(compares || operation == OPERATOR_ADD || operation == OPERATOR_MUL)))
        return;
    if (swaps && compares) {
        instruction->a = instruction->b;
        operation = operator_mirror(operation);
    } else if (swaps) {
        instruction->b = instruction->c;
    }
    Fact constant = operands[!swaps];
    set_constant(instruction, opcode_for(operation, compares ? COMPARE_K : BINARY_K), constant);
    if (swaps && !compares)
        instruction->c |= CONSTANT_WAS_LEFT;
    if (constant.tag == TAG_FLOAT)
        instruction_set_mode(instruction, MODE_GUESS_FLOAT);
}

/* Whether equality with it comes down to comparing a tag and a payload. */
static bool is_plain_constant(Fact fact)
{
    return fact_is_constant(fact) && fact.tag != TAG_FLOAT && fact.tag != TAG_LONG_STRING;
}

static void fold_equality(Instruction *instruction, const Fact *facts)
{
    Fact operands[2];
    facts_of_operands(instruction, facts, operands);
    bool swaps = !is_plain_constant(operands[1]);
    Fact constant = operands[!swaps];
    if (!is_plain_constant(constant))
        return;
    if (swaps)
        instruction->a = instruction->b;
    set_constant(instruction, constant.tag <= TAG_TRUE ? OP_IS : OP_EQ_K, constant);
}

static void fold_operands(Instruction *instruction, const Fact *facts)
{
    const OpcodeInfo *info = &opcode_info[instruction->op];
    if (info->operation != OPERATOR_NONE && !(info->operands & HAS_CONSTANT)) {
        fold_operator(instruction, facts);
    } else if (instruction->op == OP_EQ) {
        fold_equality(instruction, facts);
    } else if (instruction->op == OP_GET_INDEX || instruction->op == OP_SET_INDEX) {
        Fact key = facts[register_at(instruction->c)];
        if (fact_is_constant(key) && key.tag == TAG_INTEGER && key.as.integer > 0)
            set_constant(instruction, instruction->op == OP_GET_INDEX ? OP_GET_ITEM : OP_SET_ITEM,
                         key);
    }
}

/* Sends a jump past the branches that it decides. Every path into a loop's head must stay, since
 * what is inferred there has to hold for a frame that arrives by any of them. */
static bool skip_decided(const Body *body, Instruction *jump, const Fact *facts)
{
    int first = jump->yes;
    for (int i = 0; i < JUMP_CHAIN_LIMIT && !body->nodes[jump->yes].is_loop_head; i++) {
        int target = facts_decide_branch(&body->nodes[jump->yes].instruction, facts);
        if (target < 0)
            break;
        jump->yes = target;
    }
    return jump->yes != first;
}

/* A remainder has the sign of its divisor, so this holds for negative numbers too. */
static void avoid_division(Instruction *instruction)
{
    if (instruction->op == OP_MOD_K_II &&
        !(instruction->k.integer & (instruction->k.integer - 1))) {
        instruction->op = OP_BAND_K_II;
        instruction->k.integer--;
    }
}

static void fold_node(void *data, Body *body, Node *node, const Fact *facts)
{
    bool *has_skipped = data;
    Instruction *instruction = &node->instruction;
    if (operands_of(instruction) & SETS_A && facts_make_safe(instruction, facts)) {
        Fact result = facts_give_result(body->proto, instruction, facts);
        if (fact_is_constant(result))
            *node = node_load(node, register_at(instruction->a), fact_value(result));
    }
    if (instruction->op == OP_RETURN_ONE && fact_is_constant(facts[register_at(instruction->a)]))
        set_constant(instruction, OP_RETURN_K, facts[register_at(instruction->a)]);
    read_originals(instruction, facts);
    fold_operands(instruction, facts);
    infer_node(NULL, body, node, facts);
    avoid_division(instruction);
    if (instruction->op == OP_JUMP)
        *has_skipped |= skip_decided(body, instruction, facts);
}

static int32_t final_target(const Body *body, int32_t index)
{
    for (int i = 0; i < JUMP_CHAIN_LIMIT; i++) {
        const Node *node = &body->nodes[index];
        if (node->instruction.op != OP_JUMP || node->is_loop_head)
            break;
        index = node->instruction.yes;
    }
    return index;
}

/* A jump to a node that never goes on to the next one becomes a copy of that node. */
static void shorten_jumps(Body *body)
{
    for (Node *node = body->nodes; node < body->nodes + body->count; node++) {
        Instruction *instruction = &node->instruction;
        if (operands_of(instruction) & HAS_YES && instruction->op != OP_LOOP_ENTRY)
            instruction->yes = final_target(body, instruction->yes);
        if (operands_of(instruction) & HAS_NO)
            instruction->no = final_target(body, instruction->no);
        if (instruction->op != OP_JUMP)
            continue;
        const Node *target = &body->nodes[instruction->yes];
        if (operands_of(&target->instruction) & STOPS && !target->is_loop_head &&
            !node_is_call(target)) {
            node->instruction = target->instruction;
            node->origin = target->origin;
            node->is_safe = target->is_safe;
        }
    }
}

/* Where a jump now skips a branch, fewer paths meet there, and more may be known. */
void pass_fold(Session *session, Body *body)
{
    bool has_skipped = true;
    for (int round = 0; round < FOLD_ROUNDS && has_skipped; round++) {
        has_skipped = false;
        flow_visit(session, body, fold_node, &has_skipped);
        shorten_jumps(body);
        body_compact(&session->arena, body);
    }
}
