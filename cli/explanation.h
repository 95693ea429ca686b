/* Explanations, for people. */
#pragma once

#include "model/json.h"

/* The findings of each change, then its evidence. Markdown has less of that, folded away. */
void explanations_print(json_object *report, gboolean markdown);
