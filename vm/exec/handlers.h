/* The handlers, by opcode and by fused pair. */
#ifndef VM_EXEC_HANDLERS_H
#define VM_EXEC_HANDLERS_H

#include "vm/bytecode/fusion.h"
#include "vm/bytecode/proto.h"

extern const Handler opcode_handlers[OPCODE_COUNT];
extern const Handler fusion_handlers[FUSION_COUNT];

/* Stops the loop in vm_call(). */
HANDLER_CONVENTION void handle_return_to_c(HANDLER_PARAMETERS);

/* Runs a CALL of a builtin in the ordinary way, with a frame. */
HANDLER_CONVENTION void handle_builtin_call(HANDLER_PARAMETERS);

#endif
