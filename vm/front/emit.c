/* Registers, labels and instructions of the function being generated. */
#include "vm/front/generator.h"

#include "vm/runtime/objects.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 16,
    INSTRUCTION_LIMIT = 1 << 25, /* keeps the distance of a jump within 32 bits */
    JUMP_CHAIN_LIMIT = 8 /* jumps to jumps are followed this far, since they may form a cycle */
};

void emit_begin(Generator *g, Parser *parser, Output *output, Function *function)
{
    *g = (Generator){.parser = parser,
                     .output = output,
                     .function = function,
                     .first_instruction = output->count,
                     .first_name = output->names.count,
                     .first_label = output->labels.count,
                     .first_child = output->children.count,
                     .frame_size = 1,
                     .line = function->proto->first_line};
    emit_new_label(g); /* so that no label is number 0 */
}

static void grow_code(Generator *g)
{
    Vm *vm = g->parser->lexer.vm;
    Output *output = g->output;
    size_t count = (size_t)output->count;
    size_t capacity = count ? count * 2 : FIRST_CAPACITY;
    if (count == INSTRUCTION_LIMIT)
        lexer_fail_at(&g->parser->lexer, g->line, "function too long (limit is %d instructions)",
                      INSTRUCTION_LIMIT);
    output->code =
        heap_resize(vm, output->code, count * sizeof(Instruction), capacity * sizeof(Instruction));
    output->origins =
        heap_resize(vm, output->origins, count * sizeof(Origin), capacity * sizeof(Origin));
    output->capacity = (int)capacity;
}

void emit_release(Vm *vm, Output *output)
{
    heap_release(&vm->heap, output->code, (size_t)output->capacity * sizeof(Instruction));
    heap_release(&vm->heap, output->origins, (size_t)output->capacity * sizeof(Origin));
}

Instruction *emit(Generator *g, Opcode op, int a, int b)
{
    Output *output = g->output;
    Instruction instruction = {.op = (uint8_t)op,
                               .live = (uint8_t)g->free,
                               .a = offset_of_register(a),
                               .b = offset_of_register(b)};
    if (output->count == output->capacity)
        grow_code(g);
    output->origins[output->count] = (Origin){.line = g->line, .names = -1};
    output->code[output->count] = instruction;
    return &output->code[output->count++];
}

Instruction *emit_branch(Generator *g, Opcode op, int a, int yes, int no)
{
    Instruction *branch = emit(g, op, a, 0);
    branch->yes = yes;
    branch->no = no;
    return branch;
}

void emit_jump(Generator *g, int label)
{
    emit_branch(g, OP_JUMP, 0, label, 0);
}

void emit_move(Generator *g, int to, int from)
{
    if (to != from)
        emit(g, OP_MOVE, to, from);
}

void emit_set_constant(Instruction *instruction, Value value)
{
    instruction->k = value.as;
    instruction->c = (uint16_t)value.tag;
    if (value.tag == TAG_FLOAT && opcode_info[instruction->op].operation != OPERATOR_NONE)
        instruction_set_mode(instruction, MODE_GUESS_FLOAT);
}

void emit_constant(Generator *g, int to, Value value)
{
    emit_set_constant(emit(g, OP_LOAD, to, 0), value);
}

void emit_name(Generator *g, int position, NameKind kind, String *name)
{
    Output *output = g->output;
    Origin *origin = &output->origins[output->count - 1];
    if (origin->names < 0)
        origin->names = output->names.count - g->first_name;
    else
        output->names.items[output->names.count - 1].is_last = false;
    OperandName entry = {name, (uint8_t)kind, (uint8_t)position, .is_last = true};
    VECTOR_ADD(&g->parser->arena, output->names, entry);
}

static bool is_string_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && is_string(expr->value);
}

void emit_name_of(Generator *g, int position, const Expr *operand)
{
    while (operand->kind == EXPR_PARENS)
        operand = operand->left;
    if (operand->kind == EXPR_VARIABLE) {
        emit_name(g, position, operand->upvalue < 0 ? NAME_LOCAL : NAME_UPVALUE,
                  operand->variable->name);
    } else if (is_string_constant(operand)) {
        emit_name(g, position, NAME_CONSTANT, operand->value.as.string);
    } else if (operand->kind == EXPR_METHOD) {
        emit_name(g, position, NAME_METHOD, operand->right->value.as.string);
    } else if (operand->kind == EXPR_INDEX) {
        const Expr *table = operand->left;
        bool is_global = table->kind == EXPR_VARIABLE &&
                         table->variable->name == g->parser->resolver.environment->name;
        emit_name(g, position, is_global ? NAME_GLOBAL : NAME_FIELD,
                  is_string_constant(operand->right) ? operand->right->value.as.string
                                                     : g->parser->lexer.vm->characters['?']);
    }
}

