/* Creates closures, boxes and bodies of code. */
#include "vm/runtime/objects.h"

#include <string.h>

Closure *closure_new(Vm *vm, Proto *proto)
{
    Closure *closure = heap_allocate(vm, closure_size(proto));
    closure->proto = proto;
    for (int i = 0; i < proto->capture_count; i++)
        closure->upvalues[i].tag = TAG_NIL;
    return closure;
}

Value box_new(Vm *vm, Value content)
{
    Value *box = heap_allocate(vm, sizeof(Value));
    value_store(box, content);
    return object_value(box, TAG_BOX);
}

Code *code_new(Vm *vm, Proto *proto, const Instruction *instructions, const Origin *origins,
               size_t count)
{
    Code *code = heap_allocate(vm, code_size(count));
    *code = (Code){.next = proto->bodies,
                   .proto = proto,
                   .count = (uint32_t)count,
                   .signature = signature_unknown()};
    proto->bodies = code;
    for (int32_t i = 0; i < (int32_t)count; i++) {
        Instruction *instruction = &code->instructions[i];
        *instruction = instructions[i];
        if (operands_of(instruction) & HAS_YES)
            instruction->yes = (instruction->yes - i) * (int32_t)sizeof(Instruction);
        if (operands_of(instruction) & HAS_NO)
            instruction->no = (instruction->no - i) * (int32_t)sizeof(Instruction);
    }
    memcpy(code_origins(code), origins, count * sizeof(Origin));
    return code;
}
