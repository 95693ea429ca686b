/* The passes, in the order in which they run. Each has a file of its name. */
#ifndef VM_OPT_PASSES_H
#define VM_OPT_PASSES_H

#include "vm/opt/facts.h"

/* Finds the function that each call is sure to reach, and fixes the number of its values. */
void pass_resolve(Session *session, Body *body);

/* Drops the checks and the branches that known types decide. */
void pass_infer(Session *session, Body *body);

/* Lists the calls, each with its argument types or a refusal. */
void pass_collect(Session *session, Body *body);

/* Points calls at clones, which it adds to the session. */
void pass_clone(Session *session, Body *body);

/* Replaces calls to small clones that cannot fail by their code. */
void pass_inline(Session *session, Body *body);

/* Computes what is constant, and reads values from where they were copied. */
void pass_fold(Session *session, Body *body);

/* Removes the stores that nothing needs. */
void pass_prune(Session *session, Body *body);

/* Refuses a call if the callee is not to be cloned for any types. Returns whether it did. */
bool collect_refuse_callee(const Session *session, Call *call);

/* Sets the target of a call that has a callee and a signature, or refuses it. `caller` is the
 * body that the growth is charged to. */
void clone_for_call(Session *session, Body *caller, Call *call);

/* The body for a signature in this session, made if need be. */
Body *clone_body(Session *session, Proto *proto, Signature signature);

/* Picks the mode of an operator, and decides a branch: a Visitor. */
void infer_node(void *data, Body *body, Node *node, const Fact *facts);

/* Whether a body is small and safe enough to inline. */
bool inline_accepts(const Body *body);

#endif
