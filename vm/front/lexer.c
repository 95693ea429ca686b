/* Turns source text into tokens. */
#include "vm/front/lexer.h"

#include "vm/runtime/buffer.h"
#include "vm/runtime/debug_info.h"
#include "vm/runtime/error.h"
#include "vm/runtime/number.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/table.h"

#include <ctype.h>

static const char *const spellings[TOKEN_COUNT - TOKEN_AND] = {
    "and",  "break", "do",    "else",  "elseif", "end",   "false",    "for",    "function",
    "goto", "if",    "in",    "local", "nil",    "not",   "or",       "repeat", "return",
    "then", "true",  "until", "while", "//",     "..",    "...",      "==",     ">=",
    "<=",   "~=",    "<<",    ">>",    "::",     "<eof>", "<number>", "<name>", "<string>"};

void lexer_reserve_words(Vm *vm)
{
    Table *words = table_new(vm, TOKEN_WHILE - TOKEN_AND + 1);
    table_set_field(vm, vm->registry, "_KEYWORDS", table_value(words));
    for (int i = 0; i <= TOKEN_WHILE - TOKEN_AND; i++) {
        String *word = string_from(vm, spellings[i]);
        word->keyword = (uint8_t)(i + 1);
        table_set_item(vm, words, i + 1, string_value(word));
    }
}

const char *lexer_describe(Lexer *lexer, int kind)
{
    if (kind >= TOKEN_EOF)
        return spellings[kind - TOKEN_AND];
    if (kind >= TOKEN_AND)
        return string_format(lexer->vm, "'%s'", spellings[kind - TOKEN_AND])->text;
    return string_format(lexer->vm, isprint(kind) ? "'%c'" : "'<\\%d>'", kind)->text;
}

_Noreturn void lexer_fail_at(Lexer *lexer, int line, const char *format, ...)
{
    char label[SOURCE_LABEL_SIZE];
    debug_source_label(label, lexer->chunk_name);
    Buffer buffer = buffer_begin(lexer->vm);
    buffer_printf(buffer, "%s:%d: ", label, line);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
    error_throw(lexer->vm, string_value(buffer_finish(buffer)));
}

_Noreturn void lexer_fail(Lexer *lexer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = string_vformat(lexer->vm, format, arguments)->text;
    va_end(arguments);
    const Token *token = &lexer->token;
    if (token->kind <= TOKEN_EOF)
        lexer_fail_at(lexer, lexer->line, "%s near %s", message,
                      lexer_describe(lexer, token->kind));
    lexer_fail_at(lexer, lexer->line, "%s near '%.*s'", message, (int)(token->end - token->start),
                  token->start);
}

/* Fails on the token being read, showing it up to `end`. */
static _Noreturn void fail_inside(Lexer *lexer, const Token *token, const char *end,
                                  const char *message)
{
    lexer->token = (Token){
        .kind = TOKEN_STRING, .start = token->start, .end = end < lexer->end ? end : lexer->end};
    lexer_fail(lexer, "%s", message);
}

static bool is_newline(int character)
{
    return character == '\n' || character == '\r';
}

static bool is_digit(int character)
{
    return character >= '0' && character <= '9';
}

static bool is_letter(int character)
{
    return ((character | ' ') >= 'a' && (character | ' ') <= 'z') || character == '_';
}

static bool accept(Lexer *lexer, char character)
{
    if (*lexer->cursor != character)
        return false;
    lexer->cursor++;
    return true;
}

/* Any of \n, \r, \r\n and \n\r is one line break. */
static void skip_newline(Lexer *lexer)
{
    char first = *lexer->cursor++;
    accept(lexer, first == '\n' ? '\r' : '\n');
    lexer->line++;
}

/* The length of a bracket such as "[==[" at `text`, or 0. */
static size_t bracket_length(const char *text, char bracket)
{
    if (*text != bracket)
        return 0;
    size_t length = 1;
    while (text[length] == '=')
        length++;
    return text[length] == bracket ? length + 1 : 0;
}

