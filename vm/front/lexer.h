/* Turns source text into tokens. */
#ifndef VM_FRONT_LEXER_H
#define VM_FRONT_LEXER_H

#include "vm/runtime/vm.h"

/* A token of one character is that character's code. */
// clang-format off
enum {
    TOKEN_AND = 256, TOKEN_BREAK, TOKEN_DO, TOKEN_ELSE, TOKEN_ELSEIF, TOKEN_END, TOKEN_FALSE,
    TOKEN_FOR, TOKEN_FUNCTION, TOKEN_GOTO, TOKEN_IF, TOKEN_IN, TOKEN_LOCAL, TOKEN_NIL, TOKEN_NOT,
    TOKEN_OR, TOKEN_REPEAT, TOKEN_RETURN, TOKEN_THEN, TOKEN_TRUE, TOKEN_UNTIL, TOKEN_WHILE,
    TOKEN_IDIV, TOKEN_CONCAT, TOKEN_DOTS, TOKEN_EQ, TOKEN_GE, TOKEN_LE, TOKEN_NE, TOKEN_SHL,
    TOKEN_SHR, TOKEN_LABEL, TOKEN_EOF, TOKEN_NUMBER, TOKEN_NAME, TOKEN_STRING, TOKEN_COUNT
};
// clang-format on

typedef struct Token {
    int kind;
    int line; /* where it ends */
    Value value;
    const char *start, *end;
} Token;

typedef struct Lexer {
    Vm *vm;
    String *chunk_name;
    const char *cursor, *end; /* *end is a zero byte */
    int line;
    Token token;
    Token ahead; /* if `has_ahead` */
    bool has_ahead;
    int previous_line;   /* of the token before `token` */
    Table *long_strings; /* so that equal literals share one string */
    Annotations annotations;
    int annotated_line; /* of the first token after the annotations; -1 until that is read */
} Lexer;

/* Interns the reserved words. Called once for a Vm. */
void lexer_reserve_words(Vm *vm);

/* Reads the first token. */
void lexer_open(Lexer *lexer, Vm *vm, const char *text, size_t length, String *chunk_name);
void lexer_advance(Lexer *lexer);

/* The kind of the token after the current one. */
int lexer_peek(Lexer *lexer);

/* The annotations that stand right above `line`, if any. */
Annotations lexer_take_annotations(Lexer *lexer, int line);

/* "'end'" or "<eof>". */
const char *lexer_describe(Lexer *lexer, int kind);

/* Throws "chunk:line: message near 'token'". */
_Noreturn void lexer_fail(Lexer *lexer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Throws "chunk:line: message". */
_Noreturn void lexer_fail_at(Lexer *lexer, int line, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
