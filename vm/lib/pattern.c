/* The matcher for Lua patterns. Subject and pattern both end in a zero byte that may be read. */
#include "vm/lib/pattern.h"

#include "vm/runtime/error.h"
#include "vm/runtime/strings.h"

#include <ctype.h>
#include <string.h>

enum {
    DEPTH_LIMIT = 200
};

/* A character class in a pattern: one character, '.', "%a" or "[set]". */
typedef struct Class {
    const char *start, *end;
} Class;

static const char *match(Matcher *matcher, const char *text, const char *pattern);

static Class read_class(const Matcher *matcher, const char *start)
{
    const char *end = start + 1;
    if (*start == '%' && end++ == matcher->pattern_end)
        error_blame_caller(matcher->vm, "malformed pattern (ends with '%%')");
    if (*start != '[')
        return (Class){start, end};
    end += *end == '^';
    /* The first character of a set is never its end. */
    for (const char *first = end; end < matcher->pattern_end; end += *end == '%' ? 2 : 1)
        if (*end == ']' && end != first)
            return (Class){start, end + 1};
    error_blame_caller(matcher->vm, "malformed pattern (missing ']')");
}

/* For each character, a bit for each of the letters from 'a' to 'z' whose class has it. */
static uint32_t memberships[UINT8_MAX + 1];
static uint32_t class_letters;

static int is_zero(int character)
{
    return character == 0;
}

static void define_classes(void)
{
    static const struct {
        char letter;
        int (*has)(int);
    } classes[] = {{'a', isalpha}, {'c', iscntrl},  {'d', isdigit}, {'g', isgraph},
                   {'l', islower}, {'p', ispunct},  {'s', isspace}, {'u', isupper},
                   {'w', isalnum}, {'x', isxdigit}, {'z', is_zero}};
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        uint32_t bit = UINT32_C(1) << (classes[i].letter - 'a');
        class_letters |= bit;
        for (int character = 0; character <= INT8_MAX; character++)
            memberships[character] |= classes[i].has(character) ? bit : 0;
    }
}

/* The bit of the class that "%x" or "%X" names, or 0 if that stands for the character itself. */
ALWAYS_INLINE uint32_t class_bit(int letter)
{
    unsigned index = (unsigned)(letter | ' ') - 'a';
    return index < 32 ? class_letters & UINT32_C(1) << index : 0;
}

ALWAYS_INLINE bool escape_has(int letter, int character)
{
    uint32_t bit = class_bit(letter);
    return bit ? !(memberships[character] & bit) == (letter < 'a') : letter == character;
}

static bool set_has(Class set, int character)
{
    const unsigned char *item = (const unsigned char *)set.start + 1;
    const unsigned char *end = (const unsigned char *)set.end - 1;
    bool is_complement = *item == '^';
    bool has = false;
    for (item += is_complement; item < end && !has;) {
        if (item[0] == '%') {
            has = escape_has(item[1], character);
            item += 2;
        } else if (item[1] == '-' && item + 2 < end) {
            has = item[0] <= character && character <= item[2];
            item += 3;
        } else {
            has = *item++ == character;
        }
    }
    return has != is_complement;
}

ALWAYS_INLINE bool class_matches(const Matcher *matcher, Class class, const char *text)
{
    if (text >= matcher->subject_end)
        return false;
    if (*class.start == '%')
        return escape_has((unsigned char)class.start[1], (unsigned char)*text);
    if (*class.start == '[')
        return set_has(class, (unsigned char)*text);
    return *class.start == '.' || *class.start == *text;
}

/* Returns the first place from `text` on where class_matches() is not `is_inside`, or the end. */
ALWAYS_INLINE const char *skip_run(const Matcher *matcher, Class class, const char *text,
                                   bool is_inside)
{
    const char *end = matcher->subject_end;
    if (*class.start == '.')
        return is_inside ? end : text;
    if (*class.start == '%') {
        int letter = (unsigned char)class.start[1];
        while (text < end && escape_has(letter, (unsigned char)*text) == is_inside)
            text++;
    } else if (*class.start == '[') {
        while (text < end && set_has(class, (unsigned char)*text) == is_inside)
            text++;
    } else {
        while (text < end && (*class.start == *text) == is_inside)
            text++;
    }
    return text;
}