static String *read_long_bracket(Lexer *lexer, size_t bracket, const char *what)
{
    int first_line = lexer->line;
    Buffer buffer = buffer_begin(lexer->vm);
    lexer->cursor += bracket;
    if (is_newline(*lexer->cursor))
        skip_newline(lexer);
    while (bracket_length(lexer->cursor, ']') != bracket) {
        if (lexer->cursor == lexer->end)
            lexer_fail_at(lexer, lexer->line, "unfinished long %s (starting at line %d) near <eof>",
                          what, first_line);
        if (is_newline(*lexer->cursor)) {
            skip_newline(lexer);
            buffer_add_char(buffer, '\n');
        } else {
            buffer_add_char(buffer, *lexer->cursor++);
        }
    }
    lexer->cursor += bracket;
    return buffer_finish(buffer);
}

static uint32_t read_hex_digit(Lexer *lexer, const Token *token)
{
    int digit = (unsigned char)*lexer->cursor;
    if (!isxdigit(digit))
        fail_inside(lexer, token, lexer->cursor + 1, "hexadecimal digit expected");
    lexer->cursor++;
    return (uint32_t)(is_digit(digit) ? digit - '0' : (digit | ' ') - 'a' + 10);
}

static void read_unicode_escape(Lexer *lexer, const Token *token, Buffer buffer)
{
    if (!accept(lexer, '{'))
        fail_inside(lexer, token, lexer->cursor + 1, "missing '{'");
    uint32_t code = read_hex_digit(lexer, token);
    while (isxdigit((unsigned char)*lexer->cursor)) {
        if (code > INT32_MAX / 16)
            fail_inside(lexer, token, lexer->cursor + 1, "UTF-8 value too large");
        code = code * 16 + read_hex_digit(lexer, token);
    }
    if (!accept(lexer, '}'))
        fail_inside(lexer, token, lexer->cursor + 1, "missing '}'");
    buffer_commit(buffer, utf8_encode(buffer_reserve(buffer, UTF8_SIZE), code));
}

static int read_decimal_escape(Lexer *lexer, const Token *token)
{
    int code = 0;
    for (int i = 0; i < 3 && is_digit(*lexer->cursor); i++)
        code = code * 10 + (*lexer->cursor++ - '0');
    if (code > UINT8_MAX)
        fail_inside(lexer, token, lexer->cursor + 1, "decimal escape too large");
    return code;
}

static void skip_blanks(Lexer *lexer)
{
    while (isspace((unsigned char)*lexer->cursor)) {
        if (is_newline(*lexer->cursor))
            skip_newline(lexer);
        else
            lexer->cursor++;
    }
}

/* The cursor is after the backslash. */
static void read_escape(Lexer *lexer, const Token *token, Buffer buffer)
{
    static const char letters[] = "abfnrtv\\\"'";
    static const char meanings[] = "\a\b\f\n\r\t\v\\\"'";
    const char *letter = *lexer->cursor ? strchr(letters, *lexer->cursor) : NULL;
    if (letter) {
        lexer->cursor++;
        buffer_add_char(buffer, meanings[letter - letters]);
    } else if (is_newline(*lexer->cursor)) {
        skip_newline(lexer);
        buffer_add_char(buffer, '\n');
    } else if (is_digit(*lexer->cursor)) {
        buffer_add_char(buffer, read_decimal_escape(lexer, token));
    } else if (accept(lexer, 'x')) {
        uint32_t high = read_hex_digit(lexer, token);
        buffer_add_char(buffer, (int)(high * 16 + read_hex_digit(lexer, token)));
    } else if (accept(lexer, 'u')) {
        read_unicode_escape(lexer, token, buffer);
    } else if (accept(lexer, 'z')) {
        skip_blanks(lexer);
    } else if (lexer->cursor < lexer->end) {
        fail_inside(lexer, token, lexer->cursor + 1, "invalid escape sequence");
    }
}

