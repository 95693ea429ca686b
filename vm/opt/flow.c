/* Type inference. It starts from the best case and gives facts up until they hold on every path,
 * so a variable keeps its type round a loop, and a function its result type through recursion. */
#include "vm/opt/flow.h"

#include "vm/opt/passes.h"
#include "vm/opt/survey.h"

#include <string.h>

enum {
    TAG_NEVER = TAG_UNKNOWN + 1 /* as the tag of a result: no return has been found yet */
};

/* A run of nodes that is entered only at its first. */
typedef struct Block {
    Fact *facts; /* on entry; NULL until a path reaches it */
    bool has_changed;
} Block;

typedef struct Flow {
    Session *session;
    Body *body;
    Arena *arena;
    Block *blocks; /* by first node */
    Fact *facts;
    bool has_changed;
    /* While the body's own result is being inferred: */
    bool seeks_result;
    bool is_recursive;
    unsigned assumed; /* of the calls that the body makes to itself */
    unsigned result;
} Flow;

static unsigned infer_result(Session *session, Proto *proto, Signature signature);

Signature flow_signature(const Node *call, const Fact *facts)
{
    Signature signature = signature_unknown();
    const Fact *arguments = &facts[register_at(call->instruction.a) + FRAME_HEADER];
    for (int i = 0; !node_is_open_call(call) && i < call->instruction.b && i < SIGNATURE_LIMIT; i++)
        signature.tags[i] = (uint8_t)fact_tag(arguments[i]);
    return survey_trim(call->callee, signature);
}

static unsigned result_of_call(Flow *flow, const Node *call)
{
    Signature signature = flow_signature(call, flow->facts);
    if (flow->seeks_result && call->callee == flow->body->proto &&
        signature.bits == flow->body->signature.bits) {
        flow->is_recursive = true;
        return flow->assumed;
    }
    return infer_result(flow->session, call->callee, signature);
}

static void add_result(Flow *flow, unsigned tag)
{
    if (tag != TAG_NEVER)
        flow->result = flow->result == TAG_NEVER || flow->result == tag ? tag : TAG_UNKNOWN;
}

/* Returns whether the path goes on. */
static bool step(Flow *flow, Node *node)
{
    const Instruction *instruction = &node->instruction;
    Fact *a = &flow->facts[register_at(instruction->a)];
    if (node_is_return(node))
        add_result(flow, instruction->op == OP_RETURN_NONE   ? TAG_NIL
                         : instruction->op == OP_RETURN_OPEN ? TAG_UNKNOWN
                                                             : fact_tag(*a));
    if (node->callee && node_is_tail_call(node) && flow->seeks_result) {
        add_result(flow, result_of_call(flow, node));
        return false;
    }
    bool takes_result = node->callee && instruction->c != 0 && instruction->c != WANT_ALL;
    unsigned result = takes_result ? result_of_call(flow, node) : TAG_UNKNOWN;
    if (result == TAG_NEVER)
        return false;
    facts_step(flow->body, node, flow->facts);
    if (takes_result)
        *a = fact_of_tag(result);
    return true;
}

static size_t facts_size(const Flow *flow)
{
    /* An instruction that takes no values may name the register after the last. */
    return (size_t)(flow->body->registers + 1) * sizeof(Fact);
}

static void reach(Flow *flow, int index)
{
    Block *block = &flow->blocks[index];
    if (!block->facts) {
        block->facts = arena_allocate(flow->arena, facts_size(flow));
        memcpy(block->facts, flow->facts, facts_size(flow));
        block->has_changed = true;
    } else {
        for (int i = 0; i < flow->body->registers; i++)
            block->has_changed |= fact_merge(&block->facts[i], flow->facts[i]);
    }
    flow->has_changed |= block->has_changed;
}

/* A frame that arrives from other code has the values that are needed there, but need not have
 * the same copies of them. */
static void enter_block(Flow *flow, int first)
{
    memcpy(flow->facts, flow->blocks[first].facts, facts_size(flow));
    for (int i = 0; flow->body->nodes[first].is_loop_head && i < flow->body->registers; i++)
        flow->facts[i].copy_of = 0;
}

