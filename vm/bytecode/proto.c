/* Queries on instructions and prototypes. */
#include "vm/bytecode/proto.h"

#include <string.h>

static bool is_float_mode(unsigned mode)
{
    return mode == MODE_GUESS_FLOAT || mode == MODE_KNOWN_FLOAT;
}

Instruction code_decode(const Code *code, int index)
{
    Instruction instruction = code->instructions[index];
    if (operands_of(&instruction) & HAS_YES)
        instruction.yes = index + instruction.yes / (int)sizeof(Instruction);
    if (operands_of(&instruction) & HAS_NO)
        instruction.no = index + instruction.no / (int)sizeof(Instruction);
    return instruction;
}

Value instruction_constant(const Instruction *instruction)
{
    Tag tag = instruction->c & CONSTANT_TAG_MASK;
    if (tag == TAG_INTEGER && is_float_mode(opcode_info[instruction->op].mode))
        return integer_value((int64_t)instruction->k.number);
    return (Value){instruction->k, tag};
}

void instruction_set_mode(Instruction *instruction, Mode mode)
{
    if (operands_of(instruction) & HAS_CONSTANT) {
        Value constant = instruction_constant(instruction);
        instruction->k = constant.as;
        if (constant.tag == TAG_INTEGER && is_float_mode(mode)) {
            if (constant.as.integer < -EXACT_FLOAT_LIMIT || constant.as.integer > EXACT_FLOAT_LIMIT)
                mode = MODE_MIXED;
            else
                instruction->k.number = (double)constant.as.integer;
        }
    }
    instruction->op = (uint8_t)(instruction->op - opcode_info[instruction->op].mode + mode);
}

Origin proto_origin(const Proto *proto, const Instruction *pc)
{
    for (Code *code = proto->bodies; code; code = code->next) {
        size_t index = ((uintptr_t)pc - (uintptr_t)code->instructions) / sizeof(Instruction);
        if (index < code->count)
            return code_origins(code)[index];
    }
    return (Origin){.line = proto->first_line, .names = -1};
}

OperandName proto_operand_name(const Proto *proto, Origin origin, int position)
{
    for (int32_t i = origin.names; i >= 0; i++) {
        if (proto->names[i].position == position)
            return proto->names[i];
        if (proto->names[i].is_last)
            break;
    }
    return (OperandName){.kind = NAME_NONE};
}

Signature signature_unknown(void)
{
    Signature signature;
    memset(signature.tags, TAG_UNKNOWN, sizeof signature.tags);
    return signature;
}

const char *tag_name(unsigned tag)
{
    static const char *const names[TAG_UNKNOWN + 1] = {
        [TAG_NIL] = "nil",         [TAG_FALSE] = "false",     [TAG_TRUE] = "true",
        [TAG_INTEGER] = "integer", [TAG_FLOAT] = "float",     [TAG_STRING] = "string",
        [TAG_TABLE] = "table",     [TAG_CLOSURE] = "function"};
    return names[tag] ? names[tag] : "any";
}
