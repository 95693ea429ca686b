/* The math library. */
#include "vm/lib/library.h"

#include <time.h>

#define FLOAT_FUNCTION(name)                                                                       \
    static int math_##name(Vm *vm)                                                                 \
    {                                                                                              \
        return give(vm, float_value(name(check_float(vm, 1))));                                    \
    }

static double deg(double radians)
{
    return radians * (180 / M_PI);
}

static double rad(double degrees)
{
    return degrees * (M_PI / 180);
}

FLOAT_FUNCTION(acos)
FLOAT_FUNCTION(asin)
FLOAT_FUNCTION(cos)
FLOAT_FUNCTION(deg)
FLOAT_FUNCTION(exp)
FLOAT_FUNCTION(rad)
FLOAT_FUNCTION(sin)
FLOAT_FUNCTION(sqrt)
FLOAT_FUNCTION(tan)

static int math_atan(Vm *vm)
{
    double y = check_float(vm, 1);
    return give(vm, float_value(atan2(y, is_nil(argument(vm, 2)) ? 1 : check_float(vm, 2))));
}

static int math_log(Vm *vm)
{
    double x = check_float(vm, 1);
    if (is_nil(argument(vm, 2)))
        return give(vm, float_value(log(x)));
    double base = check_float(vm, 2);
    return give(vm, float_value(base == 2 ? log2(x) : base == 10 ? log10(x) : log(x) / log(base)));
}

static int math_abs(Vm *vm)
{
    Value x = argument(vm, 1);
    if (x.tag != TAG_INTEGER)
        return give(vm, float_value(fabs(check_float(vm, 1))));
    return give(vm, x.as.integer < 0 ? number_apply(OPERATOR_NEGATE, x, x) : x);
}

static int give_rounded(Vm *vm, double (*round_off)(double))
{
    if (argument(vm, 1).tag == TAG_INTEGER)
        return give(vm, argument(vm, 1));
    double whole = round_off(check_float(vm, 1));
    return give(vm, float_fits_integer(whole) ? integer_value((int64_t)whole) : float_value(whole));
}

static int math_floor(Vm *vm)
{
    return give_rounded(vm, floor);
}

static int math_ceil(Vm *vm)
{
    return give_rounded(vm, ceil);
}

static int math_fmod(Vm *vm)
{
    Value x = argument(vm, 1);
    Value y = argument(vm, 2);
    if (x.tag != TAG_INTEGER || y.tag != TAG_INTEGER) {
        double dividend = check_float(vm, 1);
        return give(vm, float_value(fmod(dividend, check_float(vm, 2))));
    }
    check_argument(vm, y.as.integer != 0, 2, "zero");
    return give(vm, integer_value(y.as.integer == -1 ? 0 : x.as.integer % y.as.integer));
}

static int math_modf(Vm *vm)
{
    if (argument(vm, 1).tag == TAG_INTEGER)
        return give_two(vm, argument(vm, 1), float_value(0));
    double x = check_float(vm, 1);
    give_rounded(vm, trunc);
    return 1 + give(vm, float_value(x == trunc(x) ? 0 : x - trunc(x)));
}

static int math_tointeger(Vm *vm)
{
    int64_t integer;
    bool fits = number_to_integer(number_coerce(check_any(vm, 1)), &integer);
    return give(vm, fits ? integer_value(integer) : nil_value());
}

static int math_type(Vm *vm)
{
    Value x = check_any(vm, 1);
    return give(vm, is_number(x) ? text_value(vm, tag_name(x.tag)) : nil_value());
}

static int math_ult(Vm *vm)
{
    uint64_t left = (uint64_t)check_integer(vm, 1);
    return give(vm, boolean_value(left < (uint64_t)check_integer(vm, 2)));
}

