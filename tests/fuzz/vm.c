/* Fuzzes pbvm. An input that starts with an even byte is source to compile, which is never run.
 * Any other is a pattern, a subject and a replacement, separated by newlines. */
#include "vm/front/compile.h"
#include "vm/lib/library.h"
#include "vm/runtime/collector.h"

#include <stdlib.h>

/* Backtracking takes time in the order of SUBJECT_LIMIT to the power of REPETITION_LIMIT. */
enum {
    SUBJECT_LIMIT = 24,
    REPETITION_LIMIT = 4,
    INPUTS_PER_COLLECTION = 64
};

/* The functions must agree with each other wherever the pattern is well formed. */
static const char searches[] =
    "local pattern, subject, replacement = ...\n"
    "pcall(string.gsub, subject, pattern, replacement)\n"
    "pcall(string.gsub, subject, pattern, string.upper)\n"
    "pcall(string.find, subject, pattern, -3)\n"
    "local matched, match = pcall(string.match, subject, pattern)\n"
    "local copied, copy, count = pcall(string.gsub, subject, pattern, '%0')\n"
    "if not (matched and copied) then return end\n"
    "assert(copy == subject and (count > 0) == (match ~= nil))\n"
    "if pattern:byte() == ('^'):byte() then return end\n"
    "for _ in subject:gmatch(pattern) do count = count - 1 end\n"
    "assert(count == 0)\n";

typedef struct Input {
    const char *text, *end;
} Input;

static String *take_line(Vm *vm, Input *input, size_t limit)
{
    const char *start = input->text;
    const char *end = memchr(start, '\n', (size_t)(input->end - start));
    input->text = end ? end + 1 : input->end;
    size_t length = (size_t)((end ? end : input->end) - start);
    return string_new(vm, start, length < limit ? length : limit);
}

static void search(Vm *vm, Input *input)
{
    String *pattern = take_line(vm, input, SIZE_MAX);
    int repetitions = 0;
    for (uint32_t i = 0; i < pattern->length; i++)
        repetitions += pattern->text[i] && strchr("*+-?", pattern->text[i]);
    if (repetitions > REPETITION_LIMIT)
        return;
    String *subject = take_line(vm, input, SUBJECT_LIMIT);
    const Value arguments[] = {string_value(pattern), string_value(subject),
                               string_value(take_line(vm, input, SIZE_MAX))};
    vm_call_for_value(vm, table_get_field(vm, vm->registry, "searches"), 3, arguments);
}

static Closure *compile_text(Vm *vm, const String *source)
{
    return compile(vm, source->text, source->length, string_from(vm, "=fuzz"),
                   table_value(vm->globals));
}

static void try_input(Vm *vm, void *data)
{
    Input *input = data;
    if (*input->text++ % 2)
        search(vm, input);
    else if (!compile_text(vm, string_new(vm, input->text, (size_t)(input->end - input->text))) &&
             strncmp(vm->error.as.string->text, "fuzz:", strlen("fuzz:")) != 0)
        abort();
}

static void set_up(Vm *vm, void *unused)
{
    (void)unused;
    vm_start(vm);
    library_open_all(vm);
    table_set_field(vm, vm->registry, "searches",
                    object_value(compile_text(vm, string_from(vm, searches)), TAG_CLOSURE));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Vm *vm;
    static unsigned inputs;
    if (!vm && (!(vm = vm_new((Options){.level = '0'})) || !error_protect(vm, set_up, NULL)))
        abort();
    Input input = {(const char *)data, (const char *)data + size};
    if (size && !error_protect(vm, try_input, &input))
        abort();
    if (++inputs % INPUTS_PER_COLLECTION == 0)
        collector_run(vm);
    return 0;
}
