/* Generates code for expressions. */
#include "vm/front/generator.h"

#include "vm/runtime/number.h"
#include "vm/runtime/table.h"

static Vm *vm_of(const Generator *g)
{
    return g->parser->lexer.vm;
}

static Expr *without_parens(Expr *expr)
{
    while (expr->kind == EXPR_PARENS)
        expr = expr->left;
    return expr;
}

static bool is_local(const Expr *expr)
{
    return expr->kind == EXPR_VARIABLE && expr->upvalue < 0;
}

static bool is_constant(const Expr *expr, Tag tag)
{
    return expr->kind == EXPR_CONSTANT && expr->value.tag == tag;
}

int gen_push(Generator *g, Expr *expr)
{
    int target = emit_reserve(g, 1);
    gen_into(g, expr, target);
    return target;
}

int gen_anywhere(Generator *g, Expr *expr)
{
    expr = without_parens(expr);
    if (expr->kind == EXPR_PREVIOUS)
        return g->previous;
    if (is_local(expr) && !variable_is_boxed(g, expr->variable))
        return expr->variable->reg;
    return gen_push(g, expr);
}

/* As in reference Lua, an operator reads a local variable after it has evaluated both operands. */
void gen_operands(Generator *g, Expr *left, Expr *right, int registers[2])
{
    if (is_local(without_parens(left))) {
        registers[1] = gen_anywhere(g, right);
        registers[0] = gen_anywhere(g, left);
    } else {
        registers[0] = gen_anywhere(g, left);
        registers[1] = gen_anywhere(g, right);
    }
}

static void gen_multiple(Generator *g, Expr *expr, int wanted)
{
    if (expr->kind == EXPR_CALL) {
        gen_call(g, expr, wanted);
        return;
    }
    g->line = expr->line;
    emit(g, OP_VARARGS, g->free, 0)->c = (uint16_t)wanted;
    emit_reserve(g, wanted == WANT_ALL ? 0 : wanted);
}

int gen_list(Generator *g, Expr *list, int wanted)
{
    int first = g->free;
    for (Expr *expr = list; expr; expr = expr->next) {
        if (expr->next || !expr_is_multiple(expr)) {
            gen_push(g, expr);
        } else if (wanted == WANT_ALL) {
            gen_multiple(g, expr, WANT_ALL);
            return WANT_ALL;
        } else {
            gen_multiple(g, expr, first + wanted > g->free ? first + wanted - g->free : 0);
        }
    }
    if (wanted == WANT_ALL)
        return g->free - first;
    while (g->free < first + wanted)
        emit_constant(g, emit_reserve(g, 1), nil_value());
    g->free = first + wanted;
    return wanted;
}

static String *as_field_name(const Expr *key)
{
    key->value.as.string->is_field_name = true;
    return key->value.as.string;
}

/* Takes the function's register, the link's and the receiver's. */
static void gen_method(Generator *g, Expr *method)
{
    int function = g->free;
    int receiver = gen_anywhere(g, method->left);
    g->free = function;
    emit_reserve(g, FRAME_HEADER + 1);
    g->line = method->line;
    if (is_constant(method->right, TAG_STRING)) {
        MethodCache *cache = heap_allocate(vm_of(g), sizeof(MethodCache));
        *cache = (MethodCache){.name = as_field_name(method->right)};
        emit(g, OP_METHOD, function, receiver)->k.method = cache;
    } else {
        emit_move(g, function + FRAME_HEADER, receiver);
        emit_constant(g, function, method->right->value);
        emit(g, OP_GET_INDEX, function, function + FRAME_HEADER)->c = offset_of_register(function);
    }
    emit_name_of(g, 0, method->left);
}

Instruction *gen_call(Generator *g, Expr *call, int wanted)
{
    int function = g->free;
    if (call->left->kind == EXPR_METHOD) {
        gen_method(g, call->left);
    } else {
        gen_push(g, call->left);
        emit_reserve(g, FRAME_HEADER - 1);
    }
    bool is_open = gen_list(g, call->right, WANT_ALL) == WANT_ALL;
    g->line = call->line;
    Instruction *instruction = emit(g, is_open ? OP_CALL_OPEN : OP_CALL, function, 0);
    instruction->b = (uint16_t)(g->free - function - FRAME_HEADER);
    instruction->c = (uint16_t)wanted;
    emit_name_of(g, 0, call->left);
    g->free = function;
    emit_reserve(g, wanted == WANT_ALL ? 0 : wanted);
    return instruction;
}

