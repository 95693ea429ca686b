/* Disassembles with Zydis, and replaces addresses by names. */
#include "runner/explain/code.h"

#include <gelf.h>

/* An import's stub is a jump through its slot, after at most one other instruction. */
#define STUB_INSTRUCTIONS 2

void instruction_clear(Instruction *instruction)
{
    g_clear_pointer(&instruction->text, g_free);
    g_clear_pointer(&instruction->callee, g_free);
}

gboolean code_decode(Place place, Decoded *decoded)
{
    const Image *image = place.function->image;
    size_t size;
    const guint8 *bytes = image->x86_64 ? image_bytes(image, place.address, &size) : NULL;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return bytes && ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size,
                                                        &decoded->instruction, decoded->operands));
}

static const ZydisFormatter *formatter(void)
{
    static ZydisFormatter shared;
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        ZydisFormatterInit(&shared, ZYDIS_FORMATTER_STYLE_INTEL);
        ZydisFormatterSetProperty(&shared, ZYDIS_FORMATTER_PROP_FORCE_SIZE, TRUE);
        ZydisFormatterSetProperty(&shared, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, FALSE);
        ZydisFormatterSetProperty(&shared, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, 0);
        ZydisFormatterSetProperty(&shared, ZYDIS_FORMATTER_PROP_DISP_PADDING, 0);
        ZydisFormatterSetProperty(&shared, ZYDIS_FORMATTER_PROP_IMM_PADDING, 0);
        g_once_init_leave(&ready, 1);
    }
    return &shared;
}

/* The address that an operand may hold; 0 for none. */
static guint64 operand_address(Place place, const Decoded *decoded, int index)
{
    const ZydisDecodedOperand *operand = &decoded->operands[index];
    ZyanU64 address;
    if (ZYAN_SUCCESS(
            ZydisCalcAbsoluteAddress(&decoded->instruction, operand, place.address, &address)) &&
        (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.segment != ZYDIS_REGISTER_FS))
        return address;
    if (!place.function->image->fixed)
        return 0;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return operand->mem.disp.value;
    return operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? operand->imm.value.u : 0;
}

/* As image_describe(), but an import's stub is named after the import. */
static char *describe_target(const Image *image, guint64 address)
{
    char *name = image_describe(image, address);
    if (!name || !g_str_has_prefix(name, ".plt"))
        return name;
    Place stub = {image->rest, address};
    Decoded decoded;
    for (int i = 0; i < STUB_INSTRUCTIONS && code_decode(stub, &decoded); i++) {
        if (decoded.instruction.mnemonic == ZYDIS_MNEMONIC_JMP) {
            g_free(name);
            return image_describe(image, operand_address(stub, &decoded, 0));
        }
        stub.address += decoded.instruction.length;
    }
    return name;
}

static char *format(Place place, const Decoded *decoded)
{
    char plain[256] = "";
    int operands = decoded->instruction.operand_count_visible;
    ZydisFormatterFormatInstruction(formatter(), &decoded->instruction, decoded->operands, operands,
                                    plain, sizeof plain, place.address, NULL);
    GString *text = g_string_new(plain);
    for (int i = 0; i < operands; i++) {
        guint64 address = operand_address(place, decoded, i);
        g_autofree char *name = address ? describe_target(place.function->image, address) : NULL;
        if (name) {
            g_autofree char *number = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);
            g_string_replace(text, number, name, 1);
        }
    }
    return g_string_free(text, FALSE);
}

static void read_flow(Place place, const Decoded *decoded, Instruction *instruction)
{
    const Image *image = place.function->image;
    ZydisInstructionCategory category = decoded->instruction.meta.category;
    gboolean jumps = category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR;
    if (category == ZYDIS_CATEGORY_RET)
        instruction->flow = FLOW_RETURN;
    if (!jumps && category != ZYDIS_CATEGORY_CALL)
        return;
    gboolean direct = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    guint64 target = operand_address(place, decoded, 0);
    if (jumps && direct && image_place(image, target).function == place.function) {
        instruction->flow = FLOW_BRANCH;
        instruction->target = target;
        instruction->text[strcspn(instruction->text, " ")] = '\0';
        return;
    }
    instruction->flow = jumps ? FLOW_JUMP : FLOW_CALL;
    if (direct || g_hash_table_contains(image->imports, GSIZE_TO_POINTER(target)))
        instruction->callee = describe_target(image, target);
    if (!instruction->callee)
        instruction->callee = g_strdup(CALLEE_INDIRECT);
}

