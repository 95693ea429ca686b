/* The resolve pass. A callee is known if it is a function of this chunk that a variable holds on
 * every path. A call passes and takes a fixed number of values wherever its callee allows. */
#include "vm/opt/flow.h"
#include "vm/opt/passes.h"
#include "vm/opt/survey.h"

static void resolve_node(void *data, Body *body, Node *node, const Fact *facts)
{
    Proto **callees = (Proto **)data;
    const Instruction *instruction = &node->instruction;
    int a = register_at(instruction->a);
    if (node_is_call(node))
        callees[node - body->nodes] = fact_function(facts[a]);
    if (instruction->op == OP_GET_UPVALUE) {
        Fact value = facts_give_result(body->proto, instruction, facts);
        if (fact_is_constant(value))
            *node = node_load(node, a, fact_value(value));
    }
}

static bool make_room(Body *body, int registers)
{
    if (registers > body->registers && registers <= REGISTER_LIMIT)
        body->registers = registers;
    return registers <= REGISTER_LIMIT;
}

/* In f(g()) and `return 1, g()`, the list is open only for want of knowing g. */
static void close_list(Body *body, Node *call)
{
    Instruction *taker = &call[1].instruction;
    unsigned count = survey_return_count(call->callee);
    int end = register_at(call->instruction.a) + (int)count;
    if ((!node_is_open_call(call + 1) && taker->op != OP_RETURN_OPEN) || !make_room(body, end))
        return;
    call->instruction.c = (uint16_t)count;
    taker->live = (uint8_t)end;
    taker->b = (uint16_t)(end - register_at(taker->a));
    if (taker->op == OP_RETURN_OPEN) {
        taker->op = taker->b > 1 ? OP_RETURN : taker->b ? OP_RETURN_ONE : OP_RETURN_NONE;
    } else {
        taker->op = taker->op == OP_CALL_OPEN ? OP_CALL : OP_TAIL_CALL;
        taker->b -= FRAME_HEADER;
    }
}

static bool lacks_arguments(const Node *node)
{
    return node->callee && !node_is_open_call(node) && !node->callee->is_vararg &&
           node->instruction.b < node->callee->parameter_count;
}

static void pass_missing_arguments(Session *session, Body *body)
{
    Edit edit = edit_begin(&session->arena, body);
    for (int i = 0; i < body->count; i++) {
        Node node = body->nodes[i];
        Instruction *call = &node.instruction;
        int first = register_at(call->a) + FRAME_HEADER;
        edit_replace(&edit, i);
        for (; lacks_arguments(&node) && make_room(body, first + call->b + 1); call->b++) {
            edit_add(&edit, node_load(&node, first + call->b, nil_value()));
            call->live = (uint8_t)(first + call->b + 1);
        }
        edit_add(&edit, node);
    }
    edit_finish(&edit);
}

void pass_resolve(Session *session, Body *body)
{
    /* They go into the nodes only afterwards, so that no call is followed yet. */
    Proto **callees =
        (Proto **)arena_allocate(&session->arena, (size_t)body->count * sizeof(Proto *));
    flow_visit(session, body, resolve_node, (void *)callees);
    bool any_lacks = false;
    for (int i = 0; i < body->count; i++) {
        Node *node = &body->nodes[i];
        node->callee = callees[i];
        if (node->callee && !node_is_tail_call(node) && node->instruction.c == WANT_ALL)
            close_list(body, node);
        any_lacks |= lacks_arguments(node);
    }
    if (any_lacks)
        pass_missing_arguments(session, body);
}