static Opcode get_opcode_for(const Expr *key)
{
    if (is_constant(key, TAG_STRING))
        return OP_GET_FIELD;
    return is_constant(key, TAG_INTEGER) && key->value.as.integer > 0 ? OP_GET_ITEM : OP_GET_INDEX;
}

Place gen_place(Generator *g, const Expr *index, bool copies)
{
    Expr *table = without_parens(index->left);
    Place place = {.get = get_opcode_for(index->right), .expr = index};
    if (place.get == OP_GET_FIELD && table->kind == EXPR_VARIABLE && !is_local(table) &&
        !variable_is_boxed(g, table->variable)) {
        place.get = OP_GET_GLOBAL;
        place.table = table->upvalue;
    } else if (place.get != OP_GET_INDEX) {
        place.table = copies ? gen_push(g, table) : gen_anywhere(g, table);
    } else if (copies) {
        place.table = gen_push(g, table);
        place.key = gen_push(g, index->right);
    } else {
        int registers[2];
        gen_operands(g, table, index->right, registers);
        place.table = registers[0];
        place.key = registers[1];
    }
    return place;
}

static void emit_access(Generator *g, Opcode op, Place place, int value)
{
    Instruction *instruction = emit(g, op, value, place.table);
    if (operands_of(instruction) & HAS_FIELD) {
        instruction->k.string = as_field_name(place.expr->right);
        instruction->shape = vm_of(g)->no_shape;
    } else if (operands_of(instruction) & HAS_CONSTANT) {
        emit_set_constant(instruction, place.expr->right->value);
    } else {
        instruction->c = offset_of_register(place.key);
    }
    if (place.expr->left)
        emit_name_of(g, 0, place.expr->left);
}

/* In the opcode table, each SET follows its GET. */
void gen_store(Generator *g, Place place, int value)
{
    emit_access(g, place.get + 1, place, value);
}

/* The shape of a constructor's first fields, and the number of its items. */
static Shape *survey_constructor(Generator *g, const Expr *entries, int64_t *items)
{
    Vm *vm = vm_of(g);
    Shape *shape = vm->empty_shape;
    for (const Expr *entry = entries; entry; entry = entry->next) {
        if (entry->kind != EXPR_PAIR)
            *items += entry->next || !expr_is_multiple(entry);
        else if (is_constant(entry->left, TAG_STRING) && shape->count < TABLE_INLINE_LIMIT &&
                 shape_find(vm, shape, as_field_name(entry->left)) < 0)
            shape = shape_extend(vm, shape, entry->left->value.as.string);
    }
    return shape;
}

/* Returns whether the store may have resized the table's array. */
static bool gen_pair(Generator *g, const Expr *pair, int table, const Shape *shape)
{
    Expr index = {.right = pair->left};
    Place place = {.get = get_opcode_for(pair->left), .table = table, .expr = &index};
    if (place.get == OP_GET_INDEX)
        place.key = gen_anywhere(g, pair->left);
    int value = gen_anywhere(g, pair->right);
    g->line = pair->line;
    int64_t offset = FIELD_ABSENT;
    if (place.get == OP_GET_FIELD)
        offset = shape_find(vm_of(g), shape, as_field_name(pair->left));
    if (offset >= 0)
        emit(g, OP_INIT_FIELD, value, table)->c = (uint16_t)offset;
    else
        gen_store(g, place, value);
    return place.get != OP_GET_FIELD;
}

