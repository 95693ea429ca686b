/* Scopes. As the parser goes, this ties names to variables and gotos to labels. */
#ifndef VM_FRONT_RESOLVER_H
#define VM_FRONT_RESOLVER_H

#include "vm/front/lexer.h"
#include "vm/front/tree.h"

typedef struct Scope {
    struct Scope *outer; /* NULL in the outermost scope of a function */
    Label *exit;         /* if it is a loop's */
    int first_variable, first_label, first_goto;
} Scope;

/* A goto whose label has not been seen yet. */
typedef struct PendingGoto {
    Stmt *stmt;
    String *name;
    int depth;
} PendingGoto;

typedef struct Resolver {
    Lexer *lexer;
    Arena *arena;
    Function *function;
    Scope *scope;
    Variable *environment; /* the chunk's _ENV */
    VECTOR(Variable *) variables;
    VECTOR(Label *) labels;
    Table *labels_by_name;
    VECTOR(PendingGoto) gotos;
} Resolver;

/* Begins a function and its outermost scope. The caller restores `scope` after leaving both. */
void resolver_enter_function(Resolver *resolver, Function *function, Scope *scope);
void resolver_enter(Resolver *resolver, Scope *scope);

/* Enters a scope that `break` leaves, and returns the label that it goes to. */
Label *resolver_enter_loop(Resolver *resolver, Scope *scope);
void resolver_leave(Resolver *resolver);

/* A variable is out of scope until resolver_activate() is called on its list. */
Variable *resolver_new_variable(Resolver *resolver, String *name);
void resolver_activate(Resolver *resolver, Variable *list);

/* The variable that `name` means here, or NULL for a global. */
Variable *resolver_find(const Resolver *resolver, const String *name);

/* The variable's index among the upvalues of the current function, or -1 if it is local. */
int resolver_capture(Resolver *resolver, Variable *variable);

/* `ends_block`: nothing follows but other labels, so the block's variables are out of scope. */
Label *resolver_add_label(Resolver *resolver, String *name, int line, bool ends_block);

/* Set `stmt->label`, now or when the label comes. */
void resolver_add_goto(Resolver *resolver, Stmt *stmt, String *name);
void resolver_add_break(Resolver *resolver, Stmt *stmt);

#endif
