/* Chooses guards, from annotations and from the calls that a function has had. */
#include "vm/opt/guards.h"

#include "vm/bytecode/listing.h"
#include "vm/opt/optimizer.h"
#include "vm/opt/passes.h"
#include "vm/opt/survey.h"
#include "vm/runtime/objects.h"

/* In checks of an operator's tags. */
enum {
    CALL_COST = 3,
    GUARD_COST = 8
};

/* Only numbers have opcodes of their own. When the list is full, its last entry grows vaguer. */
void optimizer_observe(Proto *proto, const Value *arguments, ptrdiff_t count)
{
    Findings *findings = &proto->findings;
    Signature signature = signature_unknown();
    for (int i = 0; i < proto->parameter_count && i < count && i < SIGNATURE_LIMIT; i++)
        if (is_number(arguments[i]))
            signature.tags[i] = (uint8_t)arguments[i].tag;
    for (int i = 0; i < findings->seen_count; i++)
        if (findings->seen[i].bits == signature.bits)
            return;
    if (findings->seen_count < CLONE_LIMIT) {
        findings->seen[findings->seen_count++] = signature;
        return;
    }
    for (int i = 0; i < SIGNATURE_LIMIT; i++)
        if (findings->seen[CLONE_LIMIT - 1].tags[i] != signature.tags[i])
            findings->seen[CLONE_LIMIT - 1].tags[i] = TAG_UNKNOWN;
}

static bool accepts(Signature guard, Signature arguments)
{
    for (int i = 0; i < SIGNATURE_LIMIT; i++)
        if (guard.tags[i] != TAG_UNKNOWN && guard.tags[i] != arguments.tags[i])
            return false;
    return true;
}

static void propose(Session *session, Guards *guards, Signature signature)
{
    Proto *proto = guards->generic->proto;
    for (int i = proto->parameter_count; i < SIGNATURE_LIMIT; i++)
        signature.tags[i] = TAG_UNKNOWN;
    if (signature.bits == signature_unknown().bits)
        return;
    for (int i = 0; i < guards->count; i++)
        if (accepts(guards->calls[i].signature, signature))
            return;
    Call *call = &guards->calls[guards->count++];
    *call = (Call){.line = proto->first_line,
                   .name = proto_label(proto),
                   .callee = proto,
                   .signature = signature};
    if (!collect_refuse_callee(session, call))
        clone_for_call(session, guards->generic, call);
}

void guards_propose(Session *session, Proto *proto, Guards *guards)
{
    guards->generic = clone_body(session, proto, signature_unknown());
    for (int i = 0; i < proto->annotations.count; i++)
        propose(session, guards, proto->annotations.signatures[i]);
    guards->annotated_count = guards->count;
    for (int i = 0; i < proto->findings.seen_count; i++)
        propose(session, guards, survey_trim(proto, proto->findings.seen[i]));
}

int guards_count_checks(const Body *body)
{
    if (body->code)
        return body->code->checks;
    int checks = 0;
    for (const Node *node = body->nodes; node < body->nodes + body->count; node++) {
        const OpcodeInfo *info = &opcode_info[node->instruction.op];
        if (node_is_call(node))
            checks += node_calls_clone(node) ? CALL_COST : 2 * CALL_COST;
        else if (info->operation != OPERATOR_NONE)
            checks += info->mode != MODE_KNOWN_INTEGER && info->mode != MODE_KNOWN_FLOAT;
        else
            checks += node->instruction.op == OP_FOR_LOOP;
    }
    return checks;
}

void guards_choose(Guards *guards)
{
    int kept = guards->annotated_count;
    for (int i = kept; i < guards->count; i++) {
        const Body *clone = guards->calls[i].target;
        if (clone && guards_count_checks(guards->generic) - guards_count_checks(clone) >=
                         (clone->proto->has_loop ? 1 : GUARD_COST))
            guards->calls[kept++] = guards->calls[i];
    }
    guards->count = kept;
}

static Instruction guard_for(const Body *body)
{
    Instruction guard = {.op = OP_GUARD, .k.integer = body->signature.bits, .code = body->code};
    for (int i = 0; i < SIGNATURE_LIMIT; i++)
        if (body->signature.tags[i] != TAG_UNKNOWN)
            guard.b = (uint16_t)(i + 1);
    return guard;
}

/* Which of them a running frame was called with is not known, so its body must suit them all. */
static bool accepts_all_seen(const Body *clone)
{
    const Findings *findings = &clone->proto->findings;
    for (int i = 0; i < findings->seen_count; i++)
        if (!accepts(clone->signature, findings->seen[i]))
            return false;
    return true;
}

/* The bodies in the order in which the entry tries them. NULL where a guard was refused. */
static const Body *choice_at(const Guards *guards, int index)
{
    return index < guards->count ? guards->calls[index].target : guards->generic;
}

Code *guards_install(Vm *vm, const Guards *guards)
{
    Proto *proto = guards->generic->proto;
    Instruction instructions[COUNT_OF(guards->calls) + 1];
    Origin origins[COUNT_OF(instructions)];
    size_t count = 0;
    Code *loop_body = NULL;
    for (int i = 0; i <= guards->count; i++) {
        const Body *body = choice_at(guards, i);
        if (!body)
            continue;
        instructions[count] = guard_for(body);
        origins[count++] = (Origin){.line = proto->first_line, .names = -1};
        if (!loop_body && accepts_all_seen(body))
            loop_body = body->code;
    }
    Code *entry = guards->generic->code;
    if (count > 1) {
        entry = code_new(vm, proto, instructions, origins, count);
        entry->kind = CODE_GUARDS;
    }
    /* Only now is it sure that no further call, with types unseen, enters the old code. */
    proto->findings.loop_body = loop_body;
    return entry;
}

Instruction *optimizer_loop_entry(const Proto *proto, const Instruction *head)
{
    Code *code = proto->findings.loop_body;
    if (!code)
        return NULL;
    for (Instruction *pc = &code->instructions[code->count - 1]; pc->op == OP_LOOP_ENTRY; pc--)
        if (pc->k.integer == head - proto->source_code->instructions)
            return jump_target(pc, pc->yes);
    return NULL;
}
