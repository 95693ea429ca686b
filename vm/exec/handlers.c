/* All handlers are compiled together, so that a fused pair can inline both of its halves. */
#include "vm/exec/handlers.h"

#include "vm/exec/ops_calls.h"
#include "vm/exec/ops_fields.h"
#include "vm/exec/ops_numbers.h"
#include "vm/exec/ops_tables.h"
#include "vm/exec/ops_variables.h"

#define FUSED_HANDLER(first, second)                                                               \
    HANDLER(op_##first##_then_##second)                                                            \
    {                                                                                              \
        if (UNLIKELY(!step_##first(vm, pc, base)))                                                 \
            DELEGATE(miss_##first);                                                                \
        pc++;                                                                                      \
        DELEGATE(op_##second);                                                                     \
    }

FUSED_PAIRS(FUSED_HANDLER)

#define OPCODE_HANDLER_ROW(name, ...) op_##name,
#define FUSION_HANDLER_ROW(first, second) op_##first##_then_##second,

const Handler opcode_handlers[OPCODE_COUNT] = {ALL_OPCODES(OPCODE_HANDLER_ROW)};
const Handler fusion_handlers[FUSION_COUNT] = {NULL, FUSED_PAIRS(FUSION_HANDLER_ROW)};
