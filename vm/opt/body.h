/* The form in which passes see code. */
#ifndef VM_OPT_BODY_H
#define VM_OPT_BODY_H

#include "vm/runtime/arena.h"

/* Sizes count instructions. They keep the optimizer's time in proportion to the program's size. */
enum {
    BODY_SIZE_LIMIT = 5000,
    CLONE_SIZE_LIMIT = 500,
    INLINE_SIZE_LIMIT = 40,
    GROWTH_LIMIT = 2000, /* of all the clones that are made for one function */
    DEPTH_LIMIT = 8,     /* of clones that are made for clones */
};

typedef struct Body Body;

typedef enum Refusal {
    REFUSAL_NONE,
    REFUSAL_NO_BODY,
    REFUSAL_OPTED_OUT,
    REFUSAL_DYNAMIC,
    REFUSAL_UNKNOWN_TYPE,
    REFUSAL_TOO_COMPLEX,
    REFUSAL_SIZE,
    REFUSAL_LOOP,
} Refusal;

/* What was decided about a call, or about a guard at a function's entry. */
typedef struct Call {
    struct Call *next;
    int line;
    const char *name;
    Proto *callee; /* NULL if it is not known */
    Signature signature;
    Refusal refusal;
    const char *detail; /* of the refusal */
    Body *target;
    bool is_inlined;
} Call;

/* An instruction whose jumps are indexes. */
typedef struct Node {
    Instruction instruction;
    Origin origin;
    Proto *callee;
    Call *call;
    bool is_safe;      /* it cannot fail, call or allocate, and changes only registers */
    bool is_target;    /* of a jump */
    bool is_loop_head; /* frames arrive here from the code as it was compiled */
} Node;

typedef VECTOR(Node) Nodes;

/* A function's code for one signature. */
struct Body {
    Proto *proto;
    Signature signature;
    Node *nodes; /* NULL if an earlier session built it */
    int count;
    int registers;
    Call *calls;
    Code *code;   /* once it is installed */
    Body *parent; /* the body that it was first needed for, or NULL */
    int depth;    /* how many parents it has */
    int growth;   /* without a parent: the size of all that was cloned for it */
    bool has_inlined;
    bool is_used; /* its calls are worth a remark */
    bool is_live; /* it needs code of its own */
};

/* One run of the passes, over a function or a chunk and the clones that it needs. */
typedef struct Session {
    Vm *vm;
    Arena arena;
    Arena flow_arenas[DEPTH_LIMIT + 1]; /* one for each analysis under way */
    int flow_depth;
    VECTOR(Body *) bodies;
} Session;

/* Fills in a body from the function as it was compiled. */
void body_load(Arena *arena, Body *body);

/* Sets `is_target` and `is_loop_head`. */
void body_mark_targets(Body *body);

/* Stores the indexes that can run after a node, and returns their number. */
int body_successors(const Body *body, int index, int successors[3]);

/* Drops what no path reaches, and jumps to the next node. */
void body_compact(Arena *arena, Body *body);

/* Rebuilds a body. Each old node in turn is announced, and replaced by any number of nodes. Their
 * jumps are old indexes, or edit_new_index() of new ones. */
typedef struct Edit {
    Arena *arena;
    Body *body;
    Nodes nodes;
    int *moved_to;
} Edit;

Edit edit_begin(Arena *arena, Body *body);
void edit_replace(Edit *edit, int old_index);
void edit_add(Edit *edit, Node node);
void edit_finish(Edit *edit);

static inline int edit_new_index(int index)
{
    return ~index;
}

/* Safe nodes that stand in for `original`. */
Node node_jump(const Node *original, int target);
Node node_load(const Node *original, int target, Value constant);
Node node_move(const Node *original, int target, int source);

/* The lowest register that a node may leave undefined, together with all above it. */
int node_clobbers_from(const Node *node);

static inline bool node_is_call(const Node *node)
{
    return node->instruction.op >= OP_CALL && node->instruction.op <= OP_TAIL_CLONE;
}

static inline bool node_is_tail_call(const Node *node)
{
    return node->instruction.op >= OP_TAIL_CALL && node->instruction.op <= OP_TAIL_CLONE;
}

static inline bool node_is_open_call(const Node *node)
{
    return node->instruction.op == OP_CALL_OPEN || node->instruction.op == OP_TAIL_OPEN;
}

static inline bool node_calls_clone(const Node *node)
{
    return node->instruction.op == OP_CALL_CLONE || node->instruction.op == OP_TAIL_CLONE;
}

static inline bool node_is_return(const Node *node)
{
    return node->instruction.op >= OP_RETURN_NONE && node->instruction.op <= OP_RETURN_OPEN;
}

static inline bool body_is_too_long(const Body *body)
{
    return body->proto->source_code->count > BODY_SIZE_LIMIT;
}

static inline void call_refuse(Call *call, Refusal refusal, const char *detail)
{
    call->refusal = refusal;
    call->detail = detail;
}

static inline bool body_is_clone(const Body *body)
{
    return body->signature.bits != signature_unknown().bits;
}

#endif
