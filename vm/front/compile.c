/* Runs the parser and the code generator, and frees what they used. */
#include "vm/front/compile.h"

#include "vm/front/generator.h"
#include "vm/runtime/error.h"
#include "vm/runtime/objects.h"

typedef struct Compilation {
    Parser parser;
    const char *text;
    size_t length;
    String *chunk_name;
    Value environment;
    Closure *result;
} Compilation;

static void run(Vm *vm, void *data)
{
    Compilation *compilation = data;
    Parser *parser = &compilation->parser;
    lexer_open(&parser->lexer, vm, compilation->text, compilation->length, compilation->chunk_name);
    Function *chunk = parse_chunk(parser);
    Output output = {0};
    gen_function(parser, &output, chunk);
    emit_release(vm, &output);
    Closure *closure = closure_new(vm, chunk->proto);
    closure->upvalues[0] = chunk->proto->captures[0].is_shared
                               ? box_new(vm, compilation->environment)
                               : compilation->environment;
    compilation->result = closure;
}

Closure *compile(Vm *vm, const char *text, size_t length, String *chunk_name, Value environment)
{
    Compilation compilation = {.parser.arena.vm = vm,
                               .text = text,
                               .length = length,
                               .chunk_name = chunk_name,
                               .environment = environment};
    error_protect(vm, run, &compilation);
    arena_free(&compilation.parser.arena);
    return compilation.result;
}