static bool is_special_escape(const char *pattern)
{
    return pattern[0] == '%' &&
           (pattern[1] == 'b' || pattern[1] == 'f' || (pattern[1] >= '0' && pattern[1] <= '9'));
}

/* The class that a match of `pattern` must begin with. Its `start` is NULL if that is not plain to
 * see. */
static Class first_class(const Matcher *matcher, const char *pattern)
{
    pattern += *pattern == '(' && pattern[1] != ')';
    pattern += *pattern == ')' && matcher->capture_count > 0;
    if (pattern == matcher->pattern_end || *pattern == '(' || *pattern == ')' || *pattern == '$' ||
        is_special_escape(pattern))
        return (Class){NULL, NULL};
    Class class = read_class(matcher, pattern);
    return *class.end == '*' || *class.end == '-' || *class.end == '?' ? (Class){NULL, NULL}
                                                                       : class;
}

static const char *match_longest(Matcher *matcher, const char *text, Class class)
{
    const char *rest = skip_run(matcher, class, text, true);
    const char *end = match(matcher, rest, class.end + 1);
    if (end || rest == text)
        return end;
    Class next = first_class(matcher, class.end + 1);
    while (!end && rest-- > text)
        if (!next.start || class_matches(matcher, next, rest))
            end = match(matcher, rest, class.end + 1);
    return end;
}

static const char *match_shortest(Matcher *matcher, const char *text, Class class)
{
    const char *end = match(matcher, text, class.end + 1);
    Class next = end ? class : first_class(matcher, class.end + 1);
    while (!end && class_matches(matcher, class, text++))
        if (!next.start || class_matches(matcher, next, text))
            end = match(matcher, text, class.end + 1);
    return end;
}

static const char *open_capture(Matcher *matcher, const char *text, const char *pattern)
{
    if (matcher->capture_count == CAPTURE_LIMIT)
        error_blame_caller(matcher->vm, "too many captures");
    bool is_position = pattern[1] == ')';
    matcher->captures[matcher->capture_count++] =
        (Span){text, is_position ? CAPTURE_POSITION : CAPTURE_OPEN};
    const char *end = match(matcher, text, pattern + 1 + is_position);
    matcher->capture_count -= !end;
    return end;
}

static const char *close_capture(Matcher *matcher, const char *text, const char *pattern)
{
    int index = matcher->capture_count - 1;
    while (index >= 0 && matcher->captures[index].length != CAPTURE_OPEN)
        index--;
    if (index < 0)
        error_blame_caller(matcher->vm, "invalid pattern capture");
    Span *capture = &matcher->captures[index];
    capture->length = text - capture->start;
    const char *end = match(matcher, text, pattern + 1);
    if (!end)
        capture->length = CAPTURE_OPEN;
    return end;
}

static const char *match_balanced(const Matcher *matcher, const char *text, const char *pair)
{
    if (matcher->pattern_end - pair < 2)
        error_blame_caller(matcher->vm, "malformed pattern (missing arguments to '%%b')");
    if (text >= matcher->subject_end || *text != pair[0])
        return NULL;
    for (size_t open = 1; ++text < matcher->subject_end;) {
        if (*text == pair[1] && --open == 0)
            return text + 1;
        open += *text == pair[0];
    }
    return NULL;
}

static const char *match_again(const Matcher *matcher, const char *text, int index)
{
    if (index < 0 || index >= matcher->capture_count ||
        matcher->captures[index].length == CAPTURE_OPEN)
        error_blame_caller(matcher->vm, "invalid capture index %%%d in pattern", index + 1);
    Span capture = matcher->captures[index];
    if (capture.length < 0 || capture.length > matcher->subject_end - text ||
        memcmp(capture.start, text, (size_t)capture.length) != 0)
        return NULL;
    return text + capture.length;
}

