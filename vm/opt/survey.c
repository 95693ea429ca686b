/* Surveys a function, once, as it was compiled. */
#include "vm/opt/survey.h"

static bool profits_from_types(const Instruction *instruction)
{
    switch (instruction->op) {
    case OP_MOVE:
    case OP_NOT:
    case OP_NEGATE:
    case OP_BNOT:
    case OP_TEST:
    case OP_IS:
    case OP_EQ:
    case OP_EQ_K:
    case OP_RETURN_ONE:
        return true;
    default:
        return opcode_info[instruction->op].operation != OPERATOR_NONE;
    }
}

static void note_use(Proto *proto, unsigned offset)
{
    int index = register_at(offset);
    if (index < proto->parameter_count && index < SIGNATURE_LIMIT)
        proto->findings.typed_parameters |= 1U << index;
}

static void note_uses(Proto *proto, const Instruction *instruction)
{
    unsigned operands = profits_from_types(instruction) ? operands_of(instruction) : 0;
    if (operands & READS_A)
        note_use(proto, instruction->a);
    if (operands & READS_B)
        note_use(proto, instruction->b);
    if (operands & READS_C)
        note_use(proto, instruction->c);
}

static void note_return(Proto *proto, const Instruction *instruction, bool *is_first)
{
    unsigned count = instruction->op == OP_RETURN_OPEN ? WANT_ALL : instruction->b;
    Findings *findings = &proto->findings;
    findings->return_count = *is_first || findings->return_count == count ? count : WANT_ALL;
    *is_first = false;
}

static bool may_end(const Instruction *target, const Instruction *last)
{
    return target == last || target->op == OP_JUMP;
}

/* Every function ends in a RETURN_NONE, which counts only if something leads to it. */
static const Findings *survey(Proto *proto)
{
    if (proto->findings.is_surveyed)
        return &proto->findings;
    proto->findings.is_surveyed = true;
    proto->findings.return_count = WANT_ALL;
    Code *code = proto->source_code;
    Instruction *last = &code->instructions[code->count - 1];
    bool reaches_end = code->count == 1 || !(operands_of(last - 1) & STOPS);
    bool is_first = true;
    for (Instruction *pc = code->instructions; pc < last; pc++) {
        note_uses(proto, pc);
        if (pc->op >= OP_RETURN_NONE && pc->op <= OP_RETURN_OPEN)
            note_return(proto, pc, &is_first);
        if (pc->op == OP_JUMP && operands_of(pc - 1) & STOPS)
            continue; /* only another jump leads here, and may_end() sees that one */
        reaches_end |= (operands_of(pc) & HAS_YES && may_end(jump_target(pc, pc->yes), last)) ||
                       (operands_of(pc) & HAS_NO && may_end(jump_target(pc, pc->no), last));
    }
    if (reaches_end)
        note_return(proto, last, &is_first);
    return &proto->findings;
}

unsigned survey_return_count(Proto *proto)
{
    return survey(proto)->return_count;
}

bool survey_type_matters(Proto *proto, int parameter)
{
    return survey(proto)->typed_parameters >> parameter & 1;
}

Signature survey_trim(Proto *proto, Signature signature)
{
    for (int i = 0; i < SIGNATURE_LIMIT; i++)
        if (!survey_type_matters(proto, i))
            signature.tags[i] = TAG_UNKNOWN;
    return signature;
}
