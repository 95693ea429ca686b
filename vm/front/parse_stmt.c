/* Parses statements, blocks and functions. */
#include "vm/front/parser.h"

#include "vm/runtime/strings.h"
#include "vm/runtime/table.h"

#include <string.h>

static Stmt *parse_statements(Parser *parser);

static Stmt *new_stmt(Parser *parser, StmtKind kind, int line)
{
    Stmt *stmt = arena_allocate(&parser->arena, sizeof(Stmt));
    stmt->kind = kind;
    stmt->line = line;
    return stmt;
}

static Variable *parse_new_variable(Parser *parser)
{
    return resolver_new_variable(&parser->resolver, parser_expect_name(parser));
}

static bool at_block_end(const Parser *parser)
{
    int token = parser_token(parser);
    return token == TOKEN_END || token == TOKEN_ELSE || token == TOKEN_ELSEIF ||
           token == TOKEN_UNTIL || token == TOKEN_EOF;
}

static Stmt *parse_block(Parser *parser)
{
    Scope scope;
    resolver_enter(&parser->resolver, &scope);
    Stmt *body = parse_statements(parser);
    resolver_leave(&parser->resolver);
    return body;
}

static Function *new_function(Parser *parser, int line)
{
    Function *function = arena_allocate(&parser->arena, sizeof(Function));
    function->proto = heap_allocate(parser->lexer.vm, sizeof(Proto));
    *function->proto = (Proto){
        .fast_arity = UINT32_MAX, .first_line = line, .chunk_name = parser->lexer.chunk_name};
    return function;
}

static void parse_parameters(Parser *parser, Function *function, bool is_method)
{
    Variable **tail = &function->parameters;
    if (is_method) {
        *tail = resolver_new_variable(&parser->resolver, string_from(parser->lexer.vm, "self"));
        tail = &(*tail)->next;
    }
    parser_expect(parser, '(');
    for (bool more = parser_token(parser) != ')'; more; more = parser_accept(parser, ',')) {
        if (parser_accept(parser, TOKEN_DOTS)) {
            function->proto->is_vararg = true;
            break;
        }
        if (parser_token(parser) != TOKEN_NAME)
            lexer_fail(&parser->lexer, "<name> or '...' expected");
        *tail = parse_new_variable(parser);
        tail = &(*tail)->next;
    }
    resolver_activate(&parser->resolver, function->parameters);
    parser_expect(parser, ')');
}

Expr *parse_function(Parser *parser, int line, String *name, bool is_method)
{
    Function *function = new_function(parser, line);
    function->proto->name = name;
    function->proto->annotations = lexer_take_annotations(&parser->lexer, line);
    Scope *outer = parser->resolver.scope;
    Scope scope;
    resolver_enter_function(&parser->resolver, function, &scope);
    parse_parameters(parser, function, is_method);
    function->body = parse_statements(parser);
    function->proto->last_line = parser->lexer.line;
    parser_expect_closer(parser, TOKEN_END, TOKEN_FUNCTION, line);
    resolver_leave(&parser->resolver);
    parser->resolver.scope = outer;
    Expr *expr = parser_new_expr(parser, EXPR_FUNCTION, function->proto->last_line);
    expr->function = function;
    return expr;
}

static Stmt *parse_if(Parser *parser, int line)
{
    Stmt *first = NULL;
    Stmt **tail = &first;
    do {
        Stmt *branch = *tail = new_stmt(parser, STMT_IF, parser->lexer.line);
        branch->values = parse_expr(parser);
        parser_expect(parser, TOKEN_THEN);
        branch->body = parse_block(parser);
        tail = &branch->otherwise;
    } while (parser_accept(parser, TOKEN_ELSEIF));
    if (parser_accept(parser, TOKEN_ELSE)) {
        *tail = new_stmt(parser, STMT_DO, parser->lexer.line);
        (*tail)->body = parse_block(parser);
    }
    parser_expect_closer(parser, TOKEN_END, TOKEN_IF, line);
    return first;
}

/* Parses "do ... end" with the loop's variables in scope. */
static Stmt *parse_loop_body(Parser *parser, Stmt *loop, int opener, int line)
{
    Scope scope;
    loop->label = resolver_enter_loop(&parser->resolver, &scope);
    resolver_activate(&parser->resolver, loop->variables);
    parser_expect(parser, TOKEN_DO);
    loop->body = parse_block(parser);
    parser_expect_closer(parser, TOKEN_END, opener, line);
    resolver_leave(&parser->resolver);
    return loop;
}

static Stmt *parse_while(Parser *parser, int line)
{
    Stmt *loop = new_stmt(parser, STMT_WHILE, line);
    loop->values = parse_expr(parser);
    return parse_loop_body(parser, loop, TOKEN_WHILE, line);
}

