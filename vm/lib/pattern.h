/* The matcher for Lua patterns. It backtracks, and reads the pattern as it goes. */
#ifndef VM_LIB_PATTERN_H
#define VM_LIB_PATTERN_H

#include "vm/runtime/vm.h"

enum {
    CAPTURE_LIMIT = 32,
    CAPTURE_OPEN = -1,    /* as a length: its ')' has not been reached */
    CAPTURE_POSITION = -2 /* as a length: it is "()" */
};

typedef struct Span {
    const char *start;
    ptrdiff_t length;
} Span;

typedef struct Matcher {
    Vm *vm;
    const char *subject, *subject_end;
    const char *pattern, *pattern_end;
    bool is_anchored;
    int depth;
    int capture_count;
    Span whole;
    Span captures[CAPTURE_LIMIT];
} Matcher;

/* With `can_anchor`, a leading '^' ties the match to where the search starts. */
void matcher_init(Matcher *matcher, Vm *vm, const String *subject, const String *pattern,
                  bool can_anchor);

/* Finds the first match that starts at or after `from` and does not end at `previous_end`, which
 * may be NULL. Raises an error on reaching a malformed part of the pattern. */
bool matcher_search(Matcher *matcher, const char *from, const char *previous_end);

/* A capture of the latest match. Number 0 is the whole match if the pattern has no captures. */
Value matcher_capture(const Matcher *matcher, int index);

#endif
