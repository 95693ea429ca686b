/* The table library. Its functions respect metamethods, and are quick where there are none. */
#include "vm/lib/library.h"

#include <inttypes.h>
#include <limits.h>

enum {
    READS = 1 << EVENT_INDEX,
    WRITES = 1 << EVENT_NEWINDEX,
    MEASURES = 1 << EVENT_LEN
};

/* A table, or anything with metamethods for all the `uses`. */
static Value check_list(Vm *vm, int number, unsigned uses)
{
    Value list = argument(vm, number);
    for (int event = 0; list.tag != TAG_TABLE && event < EVENT_COUNT; event++)
        if (uses >> event & 1 && is_nil(meta_method(vm, list, (Event)event)))
            argument_type_error(vm, number, "table");
    return list;
}

ALWAYS_INLINE bool is_plain(Value list)
{
    return LIKELY(list.tag == TAG_TABLE && !list.as.table->metatable);
}

ALWAYS_INLINE Value get_item(Vm *vm, Value list, int64_t index)
{
    return is_plain(list) ? table_get_item(list.as.table, index)
                          : access_get(vm, list, integer_value(index));
}

ALWAYS_INLINE void set_item(Vm *vm, Value list, int64_t index, Value item)
{
    if (is_plain(list))
        table_set_item(vm, list.as.table, index, item);
    else
        access_set(vm, list, integer_value(index), item);
}

static int64_t length_of(Vm *vm, Value list)
{
    if (is_plain(list))
        return table_length(list.as.table);
    int64_t length;
    if (!number_to_integer(number_coerce(access_length(vm, list)), &length))
        error_blame_caller(vm, "object length is not an integer");
    return length;
}

/* Grows the array only of what looks like a list, not of a queue that has moved on. */
static bool make_array_hold(Vm *vm, Table *list, int64_t first, int64_t last)
{
    if (table_array_has(list, last))
        return true;
    if (first > 1 && (!table_array_has(list, first - 1) || is_nil(list->array[1])))
        return false;
    table_reserve(vm, list, (size_t)last + list->array_size / 2);
    return true;
}

/* Copies the items from `first` to `last` to the places from `to` on. The ranges may overlap. */
static void move_items(Vm *vm, Value source, int64_t first, int64_t last, Value target, int64_t to)
{
    int64_t span = last - first;
    if (is_plain(source) && is_plain(target) && first > 0 && to > 0 &&
        table_array_has(source.as.table, last) &&
        make_array_hold(vm, target.as.table, to, to + span)) {
        memmove(&target.as.table->array[to], &source.as.table->array[first],
                (size_t)(span + 1) * sizeof(Value));
        return;
    }
    bool goes_backwards = to > first && to <= last && values_are_equal(source, target);
    for (int64_t done = 0; done <= span; done++) {
        int64_t i = goes_backwards ? span - done : done;
        set_item(vm, target, to + i, get_item(vm, source, first + i));
    }
}

static int table_insert(Vm *vm)
{
    Value list = check_list(vm, 1, READS | WRITES | MEASURES);
    int64_t end = (int64_t)((uint64_t)length_of(vm, list) + 1);
    int64_t position = end;
    int count = argument_count(vm);
    if (count == 3) {
        position = check_integer(vm, 2);
        check_argument(vm, (uint64_t)position - 1 < (uint64_t)end, 2, "position out of bounds");
    } else if (count != 2) {
        error_blame_caller(vm, "wrong number of arguments to 'insert'");
    }
    if (position < end)
        move_items(vm, list, position, end - 1, list, position + 1);
    set_item(vm, list, position, argument(vm, count));
    return 0;
}

static int table_remove(Vm *vm)
{
    Value list = check_list(vm, 1, READS | WRITES | MEASURES);
    int64_t length = length_of(vm, list);
    int64_t position = optional_integer(vm, 2, length);
    check_argument(vm, position == length || (uint64_t)position - 1 <= (uint64_t)length, 2,
                   "position out of bounds");
    push(vm, get_item(vm, list, position));
    if (position < length)
        move_items(vm, list, position + 1, length, list, position);
    set_item(vm, list, position < length ? length : position, nil_value());
    return 1;
}

static int table_move(Vm *vm)
{
    int64_t first = check_integer(vm, 2);
    int64_t last = check_integer(vm, 3);
    int64_t to = check_integer(vm, 4);
    Value source = check_list(vm, 1, READS);
    Value target = check_list(vm, is_nil(argument(vm, 5)) ? 1 : 5, WRITES);
    if (last < first)
        return give(vm, target);
    check_argument(vm, first > 0 || last < INT64_MAX + first, 3, "too many elements to move");
    check_argument(vm, to <= INT64_MAX - (last - first), 4, "destination wrap around");
    move_items(vm, source, first, last, target, to);
    return give(vm, target);
}

static int table_concat(Vm *vm)
{
    Value list = check_list(vm, 1, READS | MEASURES);
    int64_t length = length_of(vm, list);
    const String *separator = is_nil(argument(vm, 2)) ? NULL : check_string(vm, 2);
    int64_t first = optional_integer(vm, 3, 1);
    int64_t last = optional_integer(vm, 4, length);
    Buffer buffer = buffer_begin(vm);
    for (int64_t i = first; i <= last; i++) {
        Value item = get_item(vm, list, i);
        if (!is_string(item) && !is_number(item))
            error_blame_caller(vm, "invalid value (%s) at index %" PRId64 " in table for 'concat'",
                               vm->type_names[item.tag]->text, i);
        buffer_add_value(buffer, item);
        if (i == last)
            break;
        if (separator)
            buffer_add(buffer, separator->text, separator->length);
    }
    return give_buffer(buffer);
}

