/* The debug library, without hooks and without access to local variables. */
#include "vm/lib/library.h"
#include "vm/runtime/debug_info.h"

/* Takes the optional coroutine that comes first, and sets the number of the argument after it. */
static const Coroutine *coroutine_argument(const Vm *vm, int *next)
{
    bool is_given = argument(vm, 1).tag == TAG_COROUTINE;
    *next = 1 + is_given;
    return is_given ? argument(vm, 1).as.coroutine : vm->running;
}

static int debug_traceback_builtin(Vm *vm)
{
    int first;
    const Coroutine *coroutine = coroutine_argument(vm, &first);
    Value message = argument(vm, first);
    if (!is_nil(message) && !is_string(message) && !is_number(message))
        return give(vm, message);
    int64_t level = optional_integer(vm, first + 1, coroutine == vm->running);
    return give(vm, string_value(debug_traceback(
                        vm, coroutine, is_nil(message) ? NULL : check_string(vm, first), level)));
}

static void describe_source(Vm *vm, Table *info, const Proto *proto)
{
    String *source = proto ? proto->chunk_name : string_from(vm, "=[C]");
    char label[SOURCE_LABEL_SIZE];
    debug_source_label(label, source);
    table_set_field(vm, info, "source", string_value(source));
    table_set_field(vm, info, "short_src", text_value(vm, label));
    table_set_field(vm, info, "linedefined", integer_value(proto ? proto->first_line : -1));
    table_set_field(vm, info, "lastlinedefined", integer_value(proto ? proto->last_line : -1));
    table_set_field(vm, info, "what",
                    text_value(vm, !proto              ? "C"
                                   : proto->first_line ? "Lua"
                                                       : "main"));
}

static void describe_lines(Vm *vm, Table *info, const Proto *proto)
{
    Table *lines = table_new(vm, 0);
    for (uint32_t i = 0; i < proto->source_code->count; i++)
        table_set_item(vm, lines, code_origins(proto->source_code)[i].line, boolean_value(true));
    table_set_field(vm, info, "activelines", table_value(lines));
}

/* `frame` is NULL for a function that is not running. */
static void describe(Vm *vm, Table *info, char option, Value function, const Frame *frame)
{
    const Proto *proto = function.tag == TAG_CLOSURE ? function.as.closure->proto : NULL;
    if (option == 'S') {
        describe_source(vm, info, proto);
    } else if (option == 'l') {
        table_set_field(vm, info, "currentline", integer_value(frame ? debug_line(*frame) : -1));
    } else if (option == 'u') {
        table_set_field(vm, info, "nups", integer_value(proto ? proto->capture_count : 0));
        table_set_field(vm, info, "nparams", integer_value(proto ? proto->parameter_count : 0));
        table_set_field(vm, info, "isvararg", boolean_value(!proto || proto->is_vararg));
    } else if (option == 'n') {
        OperandName name = frame ? debug_function_name(vm, *frame) : (OperandName){0};
        table_set_field(vm, info, "namewhat", text_value(vm, debug_kind_name(name.kind)));
        table_set_field(vm, info, "name", name.name ? string_value(name.name) : nil_value());
    } else if (option == 't') {
        bool is_tail_call = frame && frame_link(frame_outer_base(frame->base))->is_tail_call;
        table_set_field(vm, info, "istailcall", boolean_value(is_tail_call));
    } else if (option == 'f') {
        table_set_field(vm, info, "func", function);
    } else if (option == 'L' && proto) {
        describe_lines(vm, info, proto);
    }
}

static int debug_getinfo(Vm *vm)
{
    int first;
    const Coroutine *coroutine = coroutine_argument(vm, &first);
    const char *options = optional_text(vm, first + 1, "flnStu");
    check_argument(vm, !options[strspn(options, "flnrStuL")], first + 1, "invalid option");
    Value function = argument(vm, first);
    bool is_running = !is_function(function);
    Frame frame;
    if (is_running) {
        if (!debug_find_frame(vm, coroutine, check_integer(vm, first), &frame))
            return give(vm, nil_value());
        function = *frame_function(frame.base);
    }
    Table *info = table_new(vm, 0);
    for (; *options; options++)
        describe(vm, info, *options, function, is_running ? &frame : NULL);
    return give(vm, table_value(info));
}