static bool ends_block(const Body *body, int index)
{
    return operands_of(&body->nodes[index].instruction) & (HAS_YES | STOPS) ||
           body->nodes[index + 1].is_target;
}

static void solve_block(Flow *flow, int index)
{
    Body *body = flow->body;
    flow->blocks[index].has_changed = false;
    enter_block(flow, index);
    for (; !ends_block(body, index); index++)
        if (!step(flow, &body->nodes[index]))
            return;
    int successors[3] = {facts_decide_branch(&body->nodes[index].instruction, flow->facts)};
    int count = successors[0] < 0 ? body_successors(body, index, successors) : 1;
    if (step(flow, &body->nodes[index]))
        for (int i = 0; i < count; i++)
            reach(flow, successors[i]);
}

static void solve(Flow *flow)
{
    const Body *body = flow->body;
    flow->blocks = arena_allocate(flow->arena, (size_t)body->count * sizeof(Block));
    flow->facts = arena_allocate(flow->arena, facts_size(flow));
    flow->result = TAG_NEVER;
    for (int i = 0; i < body->proto->parameter_count && i < SIGNATURE_LIMIT; i++)
        flow->facts[i] = fact_of_tag(body->signature.tags[i]);
    reach(flow, 0);
    while (flow->has_changed) {
        flow->has_changed = false;
        for (int i = 0; i < body->count; i++)
            if (flow->blocks[i].has_changed)
                solve_block(flow, i);
    }
}

static Flow flow_begin(Session *session, Body *body)
{
    Arena *arena = &session->flow_arenas[session->flow_depth++];
    arena->vm = session->vm;
    return (Flow){.session = session, .body = body, .arena = arena};
}

static void flow_end(Flow *flow)
{
    arena_free(flow->arena);
    flow->session->flow_depth--;
}

void flow_visit(Session *session, Body *body, Visitor *visit, void *data)
{
    Flow flow = flow_begin(session, body);
    solve(&flow);
    for (int i = 0; i < body->count; i++) {
        if (!flow.blocks[i].facts)
            continue;
        enter_block(&flow, i);
        for (;; i++) {
            bool is_last = ends_block(body, i);
            visit(data, body, &body->nodes[i], flow.facts);
            step(&flow, &body->nodes[i]);
            if (is_last)
                break;
        }
    }
    flow_end(&flow);
    body_mark_targets(body);
}

/* For a recursive function, the returns that do not recur propose a tag, and the rest must then
 * bear it out. */
static unsigned analyse_result(Session *session, Proto *proto, Signature signature)
{
    Body body = {.proto = proto, .signature = signature};
    body_load(&session->arena, &body);
    pass_resolve(session, &body);
    Flow flow = flow_begin(session, &body);
    flow.seeks_result = true;
    flow.assumed = TAG_NEVER;
    solve(&flow);
    if (flow.is_recursive && flow.result < TAG_UNKNOWN) {
        flow.assumed = flow.result;
        solve(&flow);
        flow.result = flow.result == flow.assumed ? flow.result : TAG_UNKNOWN;
    }
    flow_end(&flow);
    return flow.result == TAG_NEVER ? TAG_UNKNOWN : flow.result;
}

/* The tag of a function's first result. Each answer is kept, and is "unknown" until it is found. */
static unsigned infer_result(Session *session, Proto *proto, Signature signature)
{
    Findings *findings = &proto->findings;
    for (int i = 0; i < findings->result_count; i++)
        if (findings->result_signatures[i].bits == signature.bits)
            return findings->result_tags[i];
    if (findings->result_count == RESULT_LIMIT || session->flow_depth > DEPTH_LIMIT ||
        proto->source_code->count > CLONE_SIZE_LIMIT)
        return TAG_UNKNOWN;
    int index = findings->result_count++;
    findings->result_signatures[index] = signature;
    findings->result_tags[index] = TAG_UNKNOWN;
    findings->result_tags[index] = (uint8_t)analyse_result(session, proto, signature);
    return findings->result_tags[index];
}