static String *read_quoted(Lexer *lexer, const Token *token)
{
    char quote = *lexer->cursor++;
    Buffer buffer = buffer_begin(lexer->vm);
    while (!accept(lexer, quote)) {
        if (lexer->cursor == lexer->end)
            lexer_fail_at(lexer, lexer->line, "unfinished string near <eof>");
        if (is_newline(*lexer->cursor))
            fail_inside(lexer, token, lexer->cursor, "unfinished string");
        if (accept(lexer, '\\'))
            read_escape(lexer, token, buffer);
        else
            buffer_add_char(buffer, *lexer->cursor++);
    }
    return buffer_finish(buffer);
}

static int string_token(Lexer *lexer, Token *token, String *string)
{
    token->value = string_value(string);
    if (token->value.tag == TAG_LONG_STRING) {
        Value earlier = table_get(lexer->vm, lexer->long_strings, token->value);
        if (is_nil(earlier))
            table_set(lexer->vm, lexer->long_strings, token->value, token->value);
        else
            token->value = earlier;
    }
    return TOKEN_STRING;
}

static int read_number(Lexer *lexer, Token *token)
{
    const char *end = lexer->cursor;
    char exponent = end[0] == '0' && (end[1] | ' ') == 'x' ? 'p' : 'e';
    for (end += exponent == 'p' ? 2 : 0;; end++) {
        if ((*end | ' ') == exponent)
            end += end[1] == '+' || end[1] == '-';
        else if (!isxdigit((unsigned char)*end) && *end != '.')
            break;
    }
    end += is_letter(*end); /* a numeral that touches a letter is malformed */
    size_t length = (size_t)(end - lexer->cursor);
    char *numeral =
        memcpy(buffer_reserve(buffer_begin(lexer->vm), length + 1), lexer->cursor, length);
    numeral[length] = '\0';
    token->value = number_parse(numeral, length);
    if (is_nil(token->value))
        fail_inside(lexer, token, end, "malformed number");
    lexer->cursor = end;
    return TOKEN_NUMBER;
}

static int read_name(Lexer *lexer, Token *token)
{
    const char *end = lexer->cursor;
    while (is_letter(*end) || is_digit(*end))
        end++;
    String *name = string_new(lexer->vm, lexer->cursor, (size_t)(end - lexer->cursor));
    lexer->cursor = end;
    return name->keyword ? TOKEN_AND + name->keyword - 1
                         : (string_token(lexer, token, name), TOKEN_NAME);
}

/* Reads "integer, float". A type that has no tag of its own counts as "any". */
static Signature read_signature(const char *text)
{
    Signature signature = signature_unknown();
    for (int i = 0; i < SIGNATURE_LIMIT; i++) {
        text += strspn(text, " \t,");
        size_t length = strcspn(text, " \t,\r\n");
        for (int tag = 0; tag < TAG_COUNT; tag++)
            if (strcmp(tag_name((unsigned)tag), "any") != 0 &&
                strlen(tag_name((unsigned)tag)) == length &&
                strncmp(text, tag_name((unsigned)tag), length) == 0)
                signature.tags[i] = (uint8_t)tag;
        text += length;
    }
    return signature;
}

static bool starts_with_word(const char *text, const char *word)
{
    return strncmp(text, word, strlen(word)) == 0 && !is_letter(text[strlen(word)]);
}

static void read_annotation(Lexer *lexer)
{
    static const char specialize[] = "-@specialize";
    bool opts_out = starts_with_word(lexer->cursor, "-@nospecialize");
    if (!opts_out && !starts_with_word(lexer->cursor, specialize))
        return;
    Annotations *annotations = &lexer->annotations;
    if (lexer->annotated_line >= 0)
        *annotations = (Annotations){0};
    lexer->annotated_line = -1;
    annotations->opted_out |= opts_out;
    if (!opts_out && annotations->count < CLONE_LIMIT)
        annotations->signatures[annotations->count++] =
            read_signature(lexer->cursor + strlen(specialize));
}