/* Matches "%b()", "%f[set]" or "%1", and moves `*pattern` past it. */
static const char *match_special_escape(const Matcher *matcher, const char *text,
                                        const char **pattern)
{
    char letter = (*pattern)[1];
    *pattern += 2;
    if (letter == 'b') {
        text = match_balanced(matcher, text, *pattern);
        *pattern += 2;
        return text;
    }
    if (letter != 'f')
        return match_again(matcher, text, letter - '1');
    if (**pattern != '[')
        error_blame_caller(matcher->vm, "missing '[' after '%%f' in pattern");
    Class set = read_class(matcher, *pattern);
    *pattern = set.end;
    int before = text == matcher->subject ? 0 : (unsigned char)text[-1];
    return !set_has(set, before) && set_has(set, (unsigned char)*text) ? text : NULL;
}

/* Goes through the items that leave no choice, and recurses at the first that does. */
static const char *match_items(Matcher *matcher, const char *text, const char *pattern)
{
    while (text && pattern < matcher->pattern_end) {
        if (*pattern == '(')
            return open_capture(matcher, text, pattern);
        if (*pattern == ')')
            return close_capture(matcher, text, pattern);
        if (*pattern == '$' && pattern + 1 == matcher->pattern_end)
            return text == matcher->subject_end ? text : NULL;
        if (is_special_escape(pattern)) {
            text = match_special_escape(matcher, text, &pattern);
            continue;
        }
        Class class = read_class(matcher, pattern);
        char repetition = *class.end;
        pattern = class.end;
        if (!class_matches(matcher, class, text)) {
            if (repetition != '*' && repetition != '-' && repetition != '?')
                return NULL;
            pattern++;
        } else if (repetition == '*' || repetition == '+') {
            return match_longest(matcher, text + (repetition == '+'), class);
        } else if (repetition == '-') {
            return match_shortest(matcher, text, class);
        } else if (repetition == '?') {
            const char *end = match(matcher, text + 1, ++pattern);
            if (end)
                return end;
        } else {
            text++;
        }
    }
    return text;
}

/* Returns the end of the match, or NULL. */
static const char *match(Matcher *matcher, const char *text, const char *pattern)
{
    if (++matcher->depth > DEPTH_LIMIT)
        error_blame_caller(matcher->vm, "pattern too complex");
    const char *end = match_items(matcher, text, pattern);
    matcher->depth--;
    return end;
}

void matcher_init(Matcher *matcher, Vm *vm, const String *subject, const String *pattern,
                  bool can_anchor)
{
    if (UNLIKELY(!class_letters))
        define_classes();
    matcher->vm = vm;
    matcher->subject = subject->text;
    matcher->subject_end = subject->text + subject->length;
    matcher->is_anchored = can_anchor && pattern->text[0] == '^';
    matcher->pattern = pattern->text + matcher->is_anchored;
    matcher->pattern_end = pattern->text + pattern->length;
    matcher->depth = 0;
}

bool matcher_search(Matcher *matcher, const char *from, const char *previous_end)
{
    matcher->capture_count = 0;
    Class first =
        matcher->is_anchored ? (Class){NULL, NULL} : first_class(matcher, matcher->pattern);
    for (; from <= matcher->subject_end; from++) {
        if (first.start)
            from = skip_run(matcher, first, from, false);
        matcher->capture_count = 0;
        const char *end = match(matcher, from, matcher->pattern);
        if (end && end != previous_end) {
            matcher->whole = (Span){from, end - from};
            return true;
        }
        if (matcher->is_anchored)
            break;
    }
    return false;
}

Value matcher_capture(const Matcher *matcher, int index)
{
    Span capture = matcher->capture_count ? matcher->captures[index] : matcher->whole;
    if (capture.length == CAPTURE_OPEN)
        error_blame_caller(matcher->vm, "unfinished capture");
    if (capture.length == CAPTURE_POSITION)
        return integer_value(capture.start - matcher->subject + 1);
    return string_value(string_new(matcher->vm, capture.start, (size_t)capture.length));
}
