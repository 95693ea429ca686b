/* Prints bytecode for people to read. */
#include "vm/bytecode/listing.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *proto_label(const Proto *proto)
{
    if (proto->name)
        return proto->name->text;
    return proto->first_line == 0 ? "main" : "anonymous";
}

void signature_format(char text[SIGNATURE_TEXT_SIZE], const Proto *proto, Signature signature)
{
    size_t used = 0;
    text[0] = '\0';
    for (int i = 0; i < proto->parameter_count && i < SIGNATURE_LIMIT; i++)
        used += (size_t)snprintf(text + used, SIGNATURE_TEXT_SIZE - used, "%s%s", i ? ", " : "",
                                 tag_name(signature.tags[i]));
}

static void print_string(FILE *out, const String *string)
{
    fputs(" \"", out);
    for (uint32_t i = 0; i < string->length && i < SHORT_STRING_LIMIT; i++) {
        unsigned char byte = (unsigned char)string->text[i];
        if (isprint(byte) && byte != '"' && byte != '\\')
            fputc(byte, out);
        else
            fprintf(out, "\\%03d", byte);
    }
    fputs(string->length > SHORT_STRING_LIMIT ? "\"..." : "\"", out);
}

static void print_constant(FILE *out, Value constant)
{
    if (constant.tag == TAG_INTEGER) {
        fprintf(out, " %" PRId64, constant.as.integer);
    } else if (constant.tag == TAG_FLOAT) {
        char text[32];
        snprintf(text, sizeof text, "%.14g", constant.as.number);
        fprintf(out, " %s%s", text, strpbrk(text, ".en") ? "" : ".0");
    } else if (is_string(constant)) {
        print_string(out, constant.as.string);
    } else {
        fprintf(out, " %s", tag_name(constant.tag));
    }
}

void listing_print_name(FILE *out, const Proto *proto, Signature signature)
{
    char types[SIGNATURE_TEXT_SIZE];
    signature_format(types, proto, signature);
    fprintf(out, signature.bits == signature_unknown().bits ? " %s" : " %s<%s>", proto_label(proto),
            types);
}

static void print_count(FILE *out, const char *label, unsigned count)
{
    if (count == WANT_ALL)
        fprintf(out, " %s=all", label);
    else
        fprintf(out, " %s=%u", label, count);
}

/* The operands that the opcode table does not describe. */
static void print_special_operands(FILE *out, const Instruction *pc)
{
    switch (pc->op) {
    case OP_CLOSURE:
        fprintf(out, " %s", proto_label(pc->k.proto));
        break;
    case OP_NEW_TABLE:
        print_count(out, "fields", pc->b);
        print_count(out, "items", (unsigned)pc->k.integer);
        break;
    case OP_INIT_FIELD:
        print_count(out, "slot", (unsigned)register_at(pc->c));
        break;
    case OP_INIT_ITEM:
    case OP_INIT_OPEN:
        print_count(out, "item", (unsigned)pc->k.integer);
        break;
    case OP_METHOD:
        print_string(out, pc->k.method->name);
        break;
    case OP_CONCAT:
        fprintf(out, " r%d..r%d", register_at(pc->b), register_at(pc->b) + pc->c - 1);
        break;
    case OP_IS:
        fprintf(out, " %s", tag_name(pc->c));
        break;
    case OP_CALL:
    case OP_CALL_CLONE:
        print_count(out, "arguments", pc->b);
        print_count(out, "results", pc->c);
        break;
    case OP_CALL_OPEN:
    case OP_VARARGS:
        print_count(out, "results", pc->c);
        break;
    case OP_TAIL_CALL:
    case OP_TAIL_CLONE:
    case OP_RETURN:
        print_count(out, "values", pc->b);
        break;
    case OP_GUARD:
        listing_print_name(out, pc->code->proto, pc->code->signature);
        break;
    default:
        break;
    }
}

void listing_print_instruction(FILE *out, const Proto *proto, const Instruction *pc, int index,
                               int line)
{
    unsigned operands = operands_of(pc);
    fprintf(out, "%6d  [%d]\t%-12s", index, line, opcode_info[pc->op].name);
    if (operands & (SETS_A | READS_A | SPANS) && pc->op != OP_GUARD)
        fprintf(out, " r%d", register_at(pc->a));
    if (operands & READS_B)
        fprintf(out, " r%d", register_at(pc->b));
    if (operands & READS_C)
        fprintf(out, " r%d", register_at(pc->c));
    if (operands & HAS_UPVALUE)
        fprintf(out, " ^%s", proto->captures[register_at(pc->b)].name->text);
    if (operands & HAS_FIELD)
        print_string(out, pc->k.string);
    if (operands & HAS_CONSTANT)
        print_constant(out, instruction_constant(pc));
    print_special_operands(out, pc);
    if (operands & HAS_YES)
        fprintf(out, " -> %d", pc->yes);
    if (operands & HAS_NO)
        fprintf(out, " else %d", pc->no);
}

void listing_print_heading(FILE *out, const Proto *proto, Signature signature, int registers)
{
    fputs("function", out);
    listing_print_name(out, proto, signature);
    fprintf(out, " (line %d, %d%s parameters, %d registers, %d upvalues)\n", proto->first_line,
            proto->parameter_count, proto->is_vararg ? "+" : "", registers, proto->capture_count);
}

void listing_print_code(FILE *out, Code *code)
{
    const Proto *proto = code->proto;
    listing_print_heading(out, proto, code->signature, register_at(proto->frame_bytes));
    for (int i = 0; i < (int)code->count; i++) {
        Instruction instruction = code_decode(code, i);
        listing_print_instruction(out, proto, &instruction, i, code_origins(code)[i].line);
        fputc('\n', out);
    }
}