static void skip_comment(Lexer *lexer)
{
    lexer->cursor += strlen("--");
    size_t bracket = bracket_length(lexer->cursor, '[');
    if (bracket) {
        read_long_bracket(lexer, bracket, "comment");
        return;
    }
    if (lexer->cursor[0] == '-' && lexer->cursor[1] == '@')
        read_annotation(lexer);
    while (lexer->cursor < lexer->end && !is_newline(*lexer->cursor))
        lexer->cursor++;
}

static int read_symbol(Lexer *lexer)
{
    int first = (unsigned char)*lexer->cursor++;
    switch (first) {
    case '=':
        return accept(lexer, '=') ? TOKEN_EQ : first;
    case '~':
        return accept(lexer, '=') ? TOKEN_NE : first;
    case '/':
        return accept(lexer, '/') ? TOKEN_IDIV : first;
    case ':':
        return accept(lexer, ':') ? TOKEN_LABEL : first;
    case '<':
        return accept(lexer, '=') ? TOKEN_LE : accept(lexer, '<') ? TOKEN_SHL : first;
    case '>':
        return accept(lexer, '=') ? TOKEN_GE : accept(lexer, '>') ? TOKEN_SHR : first;
    case '.':
        if (!accept(lexer, '.'))
            return first;
        return accept(lexer, '.') ? TOKEN_DOTS : TOKEN_CONCAT;
    default:
        return first;
    }
}

static int read_kind(Lexer *lexer, Token *token)
{
    const char *text = lexer->cursor;
    if (is_letter(*text))
        return read_name(lexer, token);
    if (is_digit(*text) || (*text == '.' && is_digit(text[1])))
        return read_number(lexer, token);
    if (*text == '"' || *text == '\'')
        return string_token(lexer, token, read_quoted(lexer, token));
    size_t bracket = bracket_length(text, '[');
    if (bracket)
        return string_token(lexer, token, read_long_bracket(lexer, bracket, "string"));
    if (text[0] == '[' && text[1] == '=')
        fail_inside(lexer, token, text + 1 + strspn(text + 1, "="),
                    "invalid long string delimiter");
    return text == lexer->end ? TOKEN_EOF : read_symbol(lexer);
}

static void read_token(Lexer *lexer, Token *token)
{
    for (skip_blanks(lexer); lexer->cursor[0] == '-' && lexer->cursor[1] == '-'; skip_blanks(lexer))
        skip_comment(lexer);
    if (lexer->annotated_line < 0)
        lexer->annotated_line = lexer->line;
    token->start = lexer->cursor;
    token->kind = read_kind(lexer, token);
    token->end = lexer->cursor;
    token->line = lexer->line;
}

void lexer_open(Lexer *lexer, Vm *vm, const char *text, size_t length, String *chunk_name)
{
    *lexer = (Lexer){.vm = vm,
                     .chunk_name = chunk_name,
                     .cursor = text,
                     .end = text + length,
                     .line = 1,
                     .token.line = 1,
                     .long_strings = table_new(vm, 0)};
    lexer_advance(lexer);
}

void lexer_advance(Lexer *lexer)
{
    lexer->previous_line = lexer->token.line;
    if (lexer->has_ahead)
        lexer->token = lexer->ahead;
    else
        read_token(lexer, &lexer->token);
    lexer->has_ahead = false;
}

int lexer_peek(Lexer *lexer)
{
    if (!lexer->has_ahead)
        read_token(lexer, &lexer->ahead);
    lexer->has_ahead = true;
    return lexer->ahead.kind;
}

Annotations lexer_take_annotations(Lexer *lexer, int line)
{
    if (lexer->annotated_line != line)
        return (Annotations){0};
    lexer->annotated_line = 0;
    return lexer->annotations;
}
