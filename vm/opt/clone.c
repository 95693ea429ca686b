/* The clone pass: finds or makes the body for each call's types, and rewrites the call. */
#include "vm/opt/passes.h"

static Code *find_installed(const Proto *proto, Signature signature)
{
    for (Code *code = proto->bodies; code; code = code->next)
        if (code->kind == CODE_OPTIMIZED && code->signature.bits == signature.bits)
            return code;
    return NULL;
}

static Body *find_in_session(const Session *session, const Proto *proto, Signature signature)
{
    for (int i = 0; i < session->bodies.count; i++) {
        Body *body = session->bodies.items[i];
        if (body->proto == proto && body->signature.bits == signature.bits)
            return body;
    }
    return NULL;
}

/* An installed body is built again only to be inlined. */
Body *clone_body(Session *session, Proto *proto, Signature signature)
{
    Body *body = find_in_session(session, proto, signature);
    if (body)
        return body;
    body = arena_allocate(&session->arena, sizeof(Body));
    *body =
        (Body){.proto = proto, .signature = signature, .code = find_installed(proto, signature)};
    if (!body->code || body->code->can_inline)
        body_load(&session->arena, body);
    VECTOR_ADD(&session->arena, session->bodies, body);
    return body;
}

static int count_clones(const Session *session, const Proto *proto)
{
    int count = 0;
    for (const Code *code = proto->bodies; code; code = code->next)
        count += code->kind == CODE_OPTIMIZED && code->signature.bits != signature_unknown().bits;
    for (int i = 0; i < session->bodies.count; i++) {
        const Body *body = session->bodies.items[i];
        count += body->proto == proto && !body->code && body_is_clone(body);
    }
    return count;
}

/* Whether the caller is a clone of the callee, or was made for one. */
static bool descends_from_clone(const Body *caller, const Proto *callee)
{
    while (caller && !(caller->proto == callee && body_is_clone(caller)))
        caller = caller->parent;
    return caller != NULL;
}

static Body *root_of(Body *body)
{
    while (body->parent)
        body = body->parent;
    return body;
}

static void check_limits(const Session *session, Body *caller, Call *call)
{
    bool is_clone = call->signature.bits != signature_unknown().bits;
    if (descends_from_clone(caller, call->callee))
        call_refuse(call, REFUSAL_LOOP, "its clone would need another clone of itself");
    else if (is_clone && count_clones(session, call->callee) >= CLONE_LIMIT)
        call_refuse(call, REFUSAL_TOO_COMPLEX, "it has too many clones");
    else if (caller->depth == DEPTH_LIMIT)
        call_refuse(call, REFUSAL_TOO_COMPLEX, "clones are nested too deeply");
    else if (root_of(caller)->growth + call->callee->source_code->count > GROWTH_LIMIT)
        call_refuse(call, REFUSAL_TOO_COMPLEX, "the code has grown too much");
}

void clone_for_call(Session *session, Body *caller, Call *call)
{
    call->target = find_in_session(session, call->callee, call->signature);
    if (call->target)
        return;
    if (!find_installed(call->callee, call->signature))
        check_limits(session, caller, call);
    if (call->refusal)
        return;
    call->target = clone_body(session, call->callee, call->signature);
    call->target->parent = caller;
    call->target->depth = caller->depth + (caller->depth < DEPTH_LIMIT);
    root_of(caller)->growth += call->target->count;
}

void pass_clone(Session *session, Body *body)
{
    for (Node *node = body->nodes; node < body->nodes + body->count; node++) {
        if (node->call && !node->call->refusal)
            clone_for_call(session, body, node->call);
        if (node->call && node->call->target)
            node->instruction.op = node_is_tail_call(node) ? OP_TAIL_CLONE : OP_CALL_CLONE;
    }
}
