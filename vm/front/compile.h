/* The front end's interface: source text in, a function out. */
#ifndef VM_FRONT_COMPILE_H
#define VM_FRONT_COMPILE_H

#include "vm/runtime/vm.h"

/* Compiles `text`, which is followed by a zero byte, to a function with `environment` as its _ENV.
 * Returns NULL, with the message in vm->error, if it cannot. */
Closure *compile(Vm *vm, const char *text, size_t length, String *chunk_name, Value environment);

#endif
