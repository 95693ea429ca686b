/* Gives instructions their handlers. */
#include "vm/exec/link.h"

#include "vm/exec/dispatch.h"
#include "vm/exec/handlers.h"
#include "vm/exec/profile.h"
#include "vm/opt/optimizer.h"

enum {
    /* Calls and turns for each instruction, so that a function has run for about as long as it
     * will take to optimize. */
    WARM_UP_FACTOR = 100
};

static void warm_loop(Vm *vm);

SLOW_PATH(warm_loop_slowly, warm_loop)

/* Stands at the head of each loop in code as it was compiled. */
HANDLER(count_turn)
{
    Proto *proto = frame_function(base)->as.closure->proto;
    if (UNLIKELY(proto->warm_up == 0))
        DELEGATE(warm_loop_slowly);
    proto->warm_up--;
    DELEGATE((vm->profile ? profile_handler : opcode_handlers[pc->op]));
}

static Handler handler_for(const Vm *vm, const Instruction *pc)
{
    if (vm->profile)
        return profile_handler;
    bool may_be_last = operands_of(pc) & STOPS || pc->op == OP_GUARD;
    bool can_fuse = vm->options.level != '0' && !may_be_last && pc[1].run != count_turn;
    Fusion fusion = can_fuse ? fusion_of(pc, pc + 1) : FUSION_NONE;
    return fusion ? fusion_handlers[fusion] : opcode_handlers[pc->op];
}

static void link_instruction(const Vm *vm, Instruction *pc)
{
    if (pc->run != count_turn)
        pc->run = handler_for(vm, pc);
}

static void link_optimized(const Vm *vm, Code *code)
{
    for (uint32_t i = code->count; i-- > 0;)
        code->instructions[i].run = handler_for(vm, &code->instructions[i]);
}

static void link_source(const Vm *vm, Code *code)
{
    bool counts_turns = vm->options.level != '0';
    for (Instruction *pc = code->instructions + code->count; pc-- > code->instructions;) {
        if (counts_turns && operands_of(pc) & HAS_YES && pc->yes <= 0)
            jump_target(pc, pc->yes)->run = count_turn;
        if (counts_turns && operands_of(pc) & HAS_NO && pc->no <= 0)
            jump_target(pc, pc->no)->run = count_turn;
        link_instruction(vm, pc);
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

static void settle(Vm *vm, Proto *proto)
{
    Code *code = vm->options.level == '0' ? NULL : optimize_function(vm, proto, link_optimized);
    if (code)
        proto->entry = code->instructions;
    proto->is_settled = true;
    if (!proto->is_vararg)
        proto->fast_arity = proto->parameter_count;
}

/* Moves the running frame into optimized code, which has the same registers and maybe more. */
static void warm_loop(Vm *vm)
{
    Proto *proto = frame_function(vm->base)->as.closure->proto;
    if (!proto->is_settled)
        settle(vm, proto);
    Instruction *entry = optimizer_loop_entry(proto, vm->pc);
    if (entry && stack_try_reserve(vm, vm->running, (size_t)register_at(proto->frame_bytes)))
        vm->pc = entry;
    else
        vm->pc->run = handler_for(vm, vm->pc);
}

static void link_first_call(Vm *vm, Proto *proto)
{
    const Options *options = &vm->options;
    link_source(vm, proto->source_code);
    proto->is_linked = true;
    if (options->level == '0')
        return;
    int64_t by_size = WARM_UP_FACTOR * (int64_t)proto->source_code->count;
    proto->warm_up = options->warm_up >= 0 ? options->warm_up : by_size;
    if (proto->first_line == 0 && (options->remarks || options->print_after))
        optimize_chunk(vm, proto, link_optimized);
}

void link_prepare(Vm *vm, Proto *proto)
{
    if (!proto->is_linked)
        link_first_call(vm, proto);
    optimizer_observe(proto, vm->base, vm->top - vm->base);
    if (proto->warm_up > 0)
        proto->warm_up--;
    else
        settle(vm, proto);
}

void link_set_mode(Vm *vm, Instruction *instruction, Mode mode)
{
    instruction_set_mode(instruction, mode);
    link_instruction(vm, instruction);
    link_instruction(vm, instruction - 1);
}
