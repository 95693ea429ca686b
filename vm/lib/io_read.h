/* The formats of file:read and file:lines. */
#ifndef VM_LIB_IO_READ_H
#define VM_LIB_IO_READ_H

#include "vm/runtime/vm.h"

#include <stdio.h>

/* Reads `count` bytes, or as many as there are. */
String *io_read_bytes(Vm *vm, FILE *stream, size_t count);

/* Reads by the formats in the arguments from number `first` on, and gives the results. */
int io_read_formats(Vm *vm, FILE *stream, int first);

#endif
