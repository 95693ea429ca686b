/* Positions, names and tracebacks. */
#include "vm/runtime/debug_info.h"

#include "vm/runtime/buffer.h"
#include "vm/runtime/number.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/table.h"

#include <stdio.h>

/* A long traceback shows this many of its first and last frames. */
enum {
    TRACEBACK_HEAD = 10,
    TRACEBACK_TAIL = 11
};

void debug_source_label(char label[SOURCE_LABEL_SIZE], const String *chunk_name)
{
    const char *text = chunk_name->text;
    size_t length = strlen(text);
    if (text[0] == '@' && length > SOURCE_LABEL_SIZE) {
        snprintf(label, SOURCE_LABEL_SIZE, "...%s",
                 text + length - (SOURCE_LABEL_SIZE - sizeof "..."));
    } else if (text[0] == '@' || text[0] == '=') {
        snprintf(label, SOURCE_LABEL_SIZE, "%s", text + 1);
    } else {
        size_t room = SOURCE_LABEL_SIZE - sizeof "[string \"...\"]";
        size_t shown = strcspn(text, "\n");
        bool is_cut = shown < length || length >= room;
        snprintf(label, SOURCE_LABEL_SIZE, "[string \"%.*s%s\"]",
                 (int)(shown < room ? shown : room), text, is_cut ? "..." : "");
    }
}

bool debug_find_frame(const Vm *vm, const Coroutine *coroutine, int64_t level, Frame *frame)
{
    if (level < 0)
        return false;
    for (*frame = frame_innermost(vm, coroutine); !frame_is_bottom(coroutine, *frame);
         *frame = frame_caller(*frame))
        if (frame->pc != &vm->entering && level-- == 0)
            return true;
    return false;
}

int debug_line(Frame frame)
{
    const Proto *proto = frame_proto(frame);
    return proto ? proto_origin(proto, frame.pc).line : -1;
}

String *debug_add_position(Vm *vm, int64_t level, String *message)
{
    Frame frame;
    if (!debug_find_frame(vm, vm->running, level, &frame) || !frame_proto(frame))
        return message;
    char label[SOURCE_LABEL_SIZE];
    debug_source_label(label, frame_proto(frame)->chunk_name);
    Buffer buffer = buffer_begin(vm);
    buffer_printf(buffer, "%s:%d: ", label, debug_line(frame));
    buffer_add(buffer, message->text, message->length);
    return buffer_finish(buffer);
}

static OperandName operand_name(Frame frame, int position)
{
    const Proto *proto = frame_proto(frame);
    if (!proto)
        return (OperandName){.kind = NAME_NONE};
    return proto_operand_name(proto, proto_origin(proto, frame.pc), position);
}

OperandName debug_operand_name(const Vm *vm, int position)
{
    return operand_name(frame_innermost(vm, vm->running), position);
}

static Event event_of(const Instruction *pc)
{
    Operator operation = opcode_info[pc->op].operation;
    if (operation == OPERATOR_GT || operation == OPERATOR_GE)
        return operation == OPERATOR_GT ? EVENT_LT : EVENT_LE;
    if (operation != OPERATOR_NONE)
        return (Event)operation;
    switch (pc->op) {
    case OP_NEGATE:
        return (Event)OPERATOR_NEGATE;
    case OP_BNOT:
        return (Event)OPERATOR_BNOT;
    case OP_LENGTH:
        return EVENT_LEN;
    case OP_CONCAT:
        return EVENT_CONCAT;
    case OP_EQ:
        return EVENT_EQ;
    case OP_CLOSE:
        return EVENT_CLOSE;
    default:
        return operands_of(pc) & SETS_A ? EVENT_INDEX : EVENT_NEWINDEX;
    }
}

