/* Loading, walking and rebuilding bodies. */
#include "vm/opt/body.h"

static void add_loop_entry(Body *body, int from, int head)
{
    if (head > from || body->nodes[head].is_loop_head)
        return;
    body->nodes[head].is_loop_head = true;
    Node *entry = &body->nodes[body->count++];
    *entry = node_jump(&body->nodes[head], head);
    entry->instruction.op = OP_LOOP_ENTRY;
    entry->instruction.k.integer = head;
}

/* Nothing runs a LOOP_ENTRY. Edits keep it pointing at its loop, as they do for any jump. */
void body_load(Arena *arena, Body *body)
{
    Code *code = body->proto->source_code;
    int count = (int)code->count;
    int jumps_back = 0;
    for (const Instruction *pc = code->instructions; pc < code->instructions + count; pc++)
        jumps_back +=
            (operands_of(pc) & HAS_YES && pc->yes <= 0) + (operands_of(pc) & HAS_NO && pc->no <= 0);
    body->nodes = arena_allocate(arena, (size_t)(count + jumps_back) * sizeof(Node));
    body->count = count;
    body->registers = register_at(body->proto->frame_bytes);
    for (int i = 0; i < count; i++) {
        Node *node = &body->nodes[i];
        *node = (Node){.instruction = code_decode(code, i), .origin = code_origins(code)[i]};
        if (node_is_call(node))
            node->instruction.k.proto = NULL;
        if (operands_of(&node->instruction) & HAS_YES)
            add_loop_entry(body, i, node->instruction.yes);
        if (operands_of(&node->instruction) & HAS_NO)
            add_loop_entry(body, i, node->instruction.no);
    }
    body_mark_targets(body);
}

void body_mark_targets(Body *body)
{
    Node *nodes = body->nodes;
    for (int i = 0; i < body->count; i++)
        nodes[i].is_target = nodes[i].is_loop_head = false;
    for (int i = 0; i < body->count; i++) {
        const Instruction *instruction = &nodes[i].instruction;
        if (operands_of(instruction) & HAS_YES)
            nodes[instruction->yes].is_target = true;
        if (operands_of(instruction) & HAS_NO)
            nodes[instruction->no].is_target = true;
        if (instruction->op == OP_LOOP_ENTRY)
            nodes[instruction->yes].is_loop_head = true;
    }
}

int body_successors(const Body *body, int index, int successors[3])
{
    const Instruction *instruction = &body->nodes[index].instruction;
    unsigned operands = operands_of(instruction);
    int count = 0;
    if (operands & HAS_YES)
        successors[count++] = instruction->yes;
    if (operands & HAS_NO)
        successors[count++] = instruction->no;
    if (!(operands & STOPS))
        successors[count++] = index + 1;
    return count;
}

static bool *find_reached(Arena *arena, const Body *body)
{
    bool *is_reached = arena_allocate(arena, (size_t)body->count);
    int *pending = arena_allocate(arena, (size_t)body->count * sizeof(int));
    is_reached[0] = true;
    for (int count = 1; count > 0;) {
        int successors[3];
        for (int i = body_successors(body, pending[--count], successors); i-- > 0;) {
            if (!is_reached[successors[i]])
                pending[count++] = successors[i];
            is_reached[successors[i]] = true;
        }
    }
    for (int i = 0; i < body->count; i++)
        if (body->nodes[i].instruction.op == OP_LOOP_ENTRY)
            is_reached[i] = is_reached[body->nodes[i].instruction.yes];
    return is_reached;
}

void body_compact(Arena *arena, Body *body)
{
    bool *is_kept = find_reached(arena, body);
    for (int i = body->count - 1, next = body->count; i >= 0; i--) {
        const Instruction *instruction = &body->nodes[i].instruction;
        if (instruction->op == OP_JUMP && instruction->yes > i && instruction->yes <= next)
            is_kept[i] = false;
        next = is_kept[i] ? i : next;
    }
    /* In place, since no node moves up. */
    Edit edit = edit_begin(arena, body);
    edit.nodes = (Nodes){body->nodes, 0, body->count};
    for (int i = 0; i < body->count; i++) {
        edit_replace(&edit, i);
        if (is_kept[i])
            edit_add(&edit, body->nodes[i]);
    }
    edit_finish(&edit);
}

Edit edit_begin(Arena *arena, Body *body)
{
    return (Edit){.arena = arena,
                  .body = body,
                  .moved_to = arena_allocate(arena, (size_t)body->count * sizeof(int))};
}

void edit_replace(Edit *edit, int old_index)
{
    edit->moved_to[old_index] = edit->nodes.count;
}

void edit_add(Edit *edit, Node node)
{
    VECTOR_ADD(edit->arena, edit->nodes, node);
}

static int32_t settle_jump(const Edit *edit, int32_t target)
{
    return target < 0 ? edit_new_index(target) : edit->moved_to[target];
}

void edit_finish(Edit *edit)
{
    for (int i = 0; i < edit->nodes.count; i++) {
        Instruction *instruction = &edit->nodes.items[i].instruction;
        if (operands_of(instruction) & HAS_YES)
            instruction->yes = settle_jump(edit, instruction->yes);
        if (operands_of(instruction) & HAS_NO)
            instruction->no = settle_jump(edit, instruction->no);
    }
    edit->body->nodes = edit->nodes.items;
    edit->body->count = edit->nodes.count;
    body_mark_targets(edit->body);
}

static Node stand_in(const Node *original, Opcode op, int a)
{
    return (Node){.instruction = {.op = (uint8_t)op,
                                  .live = original->instruction.live,
                                  .a = offset_of_register(a)},
                  .origin = {.line = original->origin.line, .names = -1},
                  .is_safe = true,
                  .is_target = original->is_target,
                  .is_loop_head = original->is_loop_head};
}

Node node_jump(const Node *original, int target)
{
    Node node = stand_in(original, OP_JUMP, 0);
    node.instruction.yes = target;
    return node;
}

Node node_load(const Node *original, int target, Value constant)
{
    Node node = stand_in(original, OP_LOAD, target);
    node.instruction.k = constant.as;
    node.instruction.c = (uint16_t)constant.tag;
    return node;
}

Node node_move(const Node *original, int target, int source)
{
    Node node = stand_in(original, OP_MOVE, target);
    node.instruction.b = offset_of_register(source);
    return node;
}

/* A slow path calls metamethods, and lets the collector clear the stack, from `live` up. */
int node_clobbers_from(const Node *node)
{
    const Instruction *instruction = &node->instruction;
    switch (instruction->op) {
    case OP_CONCAT:
        return register_at(instruction->b);
    case OP_CLOSURE:
    case OP_CLOSE:
    case OP_INIT_OPEN:
        return instruction->live;
    default:
        if (operands_of(instruction) & SPANS)
            return register_at(instruction->a);
        return node->is_safe ? REGISTER_LIMIT : instruction->live;
    }
}