int emit_new_label(Generator *g)
{
    VECTOR_ADD(&g->parser->arena, g->output->labels, 0);
    return g->output->labels.count - 1;
}

void emit_label(Generator *g, int label)
{
    g->output->labels.items[label] = g->output->count - g->first_instruction;
}

int emit_reserve(Generator *g, int count)
{
    if (count > REGISTER_LIMIT - g->free)
        lexer_fail_at(&g->parser->lexer, g->line,
                      "function or expression needs too many registers");
    g->free += count;
    if (g->free > g->frame_size)
        g->frame_size = g->free;
    return g->free - count;
}

static int32_t final_target(const Instruction *code, int32_t index)
{
    for (int i = 0; i < JUMP_CHAIN_LIMIT && code[index].op == OP_JUMP; i++)
        index = code[index].yes;
    return index;
}

static void resolve_jumps(Instruction *code, int count, const int *labels)
{
    for (Instruction *instruction = code; instruction < code + count; instruction++) {
        if (operands_of(instruction) & HAS_YES)
            instruction->yes = labels[instruction->yes];
        if (operands_of(instruction) & HAS_NO)
            instruction->no = labels[instruction->no];
    }
    for (Instruction *instruction = code; instruction < code + count; instruction++) {
        if (operands_of(instruction) & HAS_YES)
            instruction->yes = final_target(code, instruction->yes);
        if (operands_of(instruction) & HAS_NO)
            instruction->no = final_target(code, instruction->no);
    }
}

static Capture describe_capture(const Generator *g, Variable *variable)
{
    Function *outer = g->function->outer;
    Capture capture = {.name = variable->name,
                       .constant.tag = TAG_UNKNOWN,
                       .from_register = variable->owner == outer,
                       .is_shared = variable_is_boxed(g, variable)};
    capture.offset = offset_of_register(variable->reg);
    if (!capture.from_register)
        for (int i = 0; i < outer->upvalues.count; i++)
            if (outer->upvalues.items[i] == variable)
                capture.offset = offset_of_register(i);
    const Expr *initial = capture.is_shared ? NULL : variable->initial;
    if (initial && initial->kind == EXPR_CONSTANT)
        capture.constant = initial->value;
    if (initial && initial->kind == EXPR_FUNCTION)
        capture.function = initial->function->proto;
    return capture;
}

/* Moves the end of a shared list, from `first` on, to the heap. */
static void *take_tail(Vm *vm, void *items, size_t item_size, int first, int *count)
{
    size_t size = (size_t)(*count - first) * item_size;
    *count = first;
    return size ? memcpy(heap_allocate(vm, size), (char *)items + (size_t)first * item_size, size)
                : NULL;
}

void emit_finish(Generator *g)
{
    Vm *vm = g->parser->lexer.vm;
    Output *output = g->output;
    Proto *proto = g->function->proto;
    Instruction *code = output->code + g->first_instruction;
    int count = output->count - g->first_instruction;
    resolve_jumps(code, count, output->labels.items);
    proto->source_code =
        code_new(vm, proto, code, output->origins + g->first_instruction, (size_t)count);
    proto->entry = proto->source_code->instructions;
    proto->frame_bytes = offset_of_register(g->frame_size);
    output->count = g->first_instruction;
    output->labels.count = g->first_label;

    proto->name_count = (uint32_t)(output->names.count - g->first_name);
    proto->names = take_tail(vm, output->names.items, sizeof(OperandName), g->first_name,
                             &output->names.count);
    proto->child_count = (uint32_t)(output->children.count - g->first_child);
    proto->children = (Proto **)take_tail(vm, (void *)output->children.items, sizeof(Proto *),
                                          g->first_child, &output->children.count);
    proto->capture_count = (uint8_t)g->function->upvalues.count;
    if (proto->capture_count)
        proto->captures = heap_allocate(vm, proto->capture_count * sizeof(Capture));
    for (int i = 0; i < proto->capture_count; i++)
        proto->captures[i] = describe_capture(g, g->function->upvalues.items[i]);
}
