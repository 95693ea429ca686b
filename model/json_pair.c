/* Two numbers under one key of a report. */
#include "model/json_pair.h"

#include <math.h>

void json_set_pair(json_object *object, const char *key, double first, double second)
{
    json_object *pair = json_object_new_array();
    json_add_number(pair, first);
    json_add_number(pair, second);
    json_object_object_add(object, key, pair);
}

double json_pair_at(json_object *object, const char *key, int index)
{
    json_object *pair = json_get(object, key);
    json_object *number = json_length(pair) ? json_at(pair, index) : NULL;
    return number ? json_object_get_double(number) : NAN;
}