static Stmt *parse_repeat(Parser *parser, int line)
{
    Stmt *loop = new_stmt(parser, STMT_REPEAT, line);
    Scope scope;
    loop->label = resolver_enter_loop(&parser->resolver, &scope);
    loop->body = parse_statements(parser);
    parser_expect_closer(parser, TOKEN_UNTIL, TOKEN_REPEAT, line);
    loop->values = parse_expr(parser);
    resolver_leave(&parser->resolver);
    return loop;
}

static Stmt *parse_for(Parser *parser, int line)
{
    Stmt *loop = new_stmt(parser, STMT_FOR, line);
    loop->variables = parse_new_variable(parser);
    if (parser_accept(parser, '=')) {
        loop->values = parse_expr(parser);
        parser_expect(parser, ',');
        loop->values->next = parse_expr(parser);
        if (parser_accept(parser, ','))
            loop->values->next->next = parse_expr(parser);
        return parse_loop_body(parser, loop, TOKEN_FOR, line);
    }
    if (parser_token(parser) != ',' && parser_token(parser) != TOKEN_IN)
        lexer_fail(&parser->lexer, "'=' or 'in' expected");
    for (Variable *last = loop->variables; parser_accept(parser, ','); last = last->next)
        last->next = parse_new_variable(parser);
    parser_expect(parser, TOKEN_IN);
    loop->kind = STMT_EACH;
    loop->line = parser->lexer.line;
    loop->values = parse_expr_list(parser);
    return parse_loop_body(parser, loop, TOKEN_FOR, line);
}

static void note_assignment(Parser *parser, const Expr *target)
{
    if (target->kind == EXPR_INDEX)
        return;
    if (target->kind != EXPR_VARIABLE)
        lexer_fail(&parser->lexer, "syntax error");
    if (target->variable->is_const)
        lexer_fail_at(&parser->lexer, parser->lexer.line,
                      "attempt to assign to const variable '%s'", target->variable->name->text);
    target->variable->is_assigned = true;
}

static Stmt *parse_function_statement(Parser *parser, int line)
{
    Stmt *stmt = new_stmt(parser, STMT_ASSIGN, line);
    String *name = parser->lexer.token.value.as.string;
    stmt->targets = parse_variable(parser);
    bool is_method = false;
    int nesting = parser->nesting;
    while (!is_method && (parser_token(parser) == '.' || parser_token(parser) == ':')) {
        parser_nest(parser);
        is_method = parser_token(parser) == ':';
        lexer_advance(&parser->lexer);
        stmt->targets = parse_field(parser, stmt->targets);
        name = string_format(parser->lexer.vm, "%s%c%s", name->text, is_method ? ':' : '.',
                             stmt->targets->right->value.as.string->text);
    }
    parser->nesting = nesting;
    stmt->values = parse_function(parser, line, name, is_method);
    note_assignment(parser, stmt->targets);
    return stmt;
}

static Stmt *parse_local_function(Parser *parser, int line)
{
    Stmt *stmt = new_stmt(parser, STMT_LOCAL_FUNCTION, line);
    Variable *variable = stmt->variables = parse_new_variable(parser);
    resolver_activate(&parser->resolver, variable);
    variable->initial = stmt->values = parse_function(parser, line, variable->name, false);
    return stmt;
}

static void parse_attribute(Parser *parser, Variable *variable)
{
    if (!parser_accept(parser, '<'))
        return;
    const char *attribute = parser_expect_name(parser)->text;
    parser_expect(parser, '>');
    variable->is_const = true;
    variable->is_closed = strcmp(attribute, "close") == 0;
    if (!variable->is_closed && strcmp(attribute, "const") != 0)
        lexer_fail_at(&parser->lexer, parser->lexer.line, "unknown attribute '%s'", attribute);
}

static Stmt *parse_local(Parser *parser, int line)
{
    Stmt *stmt = new_stmt(parser, STMT_LOCAL, line);
    Variable **tail = &stmt->variables;
    int closed = 0;
    do {
        *tail = parse_new_variable(parser);
        parse_attribute(parser, *tail);
        closed += (*tail)->is_closed;
        if (closed > 1)
            lexer_fail_at(&parser->lexer, parser->lexer.line,
                          "multiple to-be-closed variables in local list");
        tail = &(*tail)->next;
    } while (parser_accept(parser, ','));
    if (parser_accept(parser, '='))
        stmt->values = parse_expr_list(parser);
    Expr *value = stmt->values;
    for (Variable *variable = stmt->variables; variable && value; variable = variable->next) {
        variable->initial = value;
        if (value->kind == EXPR_FUNCTION)
            value->function->proto->name = variable->name;
        value = value->next;
    }
    resolver_activate(&parser->resolver, stmt->variables);
    return stmt;
}

