/* Compiled functions: instructions, the bodies of code that hold them, and prototypes. */
#ifndef VM_BYTECODE_PROTO_H
#define VM_BYTECODE_PROTO_H

#include "vm/bytecode/opcodes.h"
#include "vm/bytecode/value.h"

/* With preserve_none no register is callee-saved, so a handler has none to push. */
#if PBVM_TAIL_CALLS && __has_attribute(preserve_none) && !PBVM_ADDRESS_SANITIZER
#define HANDLER_CONVENTION __attribute__((preserve_none))
#else
#define HANDLER_CONVENTION
#endif

/* The signature of every handler: the hot state, which stays in argument registers. */
#define HANDLER_PARAMETERS                                                                         \
    __attribute__((unused)) Vm *vm, __attribute__((unused)) Instruction *pc,                       \
        __attribute__((unused)) Value *base
typedef HANDLER_CONVENTION void (*Handler)(HANDLER_PARAMETERS);

enum {
    REGISTER_LIMIT = 255,
    UPVALUE_LIMIT = 255,
    FRAME_HEADER = 2,      /* a call's function and link come before its arguments */
    WANT_ALL = UINT16_MAX, /* as a count of results: leave an open list */
    CONSTANT_TAG_MASK = 0xff,
    CONSTANT_WAS_LEFT = 0x100, /* in c: the source has `k op R[b]`, as metamethods must see */
    SIGNATURE_LIMIT = 8,       /* a signature has a byte for each argument */
    TAG_UNKNOWN = TAG_COUNT,   /* in a signature or a capture: it can be anything */
};

enum {
    NUMERIC_LOOP_REGISTERS = 3 /* variable, limit, step */
};

/* The registers of a generic `for`, after that of its function. */
enum {
    EACH_STATE = 1,
    EACH_CONTROL,
    EACH_CLOSER,
    EACH_VARIABLES
};

/* Operands are stored decoded: registers, upvalues and slots as byte offsets, jumps as byte
 * distances, constants and caches in place. */
struct Instruction {
    Handler run;
    uint8_t op;
    uint8_t live; /* registers from this one up hold nothing that is needed */
    uint16_t a, b, c;
    Payload k;
    union {
        struct {
            int32_t yes, no;
        };
        Shape *shape;
        Code *code;
        Instruction *entry; /* of k.proto, the function that a call found last time */
    };
};

enum {
    METHOD_CHAIN_LIMIT = 3
};

/* Where METHOD found its name before: the shapes of a receiver and of its __index tables, of which
 * only number `depth` has the name, at byte `offset` of its slots. */
struct MethodCache {
    String *name;
    Shape *shapes[METHOD_CHAIN_LIMIT];
    uint16_t offset;
    uint8_t depth;
    uint8_t misses;
};

typedef enum NameKind {
    NAME_NONE,
    NAME_LOCAL,
    NAME_UPVALUE,
    NAME_GLOBAL,
    NAME_FIELD,
    NAME_METHOD,
    NAME_CONSTANT,
    NAME_ITERATOR,
    NAME_METAMETHOD
} NameKind;

/* What the source calls one operand of an instruction, for error messages. */
typedef struct OperandName {
    String *name;
    uint8_t kind;
    uint8_t position; /* 0 for the leftmost operand */
    bool is_last;     /* of its instruction's names */
} OperandName;

/* Where an instruction came from. The optimizer carries it along. */
typedef struct Origin {
    int32_t line;
    int32_t names; /* the first of its entries in Proto.names, or -1 */
} Origin;

/* The argument tags that a clone relies on: TAG_UNKNOWN where it relies on nothing. */
typedef union Signature {
    uint8_t tags[SIGNATURE_LIMIT];
    int64_t bits;
} Signature;

typedef enum CodeKind {
    CODE_PLAIN,     /* as compiled, or not yet complete */
    CODE_OPTIMIZED, /* for its signature: a clone, unless that relies on nothing */
    CODE_GUARDS,    /* only chooses among the optimized bodies */
} CodeKind;

/* One body of a function: as compiled, as optimized, or a clone. All use the same registers for
 * the same variables. `count` origins follow the instructions. */
