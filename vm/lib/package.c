/* `require`, for modules written in Lua. */
#include "vm/lib/library.h"

#include <stdlib.h>
#include <unistd.h>

static const char default_path[] = "./?.lua;./?/init.lua;"
                                   "/usr/local/share/lua/5.4/?.lua;"
                                   "/usr/local/share/lua/5.4/?/init.lua;"
                                   "/usr/share/lua/5.4/?.lua;/usr/share/lua/5.4/?/init.lua";

static String *replace_all(Vm *vm, const char *text, const char *old, const char *new)
{
    Buffer buffer = buffer_begin(vm);
    for (const char *found; *old && (found = strstr(text, old)); text = found + strlen(old))
        buffer_printf(buffer, "%.*s%s", (int)(found - text), text, new);
    buffer_add(buffer, text, strlen(text));
    return buffer_finish(buffer);
}

/* Returns the first readable file, or NULL with the list of those tried in `complaint`. */
static String *search_path(Vm *vm, const char *name, const char *path, String **complaint)
{
    const char *candidates = replace_all(vm, path, "?", name)->text;
    for (const char *rest = candidates; *rest;) {
        size_t length = strcspn(rest, ";");
        String *file = string_new(vm, rest, length);
        if (access(file->text, R_OK) == 0)
            return file;
        rest += length + (rest[length] == ';');
    }
    *complaint =
        string_format(vm, "no file '%s'", replace_all(vm, candidates, ";", "'\n\tno file '")->text);
    return NULL;
}

static int package_searchpath(Vm *vm)
{
    const char *name = check_string(vm, 1)->text;
    const char *path = check_string(vm, 2)->text;
    name = replace_all(vm, name, optional_text(vm, 3, "."), optional_text(vm, 4, "/"))->text;
    String *complaint = NULL;
    String *file = search_path(vm, name, path, &complaint);
    return file ? give(vm, string_value(file)) : give_two(vm, nil_value(), string_value(complaint));
}

static Value package_field(Vm *vm, const char *name)
{
    return table_get_field(vm, registry_table(vm, "_PACKAGE"), name);
}

static int search_preloaded(Vm *vm)
{
    String *name = check_string(vm, 1);
    Value loader = access_get(vm, table_value(registry_table(vm, "_PRELOAD")), string_value(name));
    if (!is_nil(loader))
        return give_two(vm, loader, text_value(vm, ":preload:"));
    return give(vm, string_value(string_format(vm, "no field package.preload['%s']", name->text)));
}

static int search_lua_file(Vm *vm)
{
    const char *name = check_string(vm, 1)->text;
    Value path = package_field(vm, "path");
    if (!is_string(path))
        error_blame_caller(vm, "'package.path' must be a string");
    String *complaint = NULL;
    String *file =
        search_path(vm, replace_all(vm, name, ".", "/")->text, path.as.string->text, &complaint);
    if (!file)
        return give(vm, string_value(complaint));
    Closure *chunk = load_file(vm, file->text, "bt", table_value(vm->globals));
    if (!chunk)
        error_blame_caller(vm, "error loading module '%s' from file '%s':\n\t%s", name, file->text,
                           vm->error.as.string->text);
    return give_two(vm, object_value(chunk, TAG_CLOSURE), string_value(file));
}

/* Leaves the name, the searchers, the loader and the loader's data as the arguments. */
static void find_loader(Vm *vm, Value name)
{
    Value searchers = package_field(vm, "searchers");
    if (searchers.tag != TAG_TABLE)
        error_blame_caller(vm, "'package.searchers' must be a table");
    keep_arguments(vm, 1);
    push(vm, searchers);
    Buffer complaints = buffer_begin(vm);
    for (int64_t i = 1; !is_nil(table_get_item(searchers.as.table, i)); i++) {
        keep_arguments(vm, 2);
        vm_call(vm, table_get_item(searchers.as.table, i), 1, &name);
        keep_arguments(vm, 4);
        if (is_function(argument(vm, 3))) {
            buffer_finish(complaints);
            return;
        }
        if (is_string(argument(vm, 3)))
            buffer_printf(complaints, "\n\t%s", argument(vm, 3).as.string->text);
    }
    error_blame_caller(vm, "module '%s' not found:%s", name.as.string->text,
                       buffer_finish(complaints)->text);
}

static int base_require(Vm *vm)
{
    Value name = string_value(check_string(vm, 1));
    Value module = table_get(vm, registry_table(vm, "_LOADED"), name);
    if (is_truthy(module))
        return give(vm, module);
    find_loader(vm, name);
    module = vm_call_for_value(vm, argument(vm, 3), 2, (Value[]){name, argument(vm, 4)});
    Table *loaded = registry_table(vm, "_LOADED");
    if (is_nil(module))
        module = table_get(vm, loaded, name);
    if (is_nil(module))
        module = boolean_value(true);
    table_set(vm, loaded, name, module);
    return give_two(vm, module, argument(vm, 4));
}

/* In the environment's path, ";;" stands for the default one. */
static String *initial_path(Vm *vm)
{
    const char *path = getenv("LUA_PATH_5_4");
    path = path ? path : getenv("LUA_PATH");
    const char *mark = path ? strstr(path, ";;") : NULL;
    if (!mark)
        return string_from(vm, path ? path : default_path);
    return string_format(vm, "%.*s%s%s", mark > path ? (int)(mark - path) + 1 : 0, path,
                         default_path, mark[2] ? mark + 1 : "");
}

void open_package(Vm *vm)
{
    static const LibraryEntry globals[] = {{"require", base_require}, {NULL, NULL}};
    static const LibraryEntry entries[] = {{"searchpath", package_searchpath}, {NULL, NULL}};
    library_add(vm, "_G", globals);
    Table *package = library_add(vm, "package", entries);
    Table *searchers = table_new(vm, 2);
    table_set_item(vm, searchers, 1, builtin_value(builtin_new(vm, search_preloaded, 0)));
    table_set_item(vm, searchers, 2, builtin_value(builtin_new(vm, search_lua_file, 0)));
    table_set_field(vm, vm->registry, "_PACKAGE", table_value(package));
    table_set_field(vm, package, "searchers", table_value(searchers));
    table_set_field(vm, package, "loaded", table_value(registry_table(vm, "_LOADED")));
    table_set_field(vm, package, "preload", table_value(registry_table(vm, "_PRELOAD")));
    table_set_field(vm, package, "path", string_value(initial_path(vm)));
    table_set_field(vm, package, "cpath", text_value(vm, ""));
    table_set_field(vm, package, "config", text_value(vm, "/\n;\n?\n!\n-\n"));
}
