/* Turns bodies into code that runs, and into listings. */
#ifndef VM_OPT_OUTPUT_H
#define VM_OPT_OUTPUT_H

#include "vm/opt/body.h"
#include "vm/opt/optimizer.h"

/* Gives each live body of the session its code. If memory runs out, none is put to use. */
void output_install(Session *session, Linker *link);

/* Whether the options ask to see a function after a pass. */
bool output_is_wanted(const Vm *vm, const char *pass, const Proto *proto);

/* Lists a body, under the name of the pass that it has just been through. */
void output_print(const char *pass, const Body *body);

#endif
