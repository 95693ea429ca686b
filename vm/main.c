/* The pbvm command. */
#include "vm/bytecode/listing.h"
#include "vm/exec/profile.h"
#include "vm/exec/safe_point.h"
#include "vm/front/compile.h"
#include "vm/lib/library.h"
#include "vm/opt/optimizer.h"
#include "vm/runtime/debug_info.h"

#include <getopt.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2
};

static const char usage[] =
    "usage: pbvm [OPTIONS] FILE [ARGS]   run a Lua 5.4 program; - is standard input\n"
    "       pbvm [OPTIONS] -e CODE\n"
    "\n"
    "  -O0, -O2, -Os           do not optimize; optimize (default); optimize without clones\n"
    "  --remarks[=text|json]   print what became of each call: specialized, or why not\n"
    "  --print-after PASS|all  print the code after a pass: resolve, infer, collect, clone,\n"
    "                          inline, fold, prune, sweep or fuse\n"
    "  --print-only FUNCTION   print only the functions of that name\n"
    "  --warm-up N             optimize a function after N calls and turns of its loops\n"
    "  --list                  print the bytecode as compiled, and run nothing\n"
    "  --profile-ops           after the run, print how often each opcode and pair ran\n"
    "  --gc-stress             collect garbage after every allocation\n"
    "  --version               print the build settings\n";

typedef struct Command {
    Options options;
    bool lists;
    int argc;
    char **argv;
    int script;            /* the index of FILE in argv, or argc */
    const char **snippets; /* from -e */
    int snippet_count;
} Command;

static _Noreturn void refuse(const char *problem, const char *subject)
{
    fprintf(stderr, "pbvm: %s%s. See pbvm --help.\n", problem, subject);
    exit(EXIT_USAGE);
}

static void print_version(void)
{
    printf("pbvm (Lua 5.4) DISPATCH=%s COPY=%s TAG_BITS=%d LOOP_TAG=%s, built by %s\n",
           PBVM_TAIL_CALLS ? "tail" : "trampoline", PBVM_COPY_WHOLE ? "whole" : "fields",
           PBVM_TAG_BITS, PBVM_LOOP_STORES_TAG ? "store" : "keep", __VERSION__);
}

static RemarkFormat read_remark_format(const char *text)
{
    if (text && strcmp(text, "text") != 0 && strcmp(text, "json") != 0)
        refuse("remarks are text or json, not ", text);
    return text && strcmp(text, "json") == 0 ? REMARKS_JSON : REMARKS_TEXT;
}

static const char *read_pass(const char *name)
{
    for (int i = 0; optimizer_pass_name(i); i++)
        if (strcmp(optimizer_pass_name(i), name) == 0)
            return name;
    if (strcmp(name, "all") != 0)
        refuse("no pass is called ", name);
    return name;
}

static int read_warm_up(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (end == text || *end || count < 0 || count > INT32_MAX)
        refuse("--warm-up takes a count from 0 to 2147483647, not ", text);
    return (int)count;
}

static void apply_option(Command *command, int option)
{
    switch (option) {
    case 'e':
        command->snippets[command->snippet_count++] = optarg;
        break;
    case 'O':
        if (strlen(optarg) != 1 || !strchr("02s", optarg[0]))
            refuse("the levels are -O0, -O2 and -Os, not -O", optarg);
        command->options.level = optarg[0];
        break;
    case 'r':
        command->options.remarks = read_remark_format(optarg);
        break;
    case 'a':
        command->options.print_after = read_pass(optarg);
        break;
    case 'f':
        command->options.print_only = optarg;
        break;
    case 'w':
        command->options.warm_up = read_warm_up(optarg);
        break;
    case 'l':
        command->lists = true;
        break;
    case 'p':
        command->options.profile_ops = true;
        break;
    case 'g':
        command->options.gc_stress = true;
        break;
    case 'v':
        print_version();
        exit(EXIT_SUCCESS);
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    default:
        refuse("nothing was run", ""); /* getopt has said what is wrong */
    }
}

