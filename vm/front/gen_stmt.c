/* Generates code for statements and functions. */
#include "vm/front/generator.h"

#include "vm/runtime/strings.h"

enum {
    FOR_REGISTERS = 3, /* variable, limit, step */
};

/* What leaving a block restores. */
typedef struct BlockStart {
    int variables_end;
    int deferred_count;
} BlockStart;

static void gen_statements(Generator *g, Stmt *list);

static int label_id(Generator *g, Label *label)
{
    if (!label->id)
        label->id = emit_new_label(g);
    return label->id;
}

static BlockStart enter_block(const Generator *g)
{
    return (BlockStart){g->variables_end, g->deferred.count};
}

/* Closes the deferred variables from number `first` on. */
static void emit_close(Generator *g, int first, bool keeps_open_list)
{
    if (first < g->deferred.count)
        emit(g, OP_CLOSE, g->deferred.items[first].reg, 0)->b = keeps_open_list;
}

static void leave_block(Generator *g, BlockStart start)
{
    emit_close(g, start.deferred_count, false);
    g->deferred.count = start.deferred_count;
    g->free = g->variables_end = start.variables_end;
}

static void gen_block(Generator *g, Stmt *body)
{
    BlockStart start = enter_block(g);
    gen_statements(g, body);
    leave_block(g, start);
}

static int count_variables(const Variable *list)
{
    int count = 0;
    for (; list; list = list->next)
        count++;
    return count;
}

/* Turns the registers from `first` on, which hold their values, into variables. */
static void declare(Generator *g, Variable *list, int first)
{
    g->variables_end = g->free;
    for (Variable *variable = list; variable; variable = variable->next) {
        variable->reg = (uint8_t)first++;
        if (variable->is_closed) {
            emit(g, OP_DEFER, variable->reg, 0);
            emit_name(g, 0, NAME_LOCAL, variable->name);
            VECTOR_ADD(&g->parser->arena, g->deferred, (Deferred){variable->depth, variable->reg});
        }
        if (variable_is_boxed(g, variable))
            emit(g, OP_NEW_BOX, variable->reg, 0);
    }
}

static void store_variable(Generator *g, const Expr *target, int value)
{
    if (target->upvalue >= 0)
        emit(g, OP_SET_SHARED, value, target->upvalue);
    else if (variable_is_boxed(g, target->variable))
        emit(g, OP_SET_BOX, value, target->variable->reg);
    else
        emit_move(g, target->variable->reg, value);
}

static void gen_local(Generator *g, Stmt *stmt)
{
    int first = g->free;
    gen_list(g, stmt->values, count_variables(stmt->variables));
    declare(g, stmt->variables, first);
}

/* CLOSURE stores the closure before it captures, so a function can capture itself by copy. */
static void gen_local_function(Generator *g, Stmt *stmt)
{
    Variable *variable = stmt->variables;
    variable->reg = (uint8_t)g->free;
    if (!variable_is_boxed(g, variable)) {
        gen_local(g, stmt);
        return;
    }
    gen_list(g, NULL, 1);
    declare(g, variable, variable->reg);
    emit(g, OP_SET_BOX, gen_push(g, stmt->values), variable->reg);
}

static bool is_register(const Generator *g, const Expr *expr)
{
    return expr->kind == EXPR_VARIABLE && expr->upvalue < 0 &&
           !variable_is_boxed(g, expr->variable);
}

static bool assigns_a_register(const Generator *g, const Expr *targets)
{
    while (targets && !is_register(g, targets))
        targets = targets->next;
    return targets != NULL;
}

/* Evaluates the values into registers, and returns the first. If there is one for each target, the
 * last is left in `last` for the caller, which can often store it directly. */
static int gen_assigned_values(Generator *g, const Stmt *stmt, Expr **last)
{
    int first = g->free;
    int targets = 0;
    int values = 1;
    for (const Expr *target = stmt->targets; target; target = target->next)
        targets++;
    for (const Expr *value = stmt->values->next; value; value = value->next)
        values++;
    if (targets != values)
        gen_list(g, stmt->values, targets);
    else
        for (*last = stmt->values; (*last)->next; *last = (*last)->next)
            gen_push(g, *last);
    return first;
}