static void gen_table(Generator *g, const Expr *constructor)
{
    int64_t items = 0;
    Shape *shape = survey_constructor(g, constructor->left, &items);
    int table = emit_reserve(g, 1);
    Instruction *creation = emit(g, OP_NEW_TABLE, table, 0);
    creation->shape = shape;
    creation->b = shape->count;
    creation->k.integer = items;
    bool is_resized = false;
    int64_t item = 0;
    for (Expr *entry = constructor->left; entry; entry = entry->next, g->free = table + 1) {
        if (entry->kind == EXPR_PAIR) {
            is_resized |= gen_pair(g, entry, table, shape);
        } else if (!entry->next && expr_is_multiple(entry)) {
            gen_multiple(g, entry, WANT_ALL);
            emit(g, OP_INIT_OPEN, table + 1, table)->k.integer = ++item;
        } else {
            int value = gen_anywhere(g, entry);
            emit_set_constant(emit(g, is_resized ? OP_SET_ITEM : OP_INIT_ITEM, value, table),
                              integer_value(++item));
        }
    }
}

static bool can_be_constant_operand(Operator operation, const Expr *operand)
{
    if (is_constant(operand, TAG_INTEGER))
        return !operator_divides(operation) || operand->value.as.integer > 0;
    return is_constant(operand, TAG_FLOAT) && !operator_is_bitwise(operation);
}

static void gen_arithmetic(Generator *g, const Expr *expr, int target)
{
    Operator operation = expr->operation;
    bool commutes = operation == OPERATOR_ADD || operation == OPERATOR_MUL;
    bool swaps = commutes && can_be_constant_operand(operation, expr->left);
    if (swaps || can_be_constant_operand(operation, expr->right)) {
        int operand = gen_anywhere(g, swaps ? expr->right : expr->left);
        g->line = expr->line;
        Instruction *instruction = emit(g, opcode_for(operation, BINARY_K), target, operand);
        emit_set_constant(instruction, (swaps ? expr->left : expr->right)->value);
        instruction->c |= swaps ? CONSTANT_WAS_LEFT : 0;
    } else {
        int registers[2];
        gen_operands(g, expr->left, expr->right, registers);
        g->line = expr->line;
        emit(g, opcode_for(operation, BINARY), target, registers[0])->c =
            offset_of_register(registers[1]);
    }
    emit_name_of(g, 0, expr->left);
    emit_name_of(g, 1, expr->right);
}

static void gen_concat(Generator *g, Expr *concat, int target)
{
    int first = g->free;
    Expr *rest = concat;
    for (; rest->kind == EXPR_CONCAT; rest = rest->right)
        gen_push(g, rest->left);
    gen_push(g, rest);
    g->line = concat->line;
    emit(g, OP_CONCAT, target, first)->c = (uint16_t)(g->free - first);
    int position = 0;
    for (rest = concat; rest->kind == EXPR_CONCAT; rest = rest->right, position++)
        if (rest->left->kind != EXPR_CONSTANT)
            emit_name_of(g, position, rest->left);
    emit_name_of(g, position, rest);
}

static bool is_comparison(const Expr *expr)
{
    if (expr->kind == EXPR_UNARY && expr->operation == OP_NOT)
        return is_comparison(expr->left);
    return expr->kind == EXPR_ORDER || expr->kind == EXPR_EQUAL;
}

static void gen_boolean(Generator *g, Expr *condition, int target)
{
    int yes = emit_new_label(g);
    int no = emit_new_label(g);
    int end = emit_new_label(g);
    gen_branch(g, condition, yes, no);
    emit_label(g, yes);
    emit_constant(g, target, boolean_value(true));
    emit_jump(g, end);
    emit_label(g, no);
    emit_constant(g, target, boolean_value(false));
    emit_label(g, end);
}

/* If the truth of `expr` is `truth`, puts its value in `target` and goes to `end`. Otherwise goes
 * on, with the target unchanged if it is a variable. */
static void gen_short_circuit(Generator *g, Expr *expr, bool truth, int target, int end)
{
    int free = g->free;
    int decided = emit_new_label(g);
    int onward = emit_new_label(g);
    if (expr->kind == (truth ? EXPR_AND : EXPR_OR)) {
        /* In `a and b or c`, the value of `a` is never the result. */
        gen_branch(g, expr->left, truth ? decided : onward, truth ? onward : decided);
        emit_label(g, decided);
        gen_short_circuit(g, expr->right, truth, target, end);
    } else if (expr->kind == EXPR_CONSTANT && is_truthy(expr->value) == truth) {
        emit_constant(g, target, expr->value);
        emit_jump(g, end);
    } else {
        int value = gen_anywhere(g, expr);
        emit_branch(g, OP_TEST, value, truth ? decided : onward, truth ? onward : decided);
        emit_label(g, decided);
        emit_move(g, target, value);
        emit_jump(g, end);
    }
    emit_label(g, onward);
    g->free = free;
}

