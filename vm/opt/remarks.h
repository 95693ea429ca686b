/* Prints what became of each call, as `--remarks` asks. */
#ifndef VM_OPT_REMARKS_H
#define VM_OPT_REMARKS_H

#include "vm/opt/body.h"

/* One line for a call that `caller` makes. */
void remark_on_call(const Vm *vm, const Body *caller, const Call *call);

/* One line for a guard at the entry of the call's callee. */
void remark_on_guard(const Vm *vm, const Call *guard);

/* "unknown-type" and so on. */
const char *refusal_name(Refusal refusal);

#endif