/* Parses a run of labels, since whether they end their block is known only after the last. */
static Stmt *parse_labels(Parser *parser, int line)
{
    parser_nest(parser);
    Stmt *stmt = new_stmt(parser, STMT_LABEL, line);
    String *name = parser_expect_name(parser);
    parser_expect(parser, TOKEN_LABEL);
    while (parser_accept(parser, ';'))
        continue;
    if (parser_accept(parser, TOKEN_LABEL))
        stmt->next = parse_labels(parser, parser->lexer.previous_line);
    bool ends_block = at_block_end(parser) && parser_token(parser) != TOKEN_UNTIL;
    stmt->label = resolver_add_label(&parser->resolver, name, line, ends_block);
    parser->nesting--;
    return stmt;
}

static Stmt *parse_return(Parser *parser, int line)
{
    Stmt *stmt = new_stmt(parser, STMT_RETURN, line);
    if (!at_block_end(parser) && parser_token(parser) != ';')
        stmt->values = parse_expr_list(parser);
    parser_accept(parser, ';');
    return stmt;
}

static Stmt *parse_call_or_assignment(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_CALL, parser->lexer.line);
    Expr *expr = parse_suffixed(parser);
    if (parser_token(parser) != '=' && parser_token(parser) != ',') {
        if (expr->kind != EXPR_CALL)
            lexer_fail(&parser->lexer, "syntax error");
        stmt->values = expr;
        return stmt;
    }
    stmt->kind = STMT_ASSIGN;
    stmt->targets = expr;
    int nesting = parser->nesting;
    for (note_assignment(parser, expr); parser_accept(parser, ','); note_assignment(parser, expr)) {
        parser_nest(parser);
        expr = expr->next = parse_suffixed(parser);
    }
    parser->nesting = nesting;
    parser_expect(parser, '=');
    stmt->values = parse_expr_list(parser);
    stmt->line = parser->lexer.previous_line;
    return stmt;
}

static Stmt *parse_do(Parser *parser, int line)
{
    Stmt *stmt = new_stmt(parser, STMT_DO, line);
    stmt->body = parse_block(parser);
    parser_expect_closer(parser, TOKEN_END, TOKEN_DO, line);
    return stmt;
}

static Stmt *parse_break(Parser *parser, int line)
{
    Stmt *stmt = new_stmt(parser, STMT_GOTO, line);
    resolver_add_break(&parser->resolver, stmt);
    return stmt;
}

static Stmt *parse_goto(Parser *parser, int line)
{
    Stmt *stmt = new_stmt(parser, STMT_GOTO, line);
    resolver_add_goto(&parser->resolver, stmt, parser_expect_name(parser));
    return stmt;
}

static Stmt *parse_declaration(Parser *parser, int line)
{
    if (parser_accept(parser, TOKEN_FUNCTION))
        return parse_local_function(parser, line);
    return parse_local(parser, line);
}

static Stmt *parse_statement(Parser *parser)
{
    /* Each of these starts after its keyword, whose line it is given. */
    static Stmt *(*const by_keyword[TOKEN_COUNT])(Parser *, int) = {
        [TOKEN_IF] = parse_if,         [TOKEN_WHILE] = parse_while,
        [TOKEN_DO] = parse_do,         [TOKEN_FOR] = parse_for,
        [TOKEN_REPEAT] = parse_repeat, [TOKEN_FUNCTION] = parse_function_statement,
        [TOKEN_LABEL] = parse_labels,  [TOKEN_LOCAL] = parse_declaration,
        [TOKEN_RETURN] = parse_return, [TOKEN_BREAK] = parse_break,
        [TOKEN_GOTO] = parse_goto};
    int keyword = parser_token(parser);
    if (!by_keyword[keyword])
        return parse_call_or_assignment(parser);
    lexer_advance(&parser->lexer);
    return by_keyword[keyword](parser, parser->lexer.previous_line);
}

static Stmt *parse_statements(Parser *parser)
{
    parser_nest(parser);
    Stmt *first = NULL;
    Stmt **tail = &first;
    for (bool has_returned = false; !has_returned && !at_block_end(parser);) {
        if (parser_accept(parser, ';'))
            continue;
        has_returned = parser_token(parser) == TOKEN_RETURN;
        for (*tail = parse_statement(parser); *tail;)
            tail = &(*tail)->next;
    }
    parser->nesting--;
    return first;
}

Function *parse_chunk(Parser *parser)
{
    Resolver *resolver = &parser->resolver;
    *resolver = (Resolver){.lexer = &parser->lexer,
                           .arena = &parser->arena,
                           .labels_by_name = table_new(parser->lexer.vm, 0)};
    resolver->environment = resolver_new_variable(resolver, string_from(parser->lexer.vm, "_ENV"));
    Function *chunk = new_function(parser, 0);
    chunk->proto->is_vararg = true;
    Scope scope;
    resolver_enter_function(resolver, chunk, &scope);
    resolver_capture(resolver, resolver->environment);
    chunk->body = parse_statements(parser);
    parser_expect(parser, TOKEN_EOF);
    resolver_leave(resolver);
    return chunk;
}
