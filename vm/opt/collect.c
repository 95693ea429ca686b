/* The collect pass: finds the argument types of each call, or the reason to leave it alone. */
#include "vm/bytecode/listing.h"
#include "vm/opt/flow.h"
#include "vm/opt/passes.h"
#include "vm/opt/survey.h"
#include "vm/runtime/objects.h"
#include "vm/runtime/table.h"

#include <string.h>

enum {
    PEEK_LIMIT = 4 /* how many moves and fields a callee is traced through */
};

typedef struct Collection {
    Session *session;
    Call **end; /* of the body's list */
} Collection;

/* The node before `user` that is the last to set a register, or NULL. */
static const Node *find_store(const Body *body, const Node *user, unsigned offset)
{
    while (user-- > body->nodes)
        if (operands_of(&user->instruction) & (SETS_A | SPANS) && user->instruction.a == offset)
            return user;
    return NULL;
}

/* What a store would fetch from the global variables now, or nil. It only words a remark. */
static Value peek(Vm *vm, const Body *body, const Node *store, int depth)
{
    if (!store || depth == PEEK_LIMIT)
        return nil_value();
    const Instruction *instruction = &store->instruction;
    Value source = nil_value();
    if (instruction->op == OP_MOVE || instruction->op == OP_GET_FIELD)
        source = peek(vm, body, find_store(body, store, instruction->b), depth + 1);
    else if (instruction->op == OP_GET_GLOBAL &&
             strcmp(body->proto->captures[register_at(instruction->b)].name->text, "_ENV") == 0)
        source = table_value(vm->globals);
    if (instruction->op == OP_MOVE)
        return source;
    return source.tag == TAG_TABLE ? table_get_name(vm, source.as.table, instruction->k.string)
                                   : nil_value();
}

static void refuse_unresolved(Vm *vm, const Body *body, const Node *node, Call *call)
{
    const Node *store = find_store(body, node, node->instruction.a);
    Value callee = peek(vm, body, store, 0);
    if (callee.tag == TAG_BUILTIN)
        call_refuse(call, REFUSAL_NO_BODY, "it is a builtin");
    else if (callee.tag == TAG_CLOSURE &&
             callee.as.closure->proto->chunk_name != body->proto->chunk_name)
        call_refuse(call, REFUSAL_NO_BODY, "it is defined in another chunk");
    else if (store && store->instruction.op == OP_GET_UPVALUE)
        call_refuse(call, REFUSAL_NO_BODY, "its variable is declared without a body");
    else
        call_refuse(call, REFUSAL_DYNAMIC, "the name can hold another function at each call");
}

bool collect_refuse_callee(const Session *session, Call *call)
{
    const Proto *callee = call->callee;
    if (callee->annotations.opted_out)
        call_refuse(call, REFUSAL_OPTED_OUT, "it is marked ---@nospecialize");
    else if (session->vm->options.level == 's')
        call_refuse(call, REFUSAL_SIZE, "-Os is in force");
    else if (callee->is_vararg)
        call_refuse(call, REFUSAL_TOO_COMPLEX, "it takes any number of arguments");
    else if (callee->parameter_count > SIGNATURE_LIMIT)
        call_refuse(call, REFUSAL_TOO_COMPLEX, "it has too many parameters");
    else if (callee->source_code->count > CLONE_SIZE_LIMIT)
        call_refuse(call, REFUSAL_TOO_COMPLEX, "it is too long");
    return call->refusal != REFUSAL_NONE;
}

static void check_arguments(const Node *node, Call *call)
{
    if (node_is_open_call(node)) {
        call_refuse(call, REFUSAL_UNKNOWN_TYPE,
                    "the number of arguments is known only at run time");
        return;
    }
    for (int i = 0; i < call->callee->parameter_count; i++) {
        if (i >= node->instruction.b)
            call_refuse(call, REFUSAL_TOO_COMPLEX, "the caller has too many registers");
        else if (survey_type_matters(call->callee, i) && call->signature.tags[i] == TAG_UNKNOWN)
            call_refuse(call, REFUSAL_UNKNOWN_TYPE, "a type is known only at run time");
    }
}

/* `facts` is NULL in a body that is too long to analyse. */
static void collect_node(void *data, Body *body, Node *node, const Fact *facts)
{
    Collection *collection = data;
    Session *session = collection->session;
    if (!node_is_call(node) || (!node->callee && !session->vm->options.remarks))
        return;
    OperandName name = proto_operand_name(body->proto, node->origin, 0);
    if (name.kind == NAME_ITERATOR)
        return;
    Call *call = node->call = *collection->end = arena_allocate(&session->arena, sizeof(Call));
    collection->end = &call->next;
    *call = (Call){.line = node->origin.line, .callee = node->callee, .name = "?"};
    if (name.kind != NAME_NONE)
        call->name = name.name->text;
    else if (call->callee)
        call->name = proto_label(call->callee);

    if (!facts) {
        call_refuse(call, REFUSAL_TOO_COMPLEX, "the caller is too long");
    } else if (!call->callee) {
        refuse_unresolved(session->vm, body, node, call);
    } else {
        call->signature = flow_signature(node, facts);
        if (!collect_refuse_callee(session, call))
            check_arguments(node, call);
    }
}

void pass_collect(Session *session, Body *body)
{
    Collection collection = {session, &body->calls};
    if (!body_is_too_long(body))
        flow_visit(session, body, collect_node, &collection);
    else
        for (int i = 0; i < body->count; i++)
            collect_node(&collection, body, &body->nodes[i], NULL);
}
