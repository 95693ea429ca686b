/* The infer pass: gives operators the modes that check no tags. */
#include "vm/opt/flow.h"
#include "vm/opt/passes.h"
#include "vm/runtime/number.h"

static void choose_mode(Instruction *instruction, const Fact *facts)
{
    Fact operands[2];
    facts_of_operands(instruction, facts, operands);
    if (!fact_is_number(operands[0]) || !fact_is_number(operands[1]))
        return;
    bool has_floats = operands[0].tag == TAG_FLOAT &&
                      (operands[1].tag == TAG_FLOAT || operands_of(instruction) & HAS_CONSTANT);
    if (operands[0].tag == TAG_INTEGER && operands[1].tag == TAG_INTEGER)
        instruction_set_mode(instruction, MODE_KNOWN_INTEGER);
    else if (!operator_is_bitwise(opcode_info[instruction->op].operation))
        instruction_set_mode(instruction, has_floats ? MODE_KNOWN_FLOAT : MODE_MIXED);
}

void infer_node(void *data, Body *body, Node *node, const Fact *facts)
{
    (void)data;
    (void)body;
    Instruction *instruction = &node->instruction;
    int target = facts_decide_branch(instruction, facts);
    if (target >= 0)
        *node = node_jump(node, target);
    else if (opcode_info[instruction->op].operation != OPERATOR_NONE)
        choose_mode(instruction, facts);
    else if (instruction->op == OP_FOR_LOOP &&
             fact_tag(facts[register_at(instruction->a) + 2]) == TAG_INTEGER)
        instruction->op = OP_FOR_LOOP_II;
}

void pass_infer(Session *session, Body *body)
{
    flow_visit(session, body, infer_node, NULL);
    body_compact(&session->arena, body);
}
