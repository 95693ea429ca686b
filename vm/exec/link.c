/* Gives instructions their handlers. */
#include "vm/exec/link.h"

#include "vm/exec/handlers.h"
#include "vm/exec/profile.h"

static void link_instruction(const Vm *vm, Instruction *instruction)
{
    Fusion fusion = vm->options.level == '0' ? FUSION_NONE : fusion_at(instruction);
    if (vm->profile)
        instruction->run = profile_handler;
    else
        instruction->run = fusion ? fusion_handlers[fusion] : opcode_handlers[instruction->op];
}

static void link_code(const Vm *vm, Code *code)
{
    if (code->is_linked)
        return;
    code->is_linked = true;
    for (uint32_t i = 0; i < code->count; i++) {
        Instruction *instruction = &code->instructions[i];
        link_instruction(vm, instruction);
        if (instruction->op == OP_CALL_CLONE || instruction->op == OP_GUARD)
            link_code(vm, instruction->code);
    }
}

void link_stubs(Vm *vm)
{
    for (int i = 0; i < CONTINUATION_COUNT; i++) {
        vm->stubs[i][0] = (Instruction){.op = OP_AWAIT, .b = (uint16_t)i, .c = WANT_ALL};
        vm->stubs[i][1] =
            (Instruction){.run = opcode_handlers[OP_CONTINUE], .op = OP_CONTINUE, .b = (uint16_t)i};
    }
    vm->stubs[THEN_RETURN_TO_C][1].run = handle_return_to_c;
    vm->in_builtin = (Instruction){.run = opcode_handlers[OP_BUILTIN], .op = OP_BUILTIN};
    vm->entering = vm->in_builtin;
}

void link_prepare(Vm *vm, Proto *proto, const Value *arguments)
{
    (void)arguments;
    link_code(vm, proto->source_code);
    proto->is_optimized = true;
    if (!proto->is_vararg)
        proto->fast_arity = proto->parameter_count;
}

void link_set_mode(Vm *vm, Instruction *instruction, Mode mode)
{
    instruction_set_mode(instruction, mode);
    link_instruction(vm, instruction);
    link_instruction(vm, instruction - 1);
}
