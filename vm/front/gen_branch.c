/* Generates code for conditions. Each ends in a branch to one of two labels. */
#include "vm/front/generator.h"

#include "vm/runtime/number.h"

static bool is_numeral(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && is_number(expr->value);
}

static void gen_order(Generator *g, const Expr *expr, int yes, int no)
{
    Operator operation = expr->operation;
    if (is_numeral(expr->left) || is_numeral(expr->right)) {
        bool swaps = !is_numeral(expr->right);
        int operand = gen_anywhere(g, swaps ? expr->right : expr->left);
        g->line = expr->line;
        Opcode op = opcode_for(swaps ? operator_mirror(operation) : operation, COMPARE_K);
        emit_set_constant(emit_branch(g, op, operand, yes, no),
                          (swaps ? expr->left : expr->right)->value);
        return;
    }
    int registers[2];
    gen_operands(g, expr->left, expr->right, registers);
    g->line = expr->line;
    bool swaps = operation >= OPERATOR_GT;
    Opcode op = opcode_for(swaps ? operator_mirror(operation) : operation, COMPARE);
    emit_branch(g, op, registers[swaps], yes, no)->b = offset_of_register(registers[!swaps]);
}

/* Whether equality with `expr` comes down to comparing a tag and a payload. */
static bool is_plain_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->value.tag != TAG_FLOAT &&
           expr->value.tag != TAG_LONG_STRING;
}

static void gen_equality(Generator *g, const Expr *expr, int yes, int no)
{
    if (is_plain_constant(expr->left) || is_plain_constant(expr->right)) {
        bool swaps = !is_plain_constant(expr->right);
        Value constant = (swaps ? expr->left : expr->right)->value;
        int operand = gen_anywhere(g, swaps ? expr->right : expr->left);
        Opcode op = constant.tag <= TAG_TRUE ? OP_IS : OP_EQ_K;
        emit_set_constant(emit_branch(g, op, operand, yes, no), constant);
        return;
    }
    int registers[2];
    gen_operands(g, expr->left, expr->right, registers);
    g->line = expr->line;
    emit_branch(g, OP_EQ, registers[0], yes, no)->b = offset_of_register(registers[1]);
}

void gen_branch(Generator *g, Expr *condition, int yes, int no)
{
    int free = g->free;
    if (condition->kind == EXPR_CONSTANT) {
        emit_jump(g, is_truthy(condition->value) ? yes : no);
    } else if (condition->kind == EXPR_UNARY && condition->operation == OP_NOT) {
        gen_branch(g, condition->left, no, yes);
    } else if (condition->kind == EXPR_AND || condition->kind == EXPR_OR) {
        int onward = emit_new_label(g);
        bool is_and = condition->kind == EXPR_AND;
        gen_branch(g, condition->left, is_and ? onward : yes, is_and ? no : onward);
        emit_label(g, onward);
        gen_branch(g, condition->right, yes, no);
    } else if (condition->kind == EXPR_ORDER) {
        gen_order(g, condition, yes, no);
    } else if (condition->kind == EXPR_EQUAL) {
        gen_equality(g, condition, yes, no);
    } else {
        emit_branch(g, OP_TEST, gen_anywhere(g, condition), yes, no);
    }
    g->free = free;
}
