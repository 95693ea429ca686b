/* Remarks. To stay comparable between revisions and checkouts, they hold no address, count or
 * absolute path, and only a refusal has a word such as "not" in it. */
#include "vm/opt/remarks.h"

#include "vm/bytecode/listing.h"
#include "vm/runtime/debug_info.h"

#include <string.h>

enum {
    TEXT_SIZE = 256
};

typedef struct Remark {
    char file[TEXT_SIZE];
    char caller[TEXT_SIZE]; /* empty for a guard */
    const char *outcome;
    const Call *call;
} Remark;

const char *refusal_name(Refusal refusal)
{
    static const char *const names[] = {[REFUSAL_NO_BODY] = "no-body",
                                        [REFUSAL_OPTED_OUT] = "opted-out",
                                        [REFUSAL_DYNAMIC] = "dynamic",
                                        [REFUSAL_UNKNOWN_TYPE] = "unknown-type",
                                        [REFUSAL_TOO_COMPLEX] = "too-complex",
                                        [REFUSAL_SIZE] = "size",
                                        [REFUSAL_LOOP] = "loop"};
    return names[refusal];
}

/* The length of the well-formed UTF-8 character at `text`, or 0. */
static int character_length(const unsigned char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    int length = __builtin_clz(~((unsigned)text[0] << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

/* Names come from the program, and may hold any bytes. Controls and broken characters become ?. */
static void print_clean(const char *text, bool is_json)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int length = character_length(at);
        if (is_json && (*at == '"' || *at == '\\'))
            putchar('\\');
        if (length == 0 || *at < ' ' || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0))
            putchar('?');
        else
            fwrite(at, 1, (size_t)length, stdout);
        at += length ? length : 1;
    }
}

static void print_text(const Remark *remark)
{
    const Call *call = remark->call;
    print_clean(remark->file, false);
    printf(":%d: ", call->line);
    if (remark->caller[0]) {
        fputs("in ", stdout);
        print_clean(remark->caller, false);
        fputs(": ", stdout);
    }
    putchar('\'');
    print_clean(call->name, false);
    printf("' %s", call->refusal ? "not specialized" : remark->outcome);
    if (call->callee) {
        char types[SIGNATURE_TEXT_SIZE];
        signature_format(types, call->callee, call->signature);
        printf(" for (%s)", types);
    }
    if (call->refusal)
        printf(": %s: %s", refusal_name(call->refusal), call->detail);
    putchar('\n');
}

static void print_member(const char *key, const char *text)
{
    printf(", \"%s\": \"", key);
    print_clean(text, true);
    putchar('"');
}

static void print_json(const Remark *remark)
{
    const Call *call = remark->call;
    fputs("{\"file\": \"", stdout);
    print_clean(remark->file, true);
    printf("\", \"line\": %d", call->line);
    if (remark->caller[0])
        print_member("caller", remark->caller);
    print_member("callee", call->name);
    print_member("outcome", call->refusal ? "refused" : remark->outcome);
    if (call->callee) {
        fputs(", \"types\": [", stdout);
        for (int i = 0; i < call->callee->parameter_count && i < SIGNATURE_LIMIT; i++)
            printf("%s\"%s\"", i ? ", " : "", tag_name(call->signature.tags[i]));
        putchar(']');
    }
    if (call->refusal) {
        print_member("reason", refusal_name(call->refusal));
        print_member("detail", call->detail);
    }
    puts("}");
}

static void print_remark(const Vm *vm, const Proto *place, Remark *remark)
{
    const char *chunk = place->chunk_name->text;
    if (chunk[0] == '@')
        snprintf(remark->file, TEXT_SIZE, "%s",
                 1 + (chunk[1] == '/' ? strrchr(chunk, '/') : chunk));
    else
        debug_source_label(remark->file, place->chunk_name);
    if (vm->options.remarks == REMARKS_JSON)
        print_json(remark);
    else
        print_text(remark);
}

void remark_on_call(const Vm *vm, const Body *caller, const Call *call)
{
    Remark remark = {.outcome = call->is_inlined ? "inlined" : "specialized", .call = call};
    char types[SIGNATURE_TEXT_SIZE];
    signature_format(types, caller->proto, caller->signature);
    snprintf(remark.caller, TEXT_SIZE, body_is_clone(caller) ? "%.100s<%s>" : "%.100s",
             proto_label(caller->proto), types);
    print_remark(vm, caller->proto, &remark);
}

void remark_on_guard(const Vm *vm, const Call *guard)
{
    print_remark(vm, guard->callee, &(Remark){.outcome = "guarded", .call = guard});
}