/* Evaluates the places from `target` on, then the values, and stores them from the right. Returns
 * the register of the first value. */
static int gen_assign_from(Generator *g, const Stmt *stmt, Expr *target, int position)
{
    Place place = {0};
    if (target->kind == EXPR_INDEX)
        place = gen_place(g, target, assigns_a_register(g, target->next));
    Expr *last = NULL;
    int first = target->next ? gen_assign_from(g, stmt, target->next, position + 1)
                             : gen_assigned_values(g, stmt, &last);
    if (last && is_register(g, target)) {
        gen_into(g, last, target->variable->reg);
        return first;
    }
    int value = last ? gen_anywhere(g, last) : first + position;
    g->line = stmt->line;
    if (target->kind == EXPR_INDEX)
        gen_store(g, place, value);
    else
        store_variable(g, target, value);
    return first;
}

static void gen_assign(Generator *g, Stmt *stmt)
{
    gen_assign_from(g, stmt, stmt->targets, 0);
}

static void gen_if(Generator *g, Stmt *branch)
{
    int end = emit_new_label(g);
    for (; branch && branch->kind == STMT_IF; branch = branch->otherwise) {
        int yes = emit_new_label(g);
        int no = emit_new_label(g);
        gen_branch(g, branch->values, yes, no);
        emit_label(g, yes);
        gen_block(g, branch->body);
        if (branch->otherwise)
            emit_jump(g, end);
        emit_label(g, no);
    }
    if (branch)
        gen_block(g, branch->body);
    emit_label(g, end);
}

/* The test comes after the body, so that a turn takes one jump. */
static void gen_while(Generator *g, Stmt *loop)
{
    int body = emit_new_label(g);
    int test = emit_new_label(g);
    emit_jump(g, test);
    emit_label(g, body);
    gen_block(g, loop->body);
    emit_label(g, test);
    gen_branch(g, loop->values, body, label_id(g, loop->label));
    emit_label(g, loop->label->id);
}

static void gen_repeat(Generator *g, Stmt *loop)
{
    int body = emit_new_label(g);
    int done = emit_new_label(g);
    BlockStart start = enter_block(g);
    emit_label(g, body);
    gen_statements(g, loop->body);
    bool must_close = g->deferred.count > start.deferred_count;
    int again = must_close ? emit_new_label(g) : body;
    gen_branch(g, loop->values, done, again);
    if (must_close) {
        emit_label(g, again);
        emit_close(g, start.deferred_count, false);
        emit_jump(g, body);
    }
    emit_label(g, done);
    leave_block(g, start);
    emit_label(g, label_id(g, loop->label));
}

static void gen_for(Generator *g, Stmt *loop)
{
    BlockStart start = enter_block(g);
    int counter = gen_push(g, loop->values);
    gen_push(g, loop->values->next);
    if (loop->values->next->next)
        gen_push(g, loop->values->next->next);
    else
        emit_constant(g, emit_reserve(g, 1), integer_value(1));
    int body = emit_new_label(g);
    g->line = loop->line;
    emit_branch(g, OP_FOR_PREPARE, counter, body, label_id(g, loop->label));
    emit_label(g, body);
    /* The counter itself serves as the variable, unless the body could change it. */
    int variable = counter;
    if (loop->variables->is_assigned || variable_is_boxed(g, loop->variables)) {
        variable = emit_reserve(g, 1);
        emit_move(g, variable, counter);
    }
    declare(g, loop->variables, variable);
    gen_block(g, loop->body);
    g->line = loop->line;
    g->free = counter + FOR_REGISTERS;
    emit_branch(g, OP_FOR_LOOP, counter, body, 0);
    leave_block(g, start);
    emit_label(g, loop->label->id);
}

