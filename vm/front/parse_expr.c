/* Parses expressions, and works out those whose operands are numerals. */
#include "vm/front/parser.h"

#include "vm/runtime/number.h"

#include <string.h>

enum {
    UNARY_PRIORITY = 12,
    PIECE_LENGTH = 16, /* links in one piece of an EXPR_CHAIN */
};

typedef struct Infix {
    uint8_t left, right; /* priorities; 0 if the token is no operator */
    uint8_t kind;
    uint8_t operation;
} Infix;

static const Infix infixes[TOKEN_COUNT] = {
    [TOKEN_OR] = {1, 1, EXPR_OR, OPERATOR_NONE},
    [TOKEN_AND] = {2, 2, EXPR_AND, OPERATOR_NONE},
    ['<'] = {3, 3, EXPR_ORDER, OPERATOR_LT},
    ['>'] = {3, 3, EXPR_ORDER, OPERATOR_GT},
    [TOKEN_LE] = {3, 3, EXPR_ORDER, OPERATOR_LE},
    [TOKEN_GE] = {3, 3, EXPR_ORDER, OPERATOR_GE},
    [TOKEN_EQ] = {3, 3, EXPR_EQUAL, OPERATOR_NONE},
    [TOKEN_NE] = {3, 3, EXPR_EQUAL, OPERATOR_NONE},
    ['|'] = {4, 4, EXPR_ARITHMETIC, OPERATOR_BOR},
    ['~'] = {5, 5, EXPR_ARITHMETIC, OPERATOR_BXOR},
    ['&'] = {6, 6, EXPR_ARITHMETIC, OPERATOR_BAND},
    [TOKEN_SHL] = {7, 7, EXPR_ARITHMETIC, OPERATOR_SHL},
    [TOKEN_SHR] = {7, 7, EXPR_ARITHMETIC, OPERATOR_SHR},
    [TOKEN_CONCAT] = {9, 8, EXPR_CONCAT, OPERATOR_NONE},
    ['+'] = {10, 10, EXPR_ARITHMETIC, OPERATOR_ADD},
    ['-'] = {10, 10, EXPR_ARITHMETIC, OPERATOR_SUB},
    ['*'] = {11, 11, EXPR_ARITHMETIC, OPERATOR_MUL},
    ['/'] = {11, 11, EXPR_ARITHMETIC, OPERATOR_DIV},
    ['%'] = {11, 11, EXPR_ARITHMETIC, OPERATOR_MOD},
    [TOKEN_IDIV] = {11, 11, EXPR_ARITHMETIC, OPERATOR_IDIV},
    ['^'] = {14, 13, EXPR_ARITHMETIC, OPERATOR_POW},
};

static Expr *new_node(Parser *parser, ExprKind kind, int line, Expr *left, Expr *right)
{
    Expr *expr = parser_new_expr(parser, kind, line);
    expr->left = left;
    expr->right = right;
    return expr;
}

static Expr *new_constant(Parser *parser, Value value)
{
    Expr *expr = parser_new_expr(parser, EXPR_CONSTANT, parser->lexer.previous_line);
    expr->value = value;
    return expr;
}

/* Called for each link that is added to `left`. See EXPR_CHAIN. */
static Expr *limit_depth(Parser *parser, Expr *left, int *links, Expr **chain)
{
    if (++*links % PIECE_LENGTH != 0 || left->kind == EXPR_CONSTANT)
        return left;
    Expr *longer = new_node(parser, EXPR_CHAIN, left->line, left, left);
    if (*chain) {
        longer->left = (*chain)->left;
        (*chain)->right->next = left;
        (*chain)->kind = EXPR_PREVIOUS;
    }
    return *chain = longer;
}

static Expr *refer_to(Parser *parser, Variable *variable)
{
    if (variable->is_const && variable->initial && variable->initial->kind == EXPR_CONSTANT &&
        parser_token(parser) != '=' && parser_token(parser) != ',' && parser_token(parser) != '(')
        return new_constant(parser, variable->initial->value);
    Expr *expr = parser_new_expr(parser, EXPR_VARIABLE, parser->lexer.previous_line);
    expr->variable = variable;
    expr->upvalue = resolver_capture(&parser->resolver, variable);
    return expr;
}