OperandName debug_function_name(Vm *vm, Frame frame)
{
    const Link *link = frame_link(frame_outer_base(frame.base));
    Frame caller = frame_caller(frame);
    if (link->is_tail_call || !frame_proto(caller) ||
        call_continues_with(link->call, THEN_RETURN_TO_C))
        return (OperandName){.kind = NAME_NONE};
    if (link->call->op != OP_AWAIT)
        return operand_name(caller, 0);
    const char *event = vm->event_names[event_of(caller.pc)]->text + strlen("__");
    return (OperandName){.name = string_from(vm, event), .kind = NAME_METAMETHOD};
}

static String *key_of(Table *table, Value wanted)
{
    Value pair[2];
    for (size_t cursor = 0; (cursor = table_next(table, cursor, pair));)
        if (is_string(pair[0]) && values_are_equal(pair[1], wanted))
            return pair[0].as.string;
    return NULL;
}

String *debug_library_name(Vm *vm, Value function)
{
    Value loaded = table_get_field(vm, vm->registry, "_LOADED");
    Value module[2];
    for (size_t cursor = 0;
         loaded.tag == TAG_TABLE && (cursor = table_next(loaded.as.table, cursor, module));) {
        if (!is_string(module[0]) || module[1].tag != TAG_TABLE)
            continue;
        String *name = key_of(module[1].as.table, function);
        if (name && module[1].as.table == vm->globals)
            return name;
        if (name)
            return string_format(vm, "%s.%s", module[0].as.string->text, name->text);
    }
    return NULL;
}

const char *debug_kind_name(NameKind kind)
{
    static const char *const names[] = {"",       "local",    "upvalue",      "global",    "field",
                                        "method", "constant", "for iterator", "metamethod"};
    return names[kind];
}

const char *debug_describe(Vm *vm, OperandName name)
{
    if (name.kind == NAME_NONE)
        return "";
    return string_format(vm, " (%s '%s')", debug_kind_name(name.kind), name.name->text)->text;
}

static void add_frame(Vm *vm, Buffer buffer, Frame frame)
{
    const Proto *proto = frame_proto(frame);
    char label[SOURCE_LABEL_SIZE] = "[C]";
    if (proto) {
        debug_source_label(label, proto->chunk_name);
        buffer_printf(buffer, "\n\t%s:%d: in ", label, debug_line(frame));
    } else {
        buffer_printf(buffer, "\n\t%s: in ", label);
    }
    const String *library_name = debug_library_name(vm, *frame_function(frame.base));
    OperandName name = debug_function_name(vm, frame);
    if (library_name)
        buffer_printf(buffer, "function '%s'", library_name->text);
    else if (name.kind != NAME_NONE)
        buffer_printf(buffer, "%s '%s'", debug_kind_name(name.kind), name.name->text);
    else if (!proto)
        buffer_add_char(buffer, '?');
    else if (proto->first_line == 0)
        buffer_printf(buffer, "main chunk");
    else
        buffer_printf(buffer, "function <%s:%d>", label, proto->first_line);
    if (frame_link(frame_outer_base(frame.base))->is_tail_call)
        buffer_printf(buffer, "\n\t(...tail calls...)");
}

String *debug_traceback(Vm *vm, const Coroutine *coroutine, const String *message, int64_t level)
{
    Buffer buffer = buffer_begin(vm);
    if (message) {
        buffer_add(buffer, message->text, message->length);
        buffer_add_char(buffer, '\n');
    }
    buffer_printf(buffer, "stack traceback:");
    Frame first;
    if (!debug_find_frame(vm, coroutine, level, &first))
        return buffer_finish(buffer);
    int count = 0;
    for (Frame frame = first; !frame_is_bottom(coroutine, frame); frame = frame_caller(frame))
        count++;
    Frame frame = first;
    for (int i = 0; i < count; i++, frame = frame_caller(frame)) {
        if (i >= TRACEBACK_HEAD && i < count - TRACEBACK_TAIL) {
            if (i == TRACEBACK_HEAD)
                buffer_printf(buffer, "\n\t...\t(skipping %d levels)", count - i - TRACEBACK_TAIL);
        } else if (frame.pc != &vm->entering) {
            add_frame(vm, buffer, frame);
        }
    }
    return buffer_finish(buffer);
}
