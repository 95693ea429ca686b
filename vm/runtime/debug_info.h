/* Says where a program is and what it calls things: positions, names and tracebacks. */
#ifndef VM_RUNTIME_DEBUG_INFO_H
#define VM_RUNTIME_DEBUG_INFO_H

#include "vm/runtime/stack.h"

enum {
    SOURCE_LABEL_SIZE = 60
};

/* Shortens a chunk's name for messages. */
void debug_source_label(char label[SOURCE_LABEL_SIZE], const String *chunk_name);

/* Finds the frame `level` calls out from the innermost. Returns false if there is none. */
bool debug_find_frame(const Vm *vm, const Coroutine *coroutine, int64_t level, Frame *frame);

/* The line that a frame is at, or -1 in a builtin. */
int debug_line(Frame frame);

/* Puts "file:line: " before a message, if a Lua function runs at `level`. */
String *debug_add_position(Vm *vm, int64_t level, String *message);

/* The name of an operand of the running instruction. */
OperandName debug_operand_name(const Vm *vm, int position);

/* The name by which the frame's function was called. */
OperandName debug_function_name(Vm *vm, Frame frame);

/* "string.rep" or "print", if a loaded module holds the function. Else NULL. */
String *debug_library_name(Vm *vm, Value function);

const char *debug_kind_name(NameKind kind);

/* " (local 'x')", or "" for no name. */
const char *debug_describe(Vm *vm, OperandName name);

/* `message`, which may be NULL, and the frames from `level` outwards. */
String *debug_traceback(Vm *vm, const Coroutine *coroutine, const String *message, int64_t level);

#endif
