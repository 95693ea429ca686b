/* The syntax tree, with names already resolved. It lives in the compiler's arena. */
#ifndef VM_FRONT_TREE_H
#define VM_FRONT_TREE_H

#include "vm/runtime/arena.h"

typedef struct Expr Expr;
typedef struct Function Function;
typedef struct Stmt Stmt;

typedef struct Variable {
    String *name;
    Function *owner;       /* NULL for the chunk's _ENV */
    Expr *initial;         /* the one expression that it is declared with, or NULL */
    struct Variable *next; /* in its declaration */
    uint8_t depth;         /* how many of its function's variables were in scope before it */
    uint8_t reg;           /* set by the code generator */
    bool is_const, is_closed;
    bool is_assigned, is_captured;
} Variable;

typedef struct Label {
    String *name;
    Function *owner;
    struct Label *hidden; /* an outer function's label of the same name */
    int line;
    int depth; /* how many of its function's variables are in scope there */
    int id;    /* set by the code generator; 0 until then */
} Label;

typedef enum ExprKind {
    EXPR_CONSTANT, /* value */
    EXPR_VARARGS,
    EXPR_FUNCTION,   /* function */
    EXPR_TABLE,      /* left: a list of items and EXPR_PAIRs */
    EXPR_PAIR,       /* [left] = right */
    EXPR_VARIABLE,   /* variable, and `upvalue` unless it is local */
    EXPR_INDEX,      /* left[right] */
    EXPR_METHOD,     /* left:right, as the callee of a call */
    EXPR_CALL,       /* left(right, ...) */
    EXPR_ARITHMETIC, /* left operation right */
    EXPR_ORDER,
    EXPR_EQUAL,
    EXPR_AND,
    EXPR_OR,
    EXPR_CONCAT,
    EXPR_UNARY, /* `operation` is the opcode */
    EXPR_PARENS,
    /* A long run of operators or suffixes is cut into a list of pieces, so that no tree is deep.
     * The leftmost leaf of each piece but the first stands for the value of the one before. */
    EXPR_CHAIN, /* left: the list; right: its last piece */
    EXPR_PREVIOUS,
} ExprKind;

struct Expr {
    uint8_t kind;
    uint8_t operation;
    int line;
    Expr *next; /* in a list */
    union {
        Value value;
        Function *function;
        struct {
            Variable *variable;
            int upvalue; /* -1 for a local */
        };
        struct {
            Expr *left, *right;
        };
    };
};

typedef enum StmtKind {
    STMT_CALL,           /* values */
    STMT_LOCAL,          /* variables = values */
    STMT_LOCAL_FUNCTION, /* variables = values, with the variable already in scope */
    STMT_ASSIGN,         /* targets = values */
    STMT_DO,             /* body */
    STMT_IF,             /* if values then body, else `otherwise`: a further IF, or a DO */
    STMT_WHILE,          /* while values do body; `label` is where break goes, in all loops */
    STMT_REPEAT,
    STMT_FOR,
    STMT_EACH,
    STMT_RETURN,
    STMT_GOTO,
    STMT_LABEL,
} StmtKind;

struct Stmt {
    StmtKind kind;
    int line;
    Stmt *next;
    Expr *values;
    Stmt *body;
    Label *label;
    union {
        Variable *variables;
        Expr *targets;
        Stmt *otherwise;
    };
};

struct Function {
    Function *outer;
    Variable *parameters;
    Stmt *body;
    VECTOR(Variable *) upvalues;
    Proto *proto;       /* made by the parser, and completed by the code generator */
    int first_variable; /* in the list of the resolver, while the function is being parsed */
};

static inline bool expr_is_multiple(const Expr *expr)
{
    return expr->kind == EXPR_CALL || expr->kind == EXPR_VARARGS;
}

#endif