static Expr *new_index(Parser *parser, Expr *table, String *name)
{
    return new_node(parser, EXPR_INDEX, parser->lexer.previous_line, table,
                    new_constant(parser, string_value(name)));
}

Expr *parse_variable(Parser *parser)
{
    Resolver *resolver = &parser->resolver;
    String *name = parser_expect_name(parser);
    Variable *variable = resolver_find(resolver, name);
    if (variable)
        return refer_to(parser, variable);
    return new_index(parser, refer_to(parser, resolver_find(resolver, resolver->environment->name)),
                     name);
}

Expr *parse_field(Parser *parser, Expr *table)
{
    String *name = parser_expect_name(parser);
    if (strcmp(name->text, "setupvalue") == 0 || strcmp(name->text, "upvaluejoin") == 0 ||
        strcmp(name->text, "upvalueid") == 0)
        parser->inspects_upvalues = true;
    return new_index(parser, table, name);
}

static Expr *parse_table_entry(Parser *parser)
{
    Expr *key;
    if (parser_token(parser) == TOKEN_NAME && lexer_peek(&parser->lexer) == '=') {
        key = new_constant(parser, string_value(parser_expect_name(parser)));
    } else if (parser_accept(parser, '[')) {
        key = parse_expr(parser);
        parser_expect(parser, ']');
    } else {
        return parse_expr(parser);
    }
    parser_expect(parser, '=');
    Expr *value = parse_expr(parser);
    return new_node(parser, EXPR_PAIR, parser->lexer.previous_line, key, value);
}

static Expr *parse_table(Parser *parser)
{
    Expr *table = parser_new_expr(parser, EXPR_TABLE, parser->lexer.line);
    parser_expect(parser, '{');
    for (Expr **tail = &table->left; parser_token(parser) != '}'; tail = &(*tail)->next) {
        *tail = parse_table_entry(parser);
        if (!parser_accept(parser, ',') && !parser_accept(parser, ';'))
            break;
    }
    parser_expect_closer(parser, '}', '{', table->line);
    return table;
}

static Expr *parse_literal(Parser *parser, Value value)
{
    lexer_advance(&parser->lexer);
    return new_constant(parser, value);
}

static Expr *parse_call(Parser *parser, Expr *callee, int line)
{
    Expr *call = new_node(parser, EXPR_CALL, line, callee, NULL);
    if (parser_token(parser) == '{') {
        call->right = parse_table(parser);
    } else if (parser_token(parser) == TOKEN_STRING) {
        call->right = parse_literal(parser, parser->lexer.token.value);
    } else if (parser_accept(parser, '(')) {
        if (parser_token(parser) != ')')
            call->right = parse_expr_list(parser);
        parser_expect_closer(parser, ')', '(', line);
    } else {
        lexer_fail(&parser->lexer, "function arguments expected");
    }
    return call;
}

static Expr *parse_primary(Parser *parser)
{
    int line = parser->lexer.line;
    if (parser_token(parser) == TOKEN_NAME)
        return parse_variable(parser);
    if (!parser_accept(parser, '('))
        lexer_fail(&parser->lexer, "unexpected symbol");
    Expr *inner = parse_expr(parser);
    parser_expect_closer(parser, ')', '(', line);
    /* Parentheses matter only where they cut off results or forbid an assignment. */
    if (expr_is_multiple(inner) || inner->kind == EXPR_VARIABLE || inner->kind == EXPR_INDEX)
        return new_node(parser, EXPR_PARENS, line, inner, NULL);
    return inner;
}

static Expr *parse_suffix(Parser *parser, Expr *left, int line)
{
    if (parser_accept(parser, '.'))
        return parse_field(parser, left);
    if (parser_accept(parser, '[')) {
        Expr *key = parse_expr(parser);
        parser_expect(parser, ']');
        return new_node(parser, EXPR_INDEX, parser->lexer.previous_line, left, key);
    }
    if (parser_accept(parser, ':')) {
        left = parse_field(parser, left);
        left->kind = EXPR_METHOD;
    }
    return parse_call(parser, left, line);
}

