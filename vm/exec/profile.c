/* Counts opcodes and pairs of neighbouring opcodes. */
#include "vm/exec/profile.h"

#include "vm/exec/dispatch.h"
#include "vm/exec/handlers.h"
#include "vm/runtime/error.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct Tally {
    uint64_t count;
    uint8_t first, second;
} Tally;

struct Profile {
    const Instruction *next; /* the instruction after the latest */
    uint8_t latest;
    Tally opcodes[OPCODE_COUNT];
    Tally pairs[OPCODE_COUNT * OPCODE_COUNT];
};

void profile_start(Vm *vm)
{
    vm->profile = calloc(1, sizeof(Profile));
    if (!vm->profile)
        error_out_of_memory(vm);
}

HANDLER_CONVENTION void profile_handler(HANDLER_PARAMETERS)
{
    Profile *profile = vm->profile;
    Tally *tally = &profile->opcodes[pc->op];
    *tally = (Tally){tally->count + 1, pc->op, 0};
    if (pc == profile->next) {
        tally = &profile->pairs[profile->latest * OPCODE_COUNT + pc->op];
        *tally = (Tally){tally->count + 1, profile->latest, pc->op};
    }
    profile->next = pc + 1;
    profile->latest = pc->op;
    DELEGATE(opcode_handlers[pc->op]);
}

static int most_frequent_first(const void *left, const void *right)
{
    const Tally *a = left;
    const Tally *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->first != b->first ? a->first - b->first : a->second - b->second;
}

static void print_tallies(FILE *out, Tally *tallies, size_t count, bool are_pairs)
{
    qsort(tallies, count, sizeof(Tally), most_frequent_first);
    for (size_t i = 0; i < count && tallies[i].count; i++)
        fprintf(out, "%" PRIu64 " %s%s%s\n", tallies[i].count, opcode_info[tallies[i].first].name,
                are_pairs ? "+" : "", are_pairs ? opcode_info[tallies[i].second].name : "");
}

void profile_print(const Vm *vm, FILE *out)
{
    print_tallies(out, vm->profile->opcodes, COUNT_OF(vm->profile->opcodes), false);
    print_tallies(out, vm->profile->pairs, COUNT_OF(vm->profile->pairs), true);
}
