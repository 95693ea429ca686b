/* The pairs of opcodes that run as one handler, saving a dispatch. Both instructions stay in the
 * code, so a jump may land on the second, and an error in either has its own position.
 *
 * The first of a pair is a STEP (see exec/dispatch.h). The pairs are the hottest that
 * `pbvm --profile-ops` shows. */
#ifndef VM_BYTECODE_FUSION_H
#define VM_BYTECODE_FUSION_H

#include "vm/bytecode/proto.h"

// clang-format off
#define FUSED_PAIRS(X) \
    X(MOVE, MOVE) X(MOVE, CALL) X(LOAD, LOAD) X(LOAD, CALL) X(METHOD, CALL) X(METHOD, MOVE) \
    X(GET_FIELD, GET_FIELD) X(GET_FIELD, TEST) X(GET_UPVALUE, MOVE) X(GET_INDEX, TEST)

#define FUSION_ENUMERATOR(first, second) FUSION_##first##_THEN_##second,
typedef enum Fusion { FUSION_NONE, FUSED_PAIRS(FUSION_ENUMERATOR) FUSION_COUNT } Fusion;
// clang-format on

/* The pair that two neighbours make, or FUSION_NONE. */
Fusion fusion_of(const Instruction *first, const Instruction *second);

#endif
