/* Carries facts along a body's flow graph, and through the functions that it calls. */
#ifndef VM_OPT_FLOW_H
#define VM_OPT_FLOW_H

#include "vm/opt/facts.h"

/* Sees the facts that hold whenever `node` is about to run. It may change the node into another
 * that does the same. */
typedef void Visitor(void *data, Body *body, Node *node, const Fact *facts);

/* Visits, in order, the nodes that can run. The results of calls are inferred only for nodes whose
 * `callee` was set before. */
void flow_visit(Session *session, Body *body, Visitor *visit, void *data);

/* The tags of a call's arguments, as far as they matter to its `callee`. */
Signature flow_signature(const Node *call, const Fact *facts);

#endif
