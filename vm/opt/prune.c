/* The prune pass: dead stores, and moves whose source can be computed in place.
 *
 * The collector reads registers too. `x = nil` lets an object go and `local kept = x` keeps one,
 * so wherever it may run, the registers below `live` count as read. */
#include "vm/opt/passes.h"

#include <string.h>

enum {
    WORD_BITS = 64,
    SET_WORDS = (REGISTER_LIMIT + 1) / WORD_BITS
};

typedef struct RegisterSet {
    uint64_t words[SET_WORDS];
} RegisterSet;

typedef struct Demand {
    RegisterSet needed;
    /* Only the collector may read them, and before the next jump or call. A fresh constant
     * operand that has been folded away need not be stored for that. */
    RegisterSet held;
} Demand;

static bool set_has(const RegisterSet *set, int index)
{
    return set->words[index / WORD_BITS] >> (index % WORD_BITS) & 1;
}

static void set_add(RegisterSet *set, int index)
{
    set->words[index / WORD_BITS] |= UINT64_C(1) << (index % WORD_BITS);
}

static void set_remove(RegisterSet *set, int index)
{
    set->words[index / WORD_BITS] &= ~(UINT64_C(1) << (index % WORD_BITS));
}

/* One word of the set of all registers below `end`. */
static uint64_t word_below(int end, int word)
{
    int bits = end - word * WORD_BITS;
    if (bits <= 0)
        return 0;
    return bits >= WORD_BITS ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

static void set_include(RegisterSet *set, const RegisterSet *other)
{
    for (int i = 0; i < SET_WORDS; i++)
        set->words[i] |= other->words[i];
}

static Demand demand_after(const Body *body, const Demand *before, int index)
{
    if (!(operands_of(&body->nodes[index].instruction) & (HAS_YES | STOPS)))
        return before[index + 1];
    Demand after = {0};
    int successors[3];
    for (int i = body_successors(body, index, successors); i-- > 0;) {
        set_include(&after.needed, &before[successors[i]].needed);
        set_include(&after.needed, &before[successors[i]].held);
    }
    return after;
}

static bool moves_to_itself(const Instruction *instruction)
{
    return instruction->op == OP_MOVE && instruction->a == instruction->b;
}

static bool is_dead(const Node *node, const Demand *after)
{
    const Instruction *instruction = &node->instruction;
    int a = register_at(instruction->a);
    if (!node->is_safe || !(operands_of(instruction) & SETS_A))
        return false;
    if (moves_to_itself(instruction))
        return true;
    bool is_fresh_constant = instruction->op == OP_LOAD && a >= instruction->live;
    return !set_has(&after->needed, a) && (is_fresh_constant || !set_has(&after->held, a));
}

static void add_reads(const Node *node, Demand *demand)
{
    const Instruction *instruction = &node->instruction;
    unsigned operands = operands_of(instruction);
    if (operands & READS_A)
        set_add(&demand->needed, register_at(instruction->a));
    if (operands & READS_B)
        set_add(&demand->needed, register_at(instruction->b));
    if (operands & READS_C)
        set_add(&demand->needed, register_at(instruction->c));
    if (!node->is_safe) {
        RegisterSet *set = operands & SPANS ? &demand->needed : &demand->held;
        for (int i = 0; i < SET_WORDS; i++)
            set->words[i] |= word_below(instruction->live, i);
    } else if (operands & SPANS) {
        int count = instruction->op == OP_RETURN ? instruction->b : NUMERIC_LOOP_REGISTERS;
        for (int i = 0; i < count; i++)
            set_add(&demand->needed, register_at(instruction->a) + i);
    }
}

/* More demand after a node never means less before it, or find_demands() might not end. So even a
 * dead store ends the demand for its register. */
static Demand demand_before(const Node *node, Demand demand)
{
    if (moves_to_itself(&node->instruction))
        return demand;
    bool is_needed = !is_dead(node, &demand);
    if (operands_of(&node->instruction) & SETS_A) {
        set_remove(&demand.needed, register_at(node->instruction.a));
        set_remove(&demand.held, register_at(node->instruction.a));
    }
    int clobbered = node_clobbers_from(node);
    for (int i = 0; i < SET_WORDS; i++) {
        demand.needed.words[i] &= word_below(clobbered, i);
        demand.held.words[i] &= word_below(clobbered, i);
    }
    if (is_needed)
        add_reads(node, &demand);
    return demand;
}

static Demand *find_demands(Arena *arena, const Body *body)
{
    Demand *before = arena_allocate(arena, (size_t)body->count * sizeof(Demand));
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = body->count - 1; i >= 0; i--) {
            Demand demand = demand_before(&body->nodes[i], demand_after(body, before, i));
            /* Only a jump can lead here from a node that this sweep has already seen. */
            if (body->nodes[i].is_target)
                has_changed |= memcmp(&before[i], &demand, sizeof demand) != 0;
            before[i] = demand;
        }
    }
    return before;
}

static bool is_moved_next(const Node *node)
{
    return (operands_of(&node->instruction) & (SETS_A | READS_A | SPANS)) == SETS_A &&
           node[1].instruction.op == OP_MOVE && !node[1].is_target &&
           node[1].instruction.b == node->instruction.a;
}

/* Whether a node computes a value only for the next one to move it. */
static bool feeds_move(const Body *body, const Demand *before, int index)
{
    const Node *node = &body->nodes[index];
    Demand after = demand_after(body, before, index + 1);
    int a = register_at(node->instruction.a);
    return !set_has(&after.needed, a) && !set_has(&after.held, a) && !is_dead(&node[1], &after);
}

static void remove_dead_stores(Arena *arena, Body *body)
{
    const Demand *before = find_demands(arena, body);
    for (int i = 0; i < body->count; i++) {
        Demand after = demand_after(body, before, i);
        if (is_dead(&body->nodes[i], &after))
            body->nodes[i] = node_jump(&body->nodes[i], i + 1);
    }
    body_compact(arena, body);
}

static void compute_in_place(Arena *arena, Body *body)
{
    const Demand *before = NULL;
    for (int i = body->count - 2; i >= 0; i--) {
        Node *node = &body->nodes[i];
        if (!is_moved_next(node))
            continue;
        before = before ? before : find_demands(arena, body);
        if (feeds_move(body, before, i)) {
            node->instruction.a = node[1].instruction.a;
            node[1] = node_jump(&node[1], i + 2);
        }
    }
    if (before)
        body_compact(arena, body);
}

void pass_prune(Session *session, Body *body)
{
    remove_dead_stores(&session->arena, body);
    compute_in_place(&session->arena, body);
}
