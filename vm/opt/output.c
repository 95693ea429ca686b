/* Installs and lists bodies. */
#include "vm/opt/output.h"

#include "vm/bytecode/fusion.h"
#include "vm/bytecode/listing.h"
#include "vm/opt/guards.h"
#include "vm/opt/passes.h"
#include "vm/opt/remarks.h"
#include "vm/runtime/objects.h"

#include <string.h>

static Code *encode(Session *session, const Body *body)
{
    size_t count = (size_t)body->count;
    Instruction *instructions = arena_allocate(&session->arena, count * sizeof(Instruction));
    Origin *origins = arena_allocate(&session->arena, count * sizeof(Origin));
    for (size_t i = 0; i < count; i++) {
        const Node *node = &body->nodes[i];
        instructions[i] = node->instruction;
        origins[i] = node->origin;
        if (node_calls_clone(node))
            instructions[i].k.proto = node->callee;
    }
    Code *code = code_new(session->vm, body->proto, instructions, origins, count);
    code->signature = body->signature;
    code->can_inline = inline_accepts(body);
    code->checks = guards_count_checks(body);
    return code;
}

static bool needs_code(const Body *body)
{
    return body->is_live && (!body->code || body->code->kind != CODE_OPTIMIZED);
}

void output_install(Session *session, Linker *link)
{
    Body **end = session->bodies.items + session->bodies.count;
    for (Body **body = session->bodies.items; body < end; body++)
        if (needs_code(*body))
            (*body)->code = encode(session, *body);
    for (Body **each = session->bodies.items; each < end; each++) {
        const Body *body = *each;
        if (!needs_code(body))
            continue;
        for (int i = 0; i < body->count; i++)
            if (node_calls_clone(&body->nodes[i]))
                body->code->instructions[i].code = body->nodes[i].call->target->code;
        if (offset_of_register(body->registers) > body->proto->frame_bytes)
            body->proto->frame_bytes = offset_of_register(body->registers);
        body->code->kind = CODE_OPTIMIZED;
        link(session->vm, body->code);
    }
}

bool output_is_wanted(const Vm *vm, const char *pass, const Proto *proto)
{
    const Options *options = &vm->options;
    return options->print_after &&
           (strcmp(options->print_after, "all") == 0 || strcmp(options->print_after, pass) == 0) &&
           (!options->print_only || strcmp(options->print_only, proto_label(proto)) == 0);
}

static void print_callee(const Node *node)
{
    const Call *call = node->call;
    if (!node->callee)
        return;
    bool is_typed = call && !call->refusal;
    listing_print_name(stdout, node->callee, is_typed ? call->signature : signature_unknown());
    if (call && call->refusal)
        printf(" (%s)", refusal_name(call->refusal));
}

void output_print(const char *pass, const Body *body)
{
    printf("-- after %s\n", pass);
    listing_print_heading(stdout, body->proto, body->signature, body->registers);
    bool shows_fusion = strcmp(pass, "fuse") == 0;
    for (int i = 0; i < body->count; i++) {
        const Node *node = &body->nodes[i];
        listing_print_instruction(stdout, body->proto, &node->instruction, i, node->origin.line);
        print_callee(node);
        bool is_fused = shows_fusion && i + 1 < body->count &&
                        fusion_of(&node->instruction, &node[1].instruction);
        puts(is_fused ? " +" : "");
    }
}