/* The upvalue that two arguments name, with its description. NULL if there is none. */
static Value *upvalue_argument(Vm *vm, int first, const Capture **capture)
{
    Value function = check_function(vm, first);
    int64_t number = check_integer(vm, first + 1);
    if (function.tag != TAG_CLOSURE || number < 1 ||
        number > function.as.closure->proto->capture_count)
        return NULL;
    *capture = &function.as.closure->proto->captures[number - 1];
    return &function.as.closure->upvalues[number - 1];
}

static Value *content_of(Value *upvalue)
{
    return upvalue->tag == TAG_BOX ? upvalue->as.box : upvalue;
}

/* Compiled code may rely on a copied variable that is known to be a constant or a function. */
static void check_changeable(Vm *vm, const Capture *capture)
{
    if (capture->function || capture->constant.tag != TAG_UNKNOWN)
        error_blame_caller(vm, "upvalue '%s' is never assigned, and was compiled as a constant",
                           capture->name->text);
}

static int debug_getupvalue(Vm *vm)
{
    const Capture *capture;
    Value *upvalue = upvalue_argument(vm, 1, &capture);
    return upvalue ? give_two(vm, string_value(capture->name), *content_of(upvalue)) : 0;
}

static int debug_setupvalue(Vm *vm)
{
    Value value = check_any(vm, 3);
    const Capture *capture;
    Value *upvalue = upvalue_argument(vm, 1, &capture);
    if (!upvalue)
        return 0;
    check_changeable(vm, capture);
    *content_of(upvalue) = value;
    return give(vm, string_value(capture->name));
}

static int debug_upvalueid(Vm *vm)
{
    const Capture *capture;
    Value *upvalue = upvalue_argument(vm, 1, &capture);
    Value function = argument(vm, 1);
    int64_t number = check_integer(vm, 2);
    if (function.tag == TAG_BUILTIN && number >= 1 &&
        (size_t)number <= function.as.builtin->upvalue_count)
        upvalue = &function.as.builtin->upvalues[number - 1];
    return give(vm, upvalue ? object_value(content_of(upvalue), TAG_POINTER) : nil_value());
}

static int debug_upvaluejoin(Vm *vm)
{
    const Capture *capture;
    const Capture *other_capture;
    Value *upvalue = upvalue_argument(vm, 1, &capture);
    Value *other = upvalue_argument(vm, 3, &other_capture);
    check_argument(vm, upvalue, 2, "invalid upvalue index");
    check_argument(vm, other, 4, "invalid upvalue index");
    check_changeable(vm, capture);
    if (!capture->is_shared)
        *upvalue = *content_of(other);
    else
        *upvalue = other_capture->is_shared ? *other : box_new(vm, *other);
    return 0;
}

static int debug_getmetatable(Vm *vm)
{
    Table *metatable = meta_table_of(vm, check_any(vm, 1));
    return give(vm, metatable ? table_value(metatable) : nil_value());
}

static int debug_setmetatable(Vm *vm)
{
    Value metatable = argument(vm, 2);
    if (argument_count(vm) < 2 || (!is_nil(metatable) && metatable.tag != TAG_TABLE))
        argument_type_error(vm, 2, "nil or table");
    meta_set_table(vm, argument(vm, 1), is_nil(metatable) ? NULL : metatable.as.table);
    return give(vm, argument(vm, 1));
}

void open_debug(Vm *vm)
{
    static const LibraryEntry entries[] = {{"getinfo", debug_getinfo},
                                           {"getmetatable", debug_getmetatable},
                                           {"getupvalue", debug_getupvalue},
                                           {"setmetatable", debug_setmetatable},
                                           {"setupvalue", debug_setupvalue},
                                           {"traceback", debug_traceback_builtin},
                                           {"upvalueid", debug_upvalueid},
                                           {"upvaluejoin", debug_upvaluejoin},
                                           {NULL, NULL}};
    library_add(vm, "debug", entries);
}
