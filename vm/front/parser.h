/* The parser: parse_stmt.c has statements and functions, parse_expr.c has expressions. */
#ifndef VM_FRONT_PARSER_H
#define VM_FRONT_PARSER_H

#include "vm/front/resolver.h"

enum {
    NESTING_LIMIT = 200
};

typedef struct Parser {
    Lexer lexer;
    Arena arena;
    Resolver resolver;
    int nesting;
    /* The chunk names a debug function that reaches into closures, so they must share all their
     * variables, even those that the source never assigns. */
    bool inspects_upvalues;
} Parser;

/* Parses the whole source, for which the lexer is open. */
Function *parse_chunk(Parser *parser);

/* Parses parameters and body. `line` is that of the keyword. */
Expr *parse_function(Parser *parser, int line, String *name, bool is_method);

Expr *parse_expr(Parser *parser);
Expr *parse_expr_list(Parser *parser);

/* A name or a parenthesized expression, with any fields, indexes and calls after it. */
Expr *parse_suffixed(Parser *parser);

/* Reads a name, and returns what it means as an expression. */
Expr *parse_variable(Parser *parser);

/* Reads a name, and returns `table.name`. */
Expr *parse_field(Parser *parser, Expr *table);

static inline Expr *parser_new_expr(Parser *parser, ExprKind kind, int line)
{
    Expr *expr = arena_allocate(&parser->arena, sizeof(Expr));
    expr->kind = (uint8_t)kind;
    expr->line = line;
    return expr;
}

static inline int parser_token(const Parser *parser)
{
    return parser->lexer.token.kind;
}

static inline bool parser_accept(Parser *parser, int kind)
{
    if (parser_token(parser) != kind)
        return false;
    lexer_advance(&parser->lexer);
    return true;
}

static inline void parser_expect(Parser *parser, int kind)
{
    if (!parser_accept(parser, kind))
        lexer_fail(&parser->lexer, "%s expected", lexer_describe(&parser->lexer, kind));
}

/* Expects the token that closes `opener`, which is on `line`. */
static inline void parser_expect_closer(Parser *parser, int kind, int opener, int line)
{
    Lexer *lexer = &parser->lexer;
    if (parser_token(parser) != kind && line != lexer->line)
        lexer_fail(lexer, "%s expected (to close %s at line %d)", lexer_describe(lexer, kind),
                   lexer_describe(lexer, opener), line);
    parser_expect(parser, kind);
}

static inline String *parser_expect_name(Parser *parser)
{
    String *name = parser->lexer.token.value.as.string;
    parser_expect(parser, TOKEN_NAME);
    return name;
}

/* Bounds the depth of the tree, and with it the C stack. Undone by decrementing `nesting`. */
static inline void parser_nest(Parser *parser)
{
    if (++parser->nesting > NESTING_LIMIT)
        lexer_fail(&parser->lexer, "stack overflow: more than %d nested syntax levels",
                   NESTING_LIMIT);
}

#endif