static void gen_each(Generator *g, Stmt *loop)
{
    Vm *vm = g->parser->lexer.vm;
    BlockStart start = enter_block(g);
    int first = g->free;
    int count = count_variables(loop->variables);
    int body = emit_new_label(g);
    int turn = emit_new_label(g);
    int done = emit_new_label(g);
    gen_list(g, loop->values, EACH_VARIABLES);
    g->line = loop->line;
    emit_branch(g, OP_EACH_PREPARE, first, turn, 0);
    VECTOR_ADD(&g->parser->arena, g->deferred, (Deferred){loop->label->depth, first + EACH_CLOSER});
    emit_label(g, body);
    declare(g, loop->variables, emit_reserve(g, count));
    gen_block(g, loop->body);

    g->line = loop->line;
    g->free = first + EACH_VARIABLES;
    int function = emit_reserve(g, FRAME_HEADER + 2);
    emit_label(g, turn);
    emit_branch(g, OP_EACH, first, body, done)->c = (uint16_t)count;
    Instruction *call = emit(g, OP_CALL, function, 0);
    call->b = 2;
    call->c = (uint16_t)count;
    emit_name(g, 0, NAME_ITERATOR, string_from(vm, "for iterator"));
    emit_branch(g, OP_EACH_TEST, first, body, 0);
    emit_label(g, done);
    leave_block(g, start);
    emit_label(g, label_id(g, loop->label));
}

static void gen_return(Generator *g, Stmt *stmt)
{
    Expr *only = stmt->values && !stmt->values->next ? stmt->values : NULL;
    int first = g->free;
    int count = 1;
    if (only && only->kind == EXPR_CALL && g->deferred.count == 0) {
        Instruction *call = gen_call(g, only, WANT_ALL);
        call->op = call->op == OP_CALL ? OP_TAIL_CALL : OP_TAIL_OPEN;
        count = WANT_ALL;
    } else if (only && !expr_is_multiple(only)) {
        first = gen_anywhere(g, only);
    } else {
        count = gen_list(g, stmt->values, WANT_ALL);
    }
    emit_close(g, 0, count == WANT_ALL);
    if (count == WANT_ALL)
        emit(g, OP_RETURN_OPEN, first, 0);
    else
        emit(g,
             count == 0   ? OP_RETURN_NONE
             : count == 1 ? OP_RETURN_ONE
                          : OP_RETURN,
             first, 0)
            ->b = (uint16_t)count;
}

static void gen_goto(Generator *g, Stmt *stmt)
{
    int first = 0;
    while (first < g->deferred.count && g->deferred.items[first].depth < stmt->label->depth)
        first++;
    emit_close(g, first, false);
    emit_jump(g, label_id(g, stmt->label));
}

static void gen_label(Generator *g, Stmt *stmt)
{
    emit_label(g, label_id(g, stmt->label));
}

static void gen_do(Generator *g, Stmt *stmt)
{
    gen_block(g, stmt->body);
}

static void gen_call_statement(Generator *g, Stmt *stmt)
{
    gen_call(g, stmt->values, 0);
}

static void gen_statements(Generator *g, Stmt *list)
{
    static void (*const by_kind[])(Generator *,
                                   Stmt *) = {[STMT_CALL] = gen_call_statement,
                                              [STMT_LOCAL] = gen_local,
                                              [STMT_ASSIGN] = gen_assign,
                                              [STMT_LOCAL_FUNCTION] = gen_local_function,
                                              [STMT_DO] = gen_do,
                                              [STMT_IF] = gen_if,
                                              [STMT_WHILE] = gen_while,
                                              [STMT_REPEAT] = gen_repeat,
                                              [STMT_FOR] = gen_for,
                                              [STMT_EACH] = gen_each,
                                              [STMT_RETURN] = gen_return,
                                              [STMT_GOTO] = gen_goto,
                                              [STMT_LABEL] = gen_label};
    for (Stmt *stmt = list; stmt; stmt = stmt->next) {
        g->line = stmt->line;
        by_kind[stmt->kind](g, stmt);
        g->free = g->variables_end;
    }
}

void gen_function(Parser *parser, Output *output, Function *function)
{
    Generator generator;
    Generator *g = &generator;
    emit_begin(g, parser, output, function);
    int parameters = count_variables(function->parameters);
    function->proto->parameter_count = (uint8_t)parameters;
    declare(g, function->parameters, emit_reserve(g, parameters));
    gen_statements(g, function->body);
    g->line = function->outer ? function->proto->last_line : parser->lexer.previous_line;
    emit_close(g, 0, false);
    emit(g, OP_RETURN_NONE, 0, 0);
    emit_finish(g);
}