static int give_extreme(Vm *vm, bool is_maximum)
{
    check_any(vm, 1);
    int best = 1;
    for (int i = 2; i <= argument_count(vm); i++)
        if (access_less_than(vm, argument(vm, is_maximum ? best : i),
                             argument(vm, is_maximum ? i : best)))
            best = i;
    return give(vm, argument(vm, best));
}

static int math_min(Vm *vm)
{
    return give_extreme(vm, false);
}

static int math_max(Vm *vm)
{
    return give_extreme(vm, true);
}

static uint64_t rotate_left(uint64_t bits, int distance)
{
    return bits << distance | bits >> (64 - distance);
}

/* xoshiro256**, the generator that the manual names. */
static uint64_t next_random(uint64_t state[4])
{
    uint64_t result = rotate_left(state[1] * 5, 7) * 9;
    uint64_t shifted = state[1] << 17;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = rotate_left(state[3], 45);
    return result;
}

/* Gives the same sequence for a seed as reference Lua does. */
static void seed_random(uint64_t state[4], uint64_t first, uint64_t second)
{
    state[0] = first;
    state[1] = 0xff;
    state[2] = second;
    state[3] = 0;
    for (int i = 0; i < 16; i++)
        next_random(state);
}

static int math_random(Vm *vm)
{
    uint64_t bits = next_random(vm->random_state);
    int count = argument_count(vm);
    if (count == 0)
        return give(vm, float_value((double)(bits >> 11) * 0x1p-53));
    if (count > 2)
        error_blame_caller(vm, "wrong number of arguments");
    int64_t low = count == 2 ? check_integer(vm, 1) : 1;
    int64_t high = check_integer(vm, count);
    if (count == 1 && high == 0)
        return give(vm, integer_value((int64_t)bits));
    check_argument(vm, low <= high, count, "interval is empty");
    uint64_t span = (uint64_t)high - (uint64_t)low;
    uint64_t mask = span ? UINT64_MAX >> __builtin_clzll(span) : 0;
    while ((bits & mask) > span)
        bits = next_random(vm->random_state);
    return give(vm, integer_value((int64_t)((uint64_t)low + (bits & mask))));
}

static int math_randomseed(Vm *vm)
{
    int64_t first = (int64_t)time(NULL);
    int64_t second = (int64_t)(uintptr_t)vm;
    if (argument_count(vm) > 0) {
        Value seed = check_number(vm, 1);
        if (!number_to_integer(seed, &first))
            first = seed.as.integer; /* the float's bits */
        second = optional_integer(vm, 2, 0);
    }
    seed_random(vm->random_state, (uint64_t)first, (uint64_t)second);
    return give_two(vm, integer_value(first), integer_value(second));
}

void open_math(Vm *vm)
{
    static const LibraryEntry entries[] = {{"abs", math_abs},
                                           {"acos", math_acos},
                                           {"asin", math_asin},
                                           {"atan", math_atan},
                                           {"ceil", math_ceil},
                                           {"cos", math_cos},
                                           {"deg", math_deg},
                                           {"exp", math_exp},
                                           {"floor", math_floor},
                                           {"fmod", math_fmod},
                                           {"log", math_log},
                                           {"max", math_max},
                                           {"min", math_min},
                                           {"modf", math_modf},
                                           {"rad", math_rad},
                                           {"random", math_random},
                                           {"randomseed", math_randomseed},
                                           {"sin", math_sin},
                                           {"sqrt", math_sqrt},
                                           {"tan", math_tan},
                                           {"tointeger", math_tointeger},
                                           {"type", math_type},
                                           {"ult", math_ult},
                                           {NULL, NULL}};
    Table *math = library_add(vm, "math", entries);
    table_set_field(vm, math, "pi", float_value(M_PI));
    table_set_field(vm, math, "huge", float_value(HUGE_VAL));
    table_set_field(vm, math, "maxinteger", integer_value(INT64_MAX));
    table_set_field(vm, math, "mininteger", integer_value(INT64_MIN));
    seed_random(vm->random_state, (uint64_t)time(NULL), (uintptr_t)vm);
}
