/* Closures, builtins, userdata and bodies of code. */
#ifndef VM_RUNTIME_OBJECTS_H
#define VM_RUNTIME_OBJECTS_H

#include "vm/runtime/vm.h"

struct Closure {
    Proto *proto;
    Value upvalues[]; /* copies, or boxes: see Capture */
};

/* A function written in C. Its arguments lie from vm->base to vm->top. It pushes its results and
 * returns their number, or returns BUILTIN_TRANSFERRED after pointing the VM somewhere else. */
typedef int (*BuiltinFunction)(Vm *vm);

enum {
    BUILTIN_TRANSFERRED = -1
};

struct Builtin {
    BuiltinFunction function;
    Handler shortcut; /* tried first by CALL, without a frame; see exec/shortcuts.h */
    size_t upvalue_count;
    Value upvalues[];
};

/* Userdata are the io library's files. */
struct Userdata {
    Table *metatable;
    void *stream;
    int (*close)(Vm *vm, Userdata *file); /* NULL once it is closed */
    bool is_finalizable;
};

ALWAYS_INLINE size_t closure_size(const Proto *proto)
{
    return HEAP_GRAIN + proto->capture_count * sizeof(Value);
}

ALWAYS_INLINE size_t builtin_size(size_t upvalue_count)
{
    return sizeof(Builtin) + upvalue_count * sizeof(Value);
}

/* Upvalues start as nil. */
Closure *closure_new(Vm *vm, Proto *proto);
Value box_new(Vm *vm, Value content);

/* Adds a body to `proto`. Jumps in `instructions` are indexes; the copy has distances. */
Code *code_new(Vm *vm, Proto *proto, const Instruction *instructions, const Origin *origins,
               size_t count);

#endif
