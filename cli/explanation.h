/* Explanations, for people. cli/report.h declares the form for a terminal. */
#pragma once

#include "model/json.h"

/* The findings of each change, and its profile folded away. */
void explanations_print_markdown(json_object *report);
