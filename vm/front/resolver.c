/* Ties names to variables and gotos to labels. */
#include "vm/front/resolver.h"

#include "vm/runtime/table.h"

enum {
    VARIABLE_LIMIT = 200
};

static _Noreturn void fail_limit(Resolver *resolver, const Function *function, const char *what,
                                 int limit)
{
    if (!function->outer)
        lexer_fail(resolver->lexer, "too many %s (limit is %d) in main function", what, limit);
    lexer_fail(resolver->lexer, "too many %s (limit is %d) in function at line %d", what, limit,
               function->proto->first_line);
}

static int depth_at(const Resolver *resolver, int variable_count)
{
    return variable_count - resolver->function->first_variable;
}

void resolver_enter(Resolver *resolver, Scope *scope)
{
    *scope = (Scope){.outer = resolver->scope,
                     .first_variable = resolver->variables.count,
                     .first_label = resolver->labels.count,
                     .first_goto = resolver->gotos.count};
    resolver->scope = scope;
}

void resolver_enter_function(Resolver *resolver, Function *function, Scope *scope)
{
    function->outer = resolver->function;
    function->first_variable = resolver->variables.count;
    resolver->function = function;
    resolver->scope = NULL;
    resolver_enter(resolver, scope);
}

Label *resolver_enter_loop(Resolver *resolver, Scope *scope)
{
    resolver_enter(resolver, scope);
    scope->exit = arena_allocate(resolver->arena, sizeof(Label));
    scope->exit->depth = depth_at(resolver, resolver->variables.count);
    resolver->function->proto->has_loop = true;
    return scope->exit;
}

static void name_label(Resolver *resolver, String *name, Label *label)
{
    table_set(resolver->lexer->vm, resolver->labels_by_name, string_value(name),
              object_value(label, label ? TAG_POINTER : TAG_NIL));
}

void resolver_leave(Resolver *resolver)
{
    Scope *scope = resolver->scope;
    for (int i = scope->first_goto; i < resolver->gotos.count; i++) {
        PendingGoto *pending = &resolver->gotos.items[i];
        if (!scope->outer && !pending->name)
            lexer_fail_at(resolver->lexer, resolver->lexer->line, "break outside loop at line %d",
                          pending->stmt->line);
        if (!scope->outer)
            lexer_fail_at(resolver->lexer, resolver->lexer->line,
                          "no visible label '%s' for <goto> at line %d", pending->name->text,
                          pending->stmt->line);
        pending->depth = depth_at(resolver, scope->first_variable);
    }
    resolver->variables.count = scope->first_variable;
    while (resolver->labels.count > scope->first_label) {
        const Label *label = resolver->labels.items[--resolver->labels.count];
        name_label(resolver, label->name, label->hidden);
    }
    resolver->scope = scope->outer;
    if (!scope->outer)
        resolver->function = resolver->function->outer;
}

Variable *resolver_new_variable(Resolver *resolver, String *name)
{
    Variable *variable = arena_allocate(resolver->arena, sizeof(Variable));
    variable->name = name;
    variable->owner = resolver->function;
    return variable;
}

void resolver_activate(Resolver *resolver, Variable *list)
{
    for (Variable *variable = list; variable; variable = variable->next) {
        int depth = depth_at(resolver, resolver->variables.count);
        if (depth == VARIABLE_LIMIT)
            fail_limit(resolver, resolver->function, "local variables", VARIABLE_LIMIT);
        variable->depth = (uint8_t)depth;
        VECTOR_ADD(resolver->arena, resolver->variables, variable);
    }
}

/* The lexer shares equal names, long ones too, so they compare by address. */
Variable *resolver_find(const Resolver *resolver, const String *name)
{
    for (int i = resolver->variables.count - 1; i >= 0; i--)
        if (resolver->variables.items[i]->name == name)
            return resolver->variables.items[i];
    return name == resolver->environment->name ? resolver->environment : NULL;
}

static int capture_in(Resolver *resolver, Function *function, Variable *variable)
{
    if (variable->owner == function)
        return -1;
    for (int i = 0; i < function->upvalues.count; i++)
        if (function->upvalues.items[i] == variable)
            return i;
    capture_in(resolver, function->outer, variable);
    if (function->upvalues.count == UPVALUE_LIMIT)
        fail_limit(resolver, function, "upvalues", UPVALUE_LIMIT);
    variable->is_captured = true;
    VECTOR_ADD(resolver->arena, function->upvalues, variable);
    return function->upvalues.count - 1;
}

int resolver_capture(Resolver *resolver, Variable *variable)
{
    return capture_in(resolver, resolver->function, variable);
}

/* The innermost label of that name in scope, also if it is an outer function's. */
static Label *latest_label(const Resolver *resolver, String *name)
{
    Value label = table_get(resolver->lexer->vm, resolver->labels_by_name, string_value(name));
    return is_nil(label) ? NULL : label.as.object;
}

static Label *find_label(const Resolver *resolver, String *name)
{
    Label *label = latest_label(resolver, name);
    return label && label->owner == resolver->function ? label : NULL;
}

static void resolve_pending(Resolver *resolver, Label *label)
{
    int kept = resolver->scope->first_goto;
    for (int i = kept; i < resolver->gotos.count; i++) {
        PendingGoto pending = resolver->gotos.items[i];
        if (pending.name != label->name) {
            resolver->gotos.items[kept++] = pending;
            continue;
        }
        if (pending.depth < label->depth) {
            int skipped = resolver->function->first_variable + pending.depth;
            lexer_fail_at(resolver->lexer, resolver->lexer->line,
                          "<goto %s> at line %d jumps into the scope of local '%s'",
                          label->name->text, pending.stmt->line,
                          resolver->variables.items[skipped]->name->text);
        }
        pending.stmt->label = label;
    }
    resolver->gotos.count = kept;
}

Label *resolver_add_label(Resolver *resolver, String *name, int line, bool ends_block)
{
    const Label *twin = find_label(resolver, name);
    if (twin)
        lexer_fail_at(resolver->lexer, resolver->lexer->line,
                      "label '%s' already defined on line %d", name->text, twin->line);
    int in_scope = ends_block ? resolver->scope->first_variable : resolver->variables.count;
    Label *label = arena_allocate(resolver->arena, sizeof(Label));
    *label = (Label){.name = name,
                     .line = line,
                     .depth = depth_at(resolver, in_scope),
                     .owner = resolver->function,
                     .hidden = latest_label(resolver, name)};
    name_label(resolver, name, label);
    VECTOR_ADD(resolver->arena, resolver->labels, label);
    resolve_pending(resolver, label);
    return label;
}

static void add_pending(Resolver *resolver, Stmt *stmt, String *name)
{
    PendingGoto pending = {stmt, name, depth_at(resolver, resolver->variables.count)};
    VECTOR_ADD(resolver->arena, resolver->gotos, pending);
}

void resolver_add_goto(Resolver *resolver, Stmt *stmt, String *name)
{
    stmt->label = find_label(resolver, name);
    if (stmt->label)
        resolver->function->proto->has_loop = true;
    else
        add_pending(resolver, stmt, name);
}

void resolver_add_break(Resolver *resolver, Stmt *stmt)
{
    for (const Scope *scope = resolver->scope; scope && !stmt->label; scope = scope->outer)
        stmt->label = scope->exit;
    if (!stmt->label)
        add_pending(resolver, stmt, NULL);
}