static int table_pack(Vm *vm)
{
    int count = argument_count(vm);
    Table *list = table_new(vm, (size_t)count);
    for (int i = 1; i <= count; i++)
        value_store(&list->array[i], argument(vm, i));
    table_set_field(vm, list, "n", integer_value(count));
    return give(vm, table_value(list));
}

static int table_unpack(Vm *vm)
{
    Value list = argument(vm, 1);
    int64_t first = optional_integer(vm, 2, 1);
    int64_t last = is_nil(argument(vm, 3)) ? length_of(vm, list) : check_integer(vm, 3);
    if (first > last)
        return 0;
    uint64_t span = (uint64_t)last - (uint64_t)first;
    if (span >= INT_MAX || !stack_try_reserve(vm, vm->running, span + 1))
        error_blame_caller(vm, "too many results to unpack");
    for (int64_t i = 0; i <= (int64_t)span; i++)
        push(vm, get_item(vm, list, first + i));
    return (int)span + 1;
}

/* While sorting, the values in hand live in the builtin's frame, where the collector sees them. */
enum {
    SORT_LIST,
    SORT_ORDER,
    SORT_PIVOT,
    SORT_LEFT,
    SORT_RIGHT,
    SORT_REGISTERS
};

ALWAYS_INLINE void fetch(Vm *vm, int into, int64_t index)
{
    Value item = get_item(vm, value_load(&vm->base[SORT_LIST]), index);
    value_store(&vm->base[into], item);
}

ALWAYS_INLINE void put(Vm *vm, int from, int64_t index)
{
    set_item(vm, value_load(&vm->base[SORT_LIST]), index, value_load(&vm->base[from]));
}

ALWAYS_INLINE bool precedes(Vm *vm, int first, int second)
{
    Value left = value_load(&vm->base[first]);
    Value right = value_load(&vm->base[second]);
    if (vm->base[SORT_ORDER].tag != TAG_NIL)
        return is_truthy(
            vm_call_for_value(vm, value_load(&vm->base[SORT_ORDER]), 2, (Value[]){left, right}));
    if (left.tag == TAG_INTEGER && right.tag == TAG_INTEGER)
        return left.as.integer < right.as.integer;
    if (left.tag == TAG_FLOAT && right.tag == TAG_FLOAT)
        return left.as.number < right.as.number;
    if (is_string(left) && is_string(right))
        return string_compare(left.as.string, right.as.string) < 0;
    return access_less_than(vm, left, right);
}

static void order_pair(Vm *vm, int64_t low, int64_t high)
{
    fetch(vm, SORT_LEFT, low);
    fetch(vm, SORT_RIGHT, high);
    if (precedes(vm, SORT_RIGHT, SORT_LEFT)) {
        put(vm, SORT_RIGHT, low);
        put(vm, SORT_LEFT, high);
    }
}

/* Hoare's scheme, where the items at `low` and `high` are already on their proper sides and so
 * stop the scans. Returns the last index of the lower part. */
static int64_t partition(Vm *vm, int64_t low, int64_t high)
{
    for (int64_t left = low, right = high;;) {
        for (fetch(vm, SORT_LEFT, ++left); precedes(vm, SORT_LEFT, SORT_PIVOT);
             fetch(vm, SORT_LEFT, ++left))
            if (left >= high)
                error_blame_caller(vm, "invalid order function for sorting");
        for (fetch(vm, SORT_RIGHT, --right); precedes(vm, SORT_PIVOT, SORT_RIGHT);
             fetch(vm, SORT_RIGHT, --right))
            if (right <= low)
                error_blame_caller(vm, "invalid order function for sorting");
        if (left >= right)
            return right;
        put(vm, SORT_RIGHT, left);
        put(vm, SORT_LEFT, right);
    }
}

/* Quicksort. Pivots come from a fixed pseudo-random sequence, so no ordinary input is quadratic. */
static void sort_range(Vm *vm, int64_t low, int64_t high, uint64_t *seed)
{
    while (high - low >= 2) {
        *seed = *seed * UINT64_C(6364136223846793005) + 1;
        int64_t middle = low + 1 + (int64_t)((*seed >> 32) * (uint64_t)(high - low - 1) >> 32);
        order_pair(vm, low, middle);
        order_pair(vm, middle, high);
        order_pair(vm, low, middle);
        if (high - low == 2)
            return;
        fetch(vm, SORT_PIVOT, middle);
        int64_t split = partition(vm, low, high);
        if (split - low < high - split) {
            sort_range(vm, low, split, seed);
            low = split + 1;
        } else {
            sort_range(vm, split + 1, high, seed);
            high = split;
        }
    }
    if (high > low)
        order_pair(vm, low, high);
}

static int table_sort(Vm *vm)
{
    int64_t length = length_of(vm, check_list(vm, 1, READS | WRITES | MEASURES));
    if (length < 2)
        return 0;
    check_argument(vm, length < INT_MAX, 1, "array too big");
    if (!is_nil(argument(vm, 2)))
        check_function(vm, 2);
    keep_arguments(vm, SORT_REGISTERS);
    uint64_t seed = (uint64_t)length;
    sort_range(vm, 1, length, &seed);
    return 0;
}

void open_table(Vm *vm)
{
    static const LibraryEntry entries[] = {{"concat", table_concat}, {"insert", table_insert},
                                           {"move", table_move},     {"pack", table_pack},
                                           {"remove", table_remove}, {"sort", table_sort},
                                           {"unpack", table_unpack}, {NULL, NULL}};
    library_add(vm, "table", entries);
}
