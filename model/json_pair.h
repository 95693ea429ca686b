/* Two numbers under one key of a report: both sides' values, or the ends of an interval. */
#pragma once

#include "model/json.h"

/* Replaces what `key` held. A number that is not finite becomes null. */
void json_set_pair(json_object *object, const char *key, double first, double second);
/* NAN where it is missing or null. */
double json_pair_at(json_object *object, const char *key, int index);
