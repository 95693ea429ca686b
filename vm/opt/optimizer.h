/* The optimizer's interface. docs/vm-optimizer.md describes the passes and their limits.
 *
 * It adds bodies to prototypes and never changes one, so frames that are running stay valid. It
 * raises no error: where memory is short, a function just stays as it was compiled. */
#ifndef VM_OPT_OPTIMIZER_H
#define VM_OPT_OPTIMIZER_H

#include "vm/runtime/vm.h"

/* Gives the instructions of a new body their handlers. */
typedef void Linker(const Vm *vm, Code *code);

/* Notes the types in a call that enters the function as it was compiled. */
void optimizer_observe(Proto *proto, const Value *arguments, ptrdiff_t count);

/* Returns the body that calls should enter from now on, or NULL. May raise proto->frame_bytes. */
Code *optimize_function(Vm *vm, Proto *proto, Linker *link);

/* Builds the bodies of all functions in a chunk ahead of need, so that reports cover every call. */
void optimize_chunk(Vm *vm, Proto *chunk, Linker *link);

/* Where a frame that has reached `head`, the start of a loop as it was compiled, can go on in
 * optimized code. NULL if nowhere. */
Instruction *optimizer_loop_entry(const Proto *proto, const Instruction *head);

/* The name of pass `index`, in the order in which they run, or NULL after the last. */
const char *optimizer_pass_name(int index);

#endif