struct Code {
    Code *next;
    Proto *proto;
    uint32_t count;
    uint8_t kind;
    bool can_inline;
    int checks; /* how much it leaves to run time; see opt/guards.h */
    Signature signature;
    Instruction sentinel; /* never runs: it lets every instruction look at the one before it */
    Instruction instructions[];
};

/* How a closure gets one upvalue. A variable that is never assigned is copied; any other lives
 * in a box, which is shared. */
typedef struct Capture {
    String *name;
    Value constant;  /* what a copied variable always holds, or of TAG_UNKNOWN */
    Proto *function; /* the function that a copied variable always holds, or NULL */
    uint16_t offset; /* of a register or an upvalue of the enclosing function */
    bool from_register;
    bool is_shared;
} Capture;

/* The `---@specialize` and `---@nospecialize` comments above a function. */
enum {
    CLONE_LIMIT = 4
};

typedef struct Annotations {
    bool opted_out;
    uint8_t count;
    Signature signatures[CLONE_LIMIT];
} Annotations;

enum {
    RESULT_LIMIT = 8
};

/* What the optimizer has found out about a function. */
typedef struct Findings {
    Signature seen[CLONE_LIMIT]; /* in the calls before it was optimized */
    Signature result_signatures[RESULT_LIMIT];
    uint8_t result_tags[RESULT_LIMIT];
    uint8_t seen_count, result_count;
    bool is_surveyed;
    uint8_t typed_parameters; /* a bit for each; this and the next are for opt/survey.h */
    uint16_t return_count;
    Code *loop_body; /* for frames that were in a loop when it was optimized */
} Findings;

struct Proto {
    Instruction *entry;
    uint32_t frame_bytes;
    uint32_t fast_arity; /* calls with this many arguments can jump straight to `entry` */
    uint8_t parameter_count;
    uint8_t capture_count;
    bool is_vararg;
    bool has_loop;
    bool is_linked;
    bool is_settled; /* `entry` will not change again */
    int64_t warm_up; /* calls and turns of loops to go until it is optimized */
    int32_t first_line, last_line;
    uint32_t child_count, name_count;
    Code *source_code; /* as compiled */
    Code *bodies;      /* all of them, newest first */
    Capture *captures;
    Proto **children;
    OperandName *names;
    String *name; /* as declared, or NULL */
    String *chunk_name;
    Annotations annotations;
    Findings findings;
};

ALWAYS_INLINE uint16_t offset_of_register(int index)
{
    return (uint16_t)(index * (int)sizeof(Value));
}

ALWAYS_INLINE int register_at(unsigned offset)
{
    return (int)(offset / sizeof(Value));
}

ALWAYS_INLINE Value *value_at(Value *values, size_t offset)
{
    return (Value *)((char *)values + offset);
}

ALWAYS_INLINE Instruction *jump_target(Instruction *pc, int32_t distance)
{
    return (Instruction *)((char *)pc + distance);
}

ALWAYS_INLINE unsigned operands_of(const Instruction *instruction)
{
    return opcode_info[instruction->op].operands;
}

static inline Origin *code_origins(Code *code)
{
    return (Origin *)(code->instructions + code->count);
}

static inline size_t code_size(size_t count)
{
    return sizeof(Code) + count * (sizeof(Instruction) + sizeof(Origin));
}

/* A copy of an instruction, with its jumps as indexes. */
Instruction code_decode(const Code *code, int index);

/* The constant of an instruction with HAS_CONSTANT, as the source has it. */
Value instruction_constant(const Instruction *instruction);

/* Switches an arithmetic or order instruction to `mode`. The float modes keep their constant as
 * a float, so one that has no exact float gets MODE_MIXED instead. */
void instruction_set_mode(Instruction *instruction, Mode mode);

/* Where `pc`, an instruction of any body of `proto`, came from. */
Origin proto_origin(const Proto *proto, const Instruction *pc);

/* The name of the operand at `position` of an instruction, or one of NAME_NONE. */
OperandName proto_operand_name(const Proto *proto, Origin origin, int position);

/* A signature that relies on nothing. */
Signature signature_unknown(void);

/* "integer", "table" and so on: the names in annotations and remarks. */
const char *tag_name(unsigned tag);

#endif