static void read_upkeep(const Decoded *decoded, Instruction *instruction)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    ZydisMnemonic mnemonic = instruction->mnemonic;
    ZydisRegister first = operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER ? operands[0].reg.value
                                                                          : ZYDIS_REGISTER_NONE;
    gboolean callee_saved = first == ZYDIS_REGISTER_RBX || first == ZYDIS_REGISTER_RBP ||
                            (first >= ZYDIS_REGISTER_R12 && first <= ZYDIS_REGISTER_R15);
    if (mnemonic == ZYDIS_MNEMONIC_PUSH && callee_saved)
        instruction->saves = first;
    if (mnemonic == ZYDIS_MNEMONIC_SUB && first == ZYDIS_REGISTER_RSP &&
        operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        instruction->reserves = operands[1].imm.value.s;
    instruction->upkeep = first == ZYDIS_REGISTER_RSP || mnemonic == ZYDIS_MNEMONIC_PUSH ||
                          mnemonic == ZYDIS_MNEMONIC_POP || mnemonic == ZYDIS_MNEMONIC_LEAVE;
}

gboolean code_instruction(Place place, Instruction *instruction)
{
    Decoded decoded;
    *instruction = (Instruction){.address = place.address};
    if (!code_decode(place, &decoded))
        return FALSE;
    instruction->length = decoded.instruction.length;
    instruction->mnemonic = decoded.instruction.mnemonic;
    instruction->text = format(place, &decoded);
    read_flow(place, &decoded, instruction);
    read_upkeep(&decoded, instruction);
    return TRUE;
}

const GArray *code_of(Function *function)
{
    static const GArray none;
    if (!function || !function->image->own)
        return &none;
    if (function->code)
        return function->code;
    function->code = g_array_new(FALSE, FALSE, sizeof(Instruction));
    g_array_set_clear_func(function->code, (GDestroyNotify)instruction_clear);
    for (guint i = 0; i < function->ranges->len; i++) {
        Range range = g_array_index(function->ranges, Range, i);
        Instruction instruction;
        for (Place place = {function, range.start};
             place.address < range.end && code_instruction(place, &instruction);
             place.address += instruction.length) {
            if (instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
                instruction_clear(&instruction);
            else
                g_array_append_val(function->code, instruction);
        }
    }
    return function->code;
}

guint code_find(const GArray *code, guint64 address)
{
    /* Parts are in no order of address, and a branch may lead into padding. */
    guint found = code->len;
    for (guint i = 0; i < code->len; i++) {
        guint64 at = code_at(code, i)->address;
        if (at == address)
            return i;
        if (at > address && (found == code->len || at < code_at(code, found)->address))
            found = i;
    }
    return found;
}

static gboolean bytes_equal(const Image *a, Range in_a, const Image *b, Range in_b)
{
    size_t size = in_a.end - in_a.start, size_a, size_b;
    const guint8 *left = image_bytes(a, in_a.start, &size_a);
    const guint8 *right = image_bytes(b, in_b.start, &size_b);
    return size == in_b.end - in_b.start && left && right &&
           memcmp(left, right, MIN(size, MIN(size_a, size_b))) == 0;
}

static Range main_range(const Function *function)
{
    if (function->ranges->len)
        return g_array_index(function->ranges, Range, 0);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(function->image->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            return (Range){segment.p_vaddr, segment.p_vaddr + segment.p_filesz};
    return (Range){0};
}

gboolean code_equal(Function *a, Function *b)
{
    /* Both builds use the same system; and beside symbols, the rest is the linker's stubs. */
    if (!a->image->own || (!a->ranges->len && !a->image->stripped))
        return TRUE;
    const GArray *left = code_of(a), *right = code_of(b);
    if (!left->len || !right->len)
        return bytes_equal(a->image, main_range(a), b->image, main_range(b));
    if (left->len != right->len)
        return FALSE;
    for (guint i = 0; i < left->len; i++)
        if (strcmp(code_at(left, i)->text, code_at(right, i)->text) != 0)
            return FALSE;
    for (guint i = 0; i < left->len; i++)
        if (code_at(left, i)->flow == FLOW_BRANCH &&
            code_find(left, code_at(left, i)->target) !=
                code_find(right, code_at(right, i)->target))
            return FALSE;
    return TRUE;
}

Frame code_frame(Function *function)
{
    const GArray *code = code_of(function);
    Frame frame = {0};
    guint saved = 0;
    for (guint i = 0; i < code->len; i++) {
        const Instruction *instruction = code_at(code, i);
        if (instruction->saves)
            saved |= 1U << ZydisRegisterGetId(instruction->saves);
        frame.bytes = MAX(frame.bytes, instruction->reserves);
    }
    frame.saved_registers = __builtin_popcount(saved);
    return frame;
}