static bool starts_suffix(int token)
{
    return token == '.' || token == '[' || token == ':' || token == '(' || token == '{' ||
           token == TOKEN_STRING;
}

Expr *parse_suffixed(Parser *parser)
{
    int line = parser->lexer.line;
    Expr *expr = parse_primary(parser);
    Expr *chain = NULL;
    for (int links = 0; starts_suffix(parser_token(parser));)
        expr = parse_suffix(parser, limit_depth(parser, expr, &links, &chain), line);
    return expr;
}

static Expr *parse_operand(Parser *parser)
{
    int line = parser->lexer.line;
    switch (parser_token(parser)) {
    case TOKEN_NUMBER:
    case TOKEN_STRING:
        return parse_literal(parser, parser->lexer.token.value);
    case TOKEN_NIL:
        return parse_literal(parser, nil_value());
    case TOKEN_TRUE:
    case TOKEN_FALSE:
        return parse_literal(parser, boolean_value(parser_token(parser) == TOKEN_TRUE));
    case TOKEN_DOTS:
        if (!parser->resolver.function->proto->is_vararg)
            lexer_fail(&parser->lexer, "cannot use '...' outside a vararg function");
        lexer_advance(&parser->lexer);
        return parser_new_expr(parser, EXPR_VARARGS, line);
    case '{':
        return parse_table(parser);
    case TOKEN_FUNCTION:
        lexer_advance(&parser->lexer);
        return parse_function(parser, line, NULL, false);
    default:
        return parse_suffixed(parser);
    }
}

/* Replaces `left` by the result, if both operands are numerals and the operator cannot fail. */
static bool fold(Operator operation, Expr *left, const Expr *right)
{
    if (left->kind != EXPR_CONSTANT || right->kind != EXPR_CONSTANT || !is_number(left->value) ||
        !is_number(right->value))
        return false;
    Value result = number_apply(operation, left->value, right->value);
    if (!is_nil(result))
        left->value = result;
    return !is_nil(result);
}

static Expr *new_unary(Parser *parser, Opcode op, int line, Expr *operand)
{
    if ((op == OP_NEGATE && fold(OPERATOR_NEGATE, operand, operand)) ||
        (op == OP_BNOT && fold(OPERATOR_BNOT, operand, operand)))
        return operand;
    Expr *expr = new_node(parser, EXPR_UNARY, line, operand, NULL);
    expr->operation = (uint8_t)op;
    return expr;
}

static Opcode unary_opcode(int token)
{
    switch (token) {
    case TOKEN_NOT:
        return OP_NOT;
    case '-':
        return OP_NEGATE;
    case '~':
        return OP_BNOT;
    case '#':
        return OP_LENGTH;
    default:
        return OPCODE_COUNT;
    }
}

/* Parses as far as operators bind more tightly than `limit`. */
static Expr *parse_binding(Parser *parser, int limit)
{
    parser_nest(parser);
    Expr *left;
    int line = parser->lexer.line;
    Opcode unary = unary_opcode(parser_token(parser));
    if (unary == OPCODE_COUNT) {
        left = parse_operand(parser);
    } else {
        lexer_advance(&parser->lexer);
        left = new_unary(parser, unary, line, parse_binding(parser, UNARY_PRIORITY));
    }
    Expr *chain = NULL;
    for (int links = 0; infixes[parser_token(parser)].left > limit;) {
        int token = parser_token(parser);
        Infix infix = infixes[token];
        line = parser->lexer.line;
        lexer_advance(&parser->lexer);
        Expr *right = parse_binding(parser, infix.right);
        if (infix.kind == EXPR_ARITHMETIC && fold(infix.operation, left, right))
            continue;
        left = new_node(parser, infix.kind, line, limit_depth(parser, left, &links, &chain), right);
        left->operation = infix.operation;
        if (token == TOKEN_NE)
            left = new_unary(parser, OP_NOT, line, left);
    }
    parser->nesting--;
    return left;
}

Expr *parse_expr(Parser *parser)
{
    return parse_binding(parser, 0);
}

Expr *parse_expr_list(Parser *parser)
{
    Expr *first = parse_expr(parser);
    for (Expr *last = first; parser_accept(parser, ','); last = last->next)
        last->next = parse_expr(parser);
    return first;
}