static void read_options(Command *command)
{
    static const struct option options[] = {{"remarks", optional_argument, NULL, 'r'},
                                            {"print-after", required_argument, NULL, 'a'},
                                            {"print-only", required_argument, NULL, 'f'},
                                            {"warm-up", required_argument, NULL, 'w'},
                                            {"list", no_argument, NULL, 'l'},
                                            {"profile-ops", no_argument, NULL, 'p'},
                                            {"gc-stress", no_argument, NULL, 'g'},
                                            {"version", no_argument, NULL, 'v'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    for (int option;
         (option = getopt_long(command->argc, command->argv, "+e:O:hv", options, NULL)) != -1;)
        apply_option(command, option);
    command->script = optind;
    if (command->options.print_only && !command->options.print_after && !command->lists)
        refuse("--print-only needs --print-after or --list", "");
    if (optind == command->argc && command->snippet_count == 0)
        refuse("give a file, or code with -e", "");
}

static void list_functions(const Proto *proto, const char *only)
{
    if (!only || strcmp(only, proto_label(proto)) == 0)
        listing_print_code(stdout, proto->source_code);
    for (uint32_t i = 0; i < proto->child_count; i++)
        list_functions(proto->children[i], only);
}

static int add_traceback(Vm *vm)
{
    Value error = argument(vm, 1);
    if (!is_nil(meta_method(vm, error, EVENT_TOSTRING)) && !is_string(error))
        return give(vm, string_value(value_to_string(vm, error)));
    const String *message =
        is_string(error) || is_number(error)
            ? check_string(vm, 1)
            : string_format(vm, "(error object is a %s value)", vm->type_names[error.tag]->text);
    return give(vm, string_value(debug_traceback(vm, vm->running, message, 1)));
}

/* Runs a chunk on the command's arguments from `first` on, or prints what was asked about it. */
static void run_chunk(Vm *vm, const Command *command, Closure *chunk, int first)
{
    if (!chunk)
        error_throw(vm, vm->error);
    if (command->lists) {
        list_functions(chunk->proto, command->options.print_only);
        return;
    }
    int count = 2 + command->argc - first;
    Value *arguments = heap_allocate(vm, (size_t)count * sizeof(Value));
    arguments[0] = object_value(chunk, TAG_CLOSURE);
    arguments[1] = builtin_value(builtin_new(vm, add_traceback, 0));
    for (int i = first; i < command->argc; i++)
        arguments[2 + i - first] = text_value(vm, command->argv[i]);
    int results = vm_call(vm, builtin_value(vm->xpcall), count, arguments);
    vm->top -= results;
    if (!is_truthy(vm->top[0]))
        error_throw(vm, vm->top[1]);
}

static void run_command(Vm *vm, void *data)
{
    const Command *command = data;
    vm_start(vm);
    library_open_all(vm);
    bool has_script = command->script < command->argc;
    Table *arg = table_new(vm, 0);
    for (int i = 0; i < command->argc; i++)
        table_set_item(vm, arg, has_script ? i - command->script : i,
                       text_value(vm, command->argv[i]));
    table_set_field(vm, vm->globals, "arg", table_value(arg));

    Value globals = table_value(vm->globals);
    for (int i = 0; i < command->snippet_count; i++) {
        const char *code = command->snippets[i];
        run_chunk(vm, command,
                  compile(vm, code, strlen(code), string_from(vm, "=(command line)"), globals),
                  command->argc);
    }
    if (has_script) {
        const char *path = command->argv[command->script];
        run_chunk(vm, command, load_file(vm, strcmp(path, "-") == 0 ? NULL : path, "bt", globals),
                  command->script + 1);
    }
}

int main(int argc, char **argv)
{
    const char *snippets[argc];
    Command command = {
        .options = {.level = '2', .warm_up = -1}, .argc = argc, .argv = argv, .snippets = snippets};
    read_options(&command);
    Vm *vm = vm_new(command.options);
    if (!vm) {
        fputs("pbvm: not enough memory\n", stderr);
        return EXIT_FAILURE;
    }
    bool succeeded = error_protect(vm, run_command, &command);
    if (!succeeded) {
        fflush(stdout);
        fprintf(stderr, "pbvm: %s\n", is_string(vm->error) ? vm->error.as.string->text : "error");
    }
    safe_point_finalize_all(vm);
    if (vm->profile)
        profile_print(vm, stdout);
    vm_free(vm);
    if (fflush(stdout) != 0) {
        perror("pbvm: cannot write the output");
        return EXIT_FAILURE;
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
