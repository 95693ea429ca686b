/* The inline pass. Only code that is safe throughout is inlined: nothing can look at the stack
 * while it runs, so no error, traceback or collection can tell that its frame is missing.
 *
 * The code uses the registers that its frame would have had, where the arguments already are. */
#include "vm/opt/passes.h"

/* The nodes before the loop entries. */
static int count_runnable(const Body *body)
{
    int count = body->count;
    while (count > 0 && body->nodes[count - 1].instruction.op == OP_LOOP_ENTRY)
        count--;
    return count;
}

bool inline_accepts(const Body *body)
{
    int count = count_runnable(body);
    if (count == 0 || count > INLINE_SIZE_LIMIT)
        return false;
    for (const Node *node = body->nodes; node < body->nodes + count; node++)
        if (!node->is_safe || operands_of(&node->instruction) & HAS_UPVALUE)
            return false;
    return true;
}

static Node shifted(Node node, const Node *call)
{
    Instruction *instruction = &node.instruction;
    unsigned operands = operands_of(instruction);
    int shift = register_at(call->instruction.a) + FRAME_HEADER;
    instruction->live += shift;
    if (operands & (SETS_A | READS_A | SPANS))
        instruction->a += offset_of_register(shift);
    if (operands & READS_B)
        instruction->b += offset_of_register(shift);
    if (operands & READS_C)
        instruction->c += offset_of_register(shift);
    node.origin = (Origin){.line = call->origin.line, .names = -1};
    return node;
}

/* In place of a tail call, the callee's returns are the caller's. */
static bool is_rewritten(const Node *node, const Node *call)
{
    return node_is_return(node) && !node_is_tail_call(call);
}

static void add_return(Edit *edit, const Node *exit, int call_index)
{
    const Instruction *call = &edit->body->nodes[call_index].instruction;
    for (int i = 0; i < call->c; i++) {
        int target = register_at(call->a) + i;
        edit_add(edit, i < exit->instruction.b
                           ? node_move(exit, target, register_at(exit->instruction.a) + i)
                           : node_load(exit, target, nil_value()));
    }
    edit_add(edit, node_jump(exit, call_index + 1));
}

static void add_callee(Edit *edit, int call_index)
{
    const Node *call = &edit->body->nodes[call_index];
    const Body *callee = call->call->target;
    int count = count_runnable(callee);
    int places[INLINE_SIZE_LIMIT] = {0};
    for (int i = 0, place = edit->nodes.count; i < count; i++) {
        places[i] = edit_new_index(place);
        place += is_rewritten(&callee->nodes[i], call) ? call->instruction.c + 1 : 1;
    }
    for (int i = 0; i < count; i++) {
        Node node = shifted(callee->nodes[i], call);
        if (operands_of(&node.instruction) & HAS_YES)
            node.instruction.yes = places[node.instruction.yes];
        if (operands_of(&node.instruction) & HAS_NO)
            node.instruction.no = places[node.instruction.no];
        if (is_rewritten(&node, call))
            add_return(edit, &node, call_index);
        else
            edit_add(edit, node);
    }
}

/* Nothing reads the function of an inlined call, and fetching it from an upvalue would keep the
 * caller from being inlined in turn. Its register is the last to be named before the arguments. */
static void forget_function(Body *body, Node *call)
{
    Node *store = call - 1;
    while (store > body->nodes &&
           (store->instruction.op == OP_JUMP || store->instruction.a != call->instruction.a))
        store--;
    if (store->instruction.op == OP_GET_UPVALUE && store->instruction.a == call->instruction.a)
        *store = node_load(store, register_at(store->instruction.a), nil_value());
}

static void inline_into(Session *session, Body *body, int depth);

/* Decides about one call, once the callee has had its own calls inlined. */
static bool choose(Session *session, Body *body, const Node *node, int depth)
{
    Body *callee = node->call->target;
    if (depth < DEPTH_LIMIT)
        inline_into(session, callee, depth + 1);
    int registers = register_at(node->instruction.a) + FRAME_HEADER + callee->registers;
    if (!inline_accepts(callee) || registers > REGISTER_LIMIT ||
        (node->instruction.c == WANT_ALL && !node_is_tail_call(node)))
        return false;
    body->registers = registers > body->registers ? registers : body->registers;
    return true;
}

static void inline_into(Session *session, Body *body, int depth)
{
    if (body->has_inlined)
        return;
    body->has_inlined = true;
    int growth = 0;
    for (Node *node = body->nodes; body->nodes && node < body->nodes + body->count; node++) {
        if (node_calls_clone(node) && growth < GROWTH_LIMIT && choose(session, body, node, depth)) {
            node->call->is_inlined = true;
            forget_function(body, node);
            growth += node->call->target->count;
        }
    }
    if (growth == 0)
        return;
    Edit edit = edit_begin(&session->arena, body);
    for (int i = 0; i < body->count; i++) {
        edit_replace(&edit, i);
        if (body->nodes[i].call && body->nodes[i].call->is_inlined)
            add_callee(&edit, i);
        else
            edit_add(&edit, body->nodes[i]);
    }
    edit_finish(&edit);
    body_compact(&session->arena, body);
}

void pass_inline(Session *session, Body *body)
{
    inline_into(session, body, 0);
}
