/* Guarded clones: a function's entry tests the tags of its arguments, and enters the clone for
 * them or else the generic body. */
#ifndef VM_OPT_GUARDS_H
#define VM_OPT_GUARDS_H

#include "vm/opt/body.h"

typedef struct Guards {
    Body *generic;
    Call calls[2 * CLONE_LIMIT]; /* the annotated ones, then those for the types that were seen */
    int count, annotated_count;
} Guards;

/* Adds the function's generic body, and a clone for each guard, to the session. */
void guards_propose(Session *session, Proto *proto, Guards *guards);

/* Once the bodies are finished, drops the guards that cost more than they save. An annotated one
 * always stays. */
void guards_choose(Guards *guards);

/* Once the bodies are installed, returns the code that calls should enter. */
Code *guards_install(Vm *vm, const Guards *guards);

/* How much work a finished body leaves to run time that known types could save. */
int guards_count_checks(const Body *body);

#endif
