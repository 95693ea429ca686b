/* string.find, match, gmatch and gsub. */
#include "vm/lib/library.h"
#include "vm/lib/pattern.h"

/* The upvalues of the iterator from gmatch. Its positions are offsets. */
enum {
    GMATCH_SUBJECT,
    GMATCH_PATTERN,
    GMATCH_FROM,
    GMATCH_HAS_MATCHED,
    GMATCH_UPVALUES
};

static int value_count(const Matcher *matcher)
{
    return matcher->capture_count ? matcher->capture_count : 1;
}

static const char *match_end(const Matcher *matcher)
{
    return matcher->whole.start + matcher->whole.length;
}

static int give_captures(const Matcher *matcher, int count)
{
    for (int i = 0; i < count; i++)
        push(matcher->vm, matcher_capture(matcher, i));
    return count;
}

static int give_range(Vm *vm, const String *subject, Span span)
{
    int64_t offset = span.start - subject->text;
    return give_two(vm, integer_value(offset + 1), integer_value(offset + span.length));
}

static bool is_plain_text(const String *pattern)
{
    for (const char *text = pattern->text; text < pattern->text + pattern->length;
         text += strlen(text) + 1)
        if (strpbrk(text, "^$*+?.([%-"))
            return false;
    return true;
}

static int search(Vm *vm, bool gives_range)
{
    const String *subject = check_string(vm, 1);
    const String *pattern = check_string(vm, 2);
    size_t offset = range_start(optional_integer(vm, 3, 1), subject->length) - 1;
    if (offset > subject->length)
        return give(vm, nil_value());
    if (gives_range && (is_truthy(argument(vm, 4)) || is_plain_text(pattern))) {
        const char *found = memmem(subject->text + offset, subject->length - offset, pattern->text,
                                   pattern->length);
        return found ? give_range(vm, subject, (Span){found, pattern->length})
                     : give(vm, nil_value());
    }
    Matcher matcher;
    matcher_init(&matcher, vm, subject, pattern, true);
    if (!matcher_search(&matcher, subject->text + offset, NULL))
        return give(vm, nil_value());
    if (!gives_range)
        return give_captures(&matcher, value_count(&matcher));
    give_range(vm, subject, matcher.whole);
    return 2 + give_captures(&matcher, matcher.capture_count);
}

static int string_find(Vm *vm)
{
    return search(vm, true);
}

static int string_match(Vm *vm)
{
    return search(vm, false);
}

static int next_match(Vm *vm)
{
    Value *state = builtin_upvalues(vm);
    const String *subject = state[GMATCH_SUBJECT].as.string;
    if (state[GMATCH_FROM].as.integer > subject->length)
        return 0;
    const char *from = subject->text + state[GMATCH_FROM].as.integer;
    Matcher matcher;
    matcher_init(&matcher, vm, subject, state[GMATCH_PATTERN].as.string, false);
    if (!matcher_search(&matcher, from, is_truthy(state[GMATCH_HAS_MATCHED]) ? from : NULL))
        return 0;
    state[GMATCH_FROM].as.integer = match_end(&matcher) - subject->text;
    state[GMATCH_HAS_MATCHED].tag = TAG_TRUE;
    return give_captures(&matcher, value_count(&matcher));
}

static int string_gmatch(Vm *vm)
{
    String *subject = check_string(vm, 1);
    Builtin *iterator = builtin_new(vm, next_match, GMATCH_UPVALUES);
    iterator->upvalues[GMATCH_SUBJECT] = string_value(subject);
    iterator->upvalues[GMATCH_PATTERN] = string_value(check_string(vm, 2));
    iterator->upvalues[GMATCH_FROM] =
        integer_value((int64_t)range_start(optional_integer(vm, 3, 1), subject->length) - 1);
    return give(vm, builtin_value(iterator));
}

static void add_whole_match(Buffer buffer, const Matcher *matcher)
{
    buffer_add(buffer, matcher->whole.start, (size_t)matcher->whole.length);
}

static void add_template(Buffer buffer, const Matcher *matcher, const String *template)
{
    for (const char *text = template->text; text < template->text + template->length; text++) {
        if (*text != '%' || *++text == '%')
            buffer_add_char(buffer, *text);
        else if (*text == '0')
            add_whole_match(buffer, matcher);
        else if (*text < '1' || *text > '9')
            error_blame_caller(buffer.vm, "invalid use of '%%' in replacement string");
        else if (*text - '1' >= value_count(matcher))
            error_blame_caller(buffer.vm, "invalid capture index %%%c in replacement string",
                               *text);
        else
            buffer_add_value(buffer, matcher_capture(matcher, *text - '1'));
    }
}

/* Returns whether the match was replaced, rather than kept. */
static bool add_replacement(Buffer buffer, const Matcher *matcher, Value replacer)
{
    Vm *vm = buffer.vm;
    if (is_string(replacer)) {
        add_template(buffer, matcher, replacer.as.string);
        return true;
    }
    Value replacement;
    if (replacer.tag == TAG_TABLE) {
        replacement = access_get(vm, replacer, matcher_capture(matcher, 0));
    } else {
        Value captures[CAPTURE_LIMIT];
        for (int i = 0; i < value_count(matcher); i++)
            value_store(&captures[i], matcher_capture(matcher, i));
        replacement = vm_call_for_value(vm, replacer, value_count(matcher), captures);
    }
    if (!is_truthy(replacement))
        add_whole_match(buffer, matcher);
    else if (is_string(replacement) || is_number(replacement))
        buffer_add_value(buffer, replacement);
    else
        error_blame_caller(vm, "invalid replacement value (a %s)",
                           vm->type_names[replacement.tag]->text);
    return is_truthy(replacement);
}

static int string_gsub(Vm *vm)
{
    String *subject = check_string(vm, 1);
    Matcher matcher;
    matcher_init(&matcher, vm, subject, check_string(vm, 2), true);
    Value replacer = argument(vm, 3);
    if (is_number(replacer))
        replacer = string_value(check_string(vm, 3));
    if (!is_string(replacer) && !is_function(replacer) && replacer.tag != TAG_TABLE)
        argument_type_error(vm, 3, "string/function/table");
    int64_t limit = optional_integer(vm, 4, INT64_MAX);
    limit = matcher.is_anchored && limit > 1 ? 1 : limit;

    Buffer buffer = buffer_begin(vm);
    const char *rest = subject->text;
    int64_t count = 0;
    bool has_changed = false;
    for (; count < limit && matcher_search(&matcher, rest, count ? rest : NULL); count++) {
        buffer_add(buffer, rest, (size_t)(matcher.whole.start - rest));
        has_changed |= add_replacement(buffer, &matcher, replacer);
        rest = match_end(&matcher);
    }
    if (has_changed)
        buffer_add(buffer, rest, (size_t)(matcher.subject_end - rest));
    String *result = buffer_finish(buffer);
    return give_two(vm, string_value(has_changed ? result : subject), integer_value(count));
}

void open_string_search(Vm *vm)
{
    static const LibraryEntry entries[] = {{"find", string_find},
                                           {"gmatch", string_gmatch},
                                           {"gsub", string_gsub},
                                           {"match", string_match},
                                           {NULL, NULL}};
    library_add(vm, "string", entries);
}
