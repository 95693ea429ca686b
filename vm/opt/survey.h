/* What one look at a function's code tells its callers. */
#ifndef VM_OPT_SURVEY_H
#define VM_OPT_SURVEY_H

#include "vm/bytecode/proto.h"

/* How many values the function always returns, or WANT_ALL if that varies. */
unsigned survey_return_count(Proto *proto);

/* Whether knowing a parameter's type can improve the code. One that is only indexed, called or
 * stored, for example, needs no clones. */
bool survey_type_matters(Proto *proto, int parameter);

/* The signature without the tags that do not matter. */
Signature survey_trim(Proto *proto, Signature signature);

#endif
