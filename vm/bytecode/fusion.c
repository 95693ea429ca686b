/* Finds fused pairs. */
#include "vm/bytecode/fusion.h"

#define FUSION_ENTRY(first, second) [OP_##first][OP_##second] = FUSION_##first##_THEN_##second,

_Static_assert(FUSION_COUNT <= UINT8_MAX, "a pair is stored in a byte");

static const uint8_t fusions[OPCODE_COUNT][OPCODE_COUNT] = {FUSED_PAIRS(FUSION_ENTRY)};

/* An opcode that does the same as a known one, after a check that always passes. */
static unsigned checked_twin(unsigned op)
{
    unsigned mode = opcode_info[op].mode;
    return mode == MODE_KNOWN_INTEGER || mode == MODE_KNOWN_FLOAT || op == OP_FOR_LOOP_II ? op - 1
                                                                                          : op;
}

Fusion fusion_of(const Instruction *first, const Instruction *second)
{
    /* A check costs less than a dispatch, so a pair of checked twins will do. */
    const unsigned firsts[] = {first->op, checked_twin(first->op)};
    const unsigned seconds[] = {second->op, checked_twin(second->op)};
    for (int i = 0; i < 4; i++)
        if (fusions[firsts[i / 2]][seconds[i % 2]])
            return fusions[firsts[i / 2]][seconds[i % 2]];
    return FUSION_NONE;
}
