/* The state of one interpreter. */
#ifndef VM_RUNTIME_VM_H
#define VM_RUNTIME_VM_H

#include "vm/bytecode/proto.h"
#include "vm/runtime/heap.h"
#include "vm/runtime/weak_set.h"

/* The events of metatables. The first ones are in the order of Operator. */
typedef enum Event {
    EVENT_LT = OPERATOR_LT,
    EVENT_LE = OPERATOR_LE,
    EVENT_INDEX,
    EVENT_NEWINDEX,
    EVENT_EQ,
    EVENT_LEN,
    EVENT_CONCAT,
    EVENT_CALL,
    EVENT_CLOSE,
    EVENT_GC,
    EVENT_MODE,
    EVENT_METATABLE,
    EVENT_NAME,
    EVENT_TOSTRING,
    EVENT_PAIRS,
    EVENT_COUNT
} Event;

/* What happens to the results of a call that no CALL instruction made. */
typedef enum Continuation {
    THEN_LEAVE_VARARGS, /* marks the second frame of a vararg function; see stack.h */
    THEN_STORE,         /* the first result goes to R[a] of the interrupted instruction */
    THEN_DISCARD,
    THEN_BRANCH,
    THEN_CONCAT,
    THEN_CLOSE_MORE,
    THEN_RETURN_TO_C,
    THEN_END_PCALL,
    THEN_UNWIND_MORE,
    THEN_END_COROUTINE,
    THEN_RETURN_ALL,
    THEN_RETURN_THREE,
    CONTINUATION_COUNT
} Continuation;

/* Remembers where a shape has a name, or that it lacks it, for sites that see many shapes. */
typedef struct FieldCacheEntry {
    const Shape *shape;
    const String *name;
    int64_t offset;
} FieldCacheEntry;

enum {
    FIELD_CACHE_SIZE = 1024
};

/* An object whose metatable had __gc when it was set. */
typedef struct Finalizable {
    Value object;
    bool is_due;
} Finalizable;

typedef enum RemarkFormat {
    REMARKS_OFF,
    REMARKS_TEXT,
    REMARKS_JSON
} RemarkFormat;

typedef struct Options {
    char level;  /* of optimization: '0', '2' or 's' */
    int warm_up; /* calls and turns before a function is optimized; negative: by its size */
    RemarkFormat remarks;
    const char *print_after; /* a pass, "all" or NULL */
    const char *print_only;  /* a function or NULL */
    bool profile_ops;
    bool gc_stress;
} Options;

typedef struct Catcher Catcher;
typedef struct Profile Profile;

struct Vm {
    /* The running frame. Handlers keep `pc` and `base` in registers, and store them here before
     * they call anything that can fail or look at the stack. */
    Instruction *pc;
    Value *base;
    Value *top; /* the end of a builtin's values, or of an open list */
    Value *stack_limit;
    Value *results; /* where the latest results for a continuation start */
    Coroutine *running;
    Heap heap;

    Catcher *catcher;
    Value error;
    bool error_is_final; /* no message handler is to see it */
    int native_depth;    /* how many times the interpreter is on the C stack */

    Instruction stubs[CONTINUATION_COUNT][2]; /* AWAIT and CONTINUE */
    Instruction in_builtin;                   /* `pc` while a builtin runs */
    Instruction entering;                     /* `pc` while a frame is being set up */

    Coroutine *main;
    Table *globals;
    Table *registry;
    Table *metatables[TAG_COUNT]; /* of the types whose values have none of their own */
    Builtin *next, *ipairs_step, *xpcall;
    Shape *empty_shape;
    Shape *no_shape; /* the shape of no table: what an empty cache holds */
    String *event_names[EVENT_COUNT];
    String *type_names[TAG_COUNT];
    String *characters[UINT8_MAX + 1];
    String *out_of_memory;
    WeakSet strings, shapes;

    Finalizable *finalizables; /* from malloc, oldest first */
    size_t finalizable_count, finalizable_capacity;
    bool finalizers_are_due, is_finalizing;

    char *scratch; /* from malloc; see buffer.h */
    size_t scratch_used, scratch_capacity;

    Options options;
    Profile *profile;
    bool warnings_are_on, is_generational;
    int step_multiplier;
    uint64_t random_state[4];
    FieldCacheEntry field_cache[FIELD_CACHE_SIZE];
};

/* Returns an interpreter without libraries, or NULL if memory is short. */
Vm *vm_new(Options options);

/* Frees everything. Runs no finalizer. */
void vm_free(Vm *vm);

#endif