static void gen_logical(Generator *g, Expr *expr, int target)
{
    int end = emit_new_label(g);
    gen_short_circuit(g, expr->left, expr->kind == EXPR_OR, target, end);
    if (g->free == target)
        emit_reserve(g, 1);
    gen_into(g, expr->right, target);
    emit_label(g, end);
}

static void gen_variable(Generator *g, const Expr *expr, int target)
{
    bool is_boxed = variable_is_boxed(g, expr->variable);
    if (!is_local(expr))
        emit(g, is_boxed ? OP_GET_SHARED : OP_GET_UPVALUE, target, expr->upvalue);
    else if (is_boxed)
        emit(g, OP_GET_BOX, target, expr->variable->reg);
    else
        emit_move(g, target, expr->variable->reg);
}

static void gen_unary(Generator *g, Expr *expr, int target)
{
    int operand = gen_anywhere(g, expr->left);
    g->line = expr->line;
    emit(g, expr->operation, target, operand);
    emit_name_of(g, 0, expr->left);
}

static void gen_closure(Generator *g, const Expr *expr, int target)
{
    gen_function(g->parser, g->output, expr->function);
    VECTOR_ADD(&g->parser->arena, g->output->children, expr->function->proto);
    emit(g, OP_CLOSURE, target, 0)->k.proto = expr->function->proto;
}

/* Takes a register for the result. Each piece goes through the next one, since it may write its
 * target before it reads the previous piece. */
static void gen_chain(Generator *g, const Expr *chain)
{
    int result = gen_push(g, chain->left);
    for (Expr *piece = chain->left->next; piece; piece = piece->next) {
        g->previous = result;
        emit_move(g, result, gen_push(g, piece));
        g->free = result + 1;
    }
}

/* Expressions that build their value in the first free register. */
static void gen_at_top(Generator *g, Expr *expr, int target)
{
    int top = g->free;
    if (expr->kind == EXPR_TABLE)
        gen_table(g, expr);
    else if (expr->kind == EXPR_CHAIN)
        gen_chain(g, expr);
    else
        gen_multiple(g, expr, 1);
    emit_move(g, target, top);
}

static void gen_index(Generator *g, const Expr *expr, int target)
{
    Place place = gen_place(g, expr, false);
    g->line = expr->line;
    emit_access(g, place.get, place, target);
}

void gen_into(Generator *g, Expr *expr, int target)
{
    int free = g->free;
    /* The topmost temporary can hold an operand first, and is free as far as they are concerned. */
    if (target == free - 1 && target >= g->variables_end)
        g->free = target;
    expr = without_parens(expr);
    g->line = expr->line;
    switch (is_comparison(expr) ? EXPR_ORDER : expr->kind) {
    case EXPR_CONSTANT:
        emit_constant(g, target, expr->value);
        break;
    case EXPR_FUNCTION:
        gen_closure(g, expr, target);
        break;
    case EXPR_VARIABLE:
        gen_variable(g, expr, target);
        break;
    case EXPR_INDEX:
        gen_index(g, expr, target);
        break;
    case EXPR_ARITHMETIC:
        gen_arithmetic(g, expr, target);
        break;
    case EXPR_ORDER:
        gen_boolean(g, expr, target);
        break;
    case EXPR_AND:
    case EXPR_OR:
        gen_logical(g, expr, target);
        break;
    case EXPR_CONCAT:
        gen_concat(g, expr, target);
        break;
    case EXPR_UNARY:
        gen_unary(g, expr, target);
        break;
    case EXPR_PREVIOUS:
        emit_move(g, target, g->previous);
        break;
    default:
        gen_at_top(g, expr, target);
        break;
    }
    g->free = free;
}
