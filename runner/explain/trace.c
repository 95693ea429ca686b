/* Replays traced windows: counts instructions, and finds loads that span recent stores. */
#include "runner/explain/trace.h"

#include "runner/explain/code.h"

/* Code that takes a tenth of the time escapes this many windows once in 800 runs. */
#define WINDOWS 64
/* Some dozens of an interpreter's opcodes, and about 6 ms of stepping. */
#define WINDOW_STEPS "400"
/* Lets a very short run make some headway between windows. */
#define LEAST_INTERVAL_MICROSECONDS 100
/* A store older than this many instructions has most likely left the store buffer. */
#define RECENT_STEPS 64

typedef struct {
    Place place;
    guint64 start;
    int width;
    guint step;
} Access;

typedef struct {
    Trace *trace;
    GArray *stores; /* of Access, in this window */
    guint step;
} Walk;

void trace_free(Trace *trace)
{
    tally_free(trace->steps);
    g_array_unref(trace->path);
    g_array_unref(trace->stalls);
    g_free(trace);
}

static guint64 register_value(const Registers *registers, ZydisRegister name)
{
    /* DWARF's numbers of the first eight registers, in the order of their encoding. */
    static const int low[] = {0, 2, 1, 3, 7, 6, 4, 5};
    if (name == ZYDIS_REGISTER_NONE)
        return 0;
    if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_IP)
        return registers->general[REGISTER_IP];
    guint id = (guint8)ZydisRegisterGetId(name) % REGISTER_IP;
    return registers->general[id < G_N_ELEMENTS(low) ? (guint)low[id] : id];
}

static guint64 effective_address(const Decoded *decoded, const ZydisDecodedOperand *operand,
                                 const Registers *registers)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    guint64 address = register_value(registers, memory->base) + memory->disp.value +
                      register_value(registers, memory->index) * memory->scale;
    if (memory->base == ZYDIS_REGISTER_RIP)
        address += decoded->instruction.length;
    if (memory->segment == ZYDIS_REGISTER_FS)
        address += registers->thread_base;
    /* What a push or a call writes lies below the stack pointer. */
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
        memory->base == ZYDIS_REGISTER_RSP && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        address -= operand->size / 8;
    return address;
}

static void add_stall(Trace *trace, const Access *load, const Access *store)
{
    int distance = load->step - store->step;
    Stall *stall = NULL;
    for (guint i = 0; i < trace->stalls->len && !stall; i++) {
        Stall *known = &g_array_index(trace->stalls, Stall, i);
        if (known->load.function == load->place.function &&
            known->load.address == load->place.address)
            stall = known;
    }
    if (!stall) {
        Stall first = {.load = load->place, .load_width = load->width, .distance = G_MAXINT};
        g_array_append_val(trace->stalls, first);
        stall = &g_array_index(trace->stalls, Stall, trace->stalls->len - 1);
    }
    if (distance < stall->distance) {
        stall->store = store->place;
        stall->store_width = store->width;
        stall->distance = distance;
    }
    stall->count++;
    stall->windows += stall->last_window != trace->windows;
    stall->last_window = trace->windows;
}

/* The youngest store that overlaps a load decides whether it can be forwarded. */
static void check_load(Walk *walk, const Access *load)
{
    guint64 end = load->start + load->width;
    for (guint i = walk->stores->len; i-- > 0;) {
        const Access *store = &g_array_index(walk->stores, Access, i);
        guint64 store_end = store->start + store->width;
        if (load->step - store->step > RECENT_STEPS)
            return;
        if (store->start >= end || store_end <= load->start)
            continue;
        if (store->start > load->start || store_end < end)
            add_stall(walk->trace, load, store);
        return;
    }
}

/* Not those that only name an address, nor those whose extent depends on a count or a mask. */
static gboolean moves_data(const ZydisDecodedInstruction *instruction)
{
    ZydisInstructionCategory category = instruction->meta.category;
    return category != ZYDIS_CATEGORY_NOP && category != ZYDIS_CATEGORY_WIDENOP &&
           category != ZYDIS_CATEGORY_PREFETCH && category != ZYDIS_CATEGORY_STRINGOP &&
           instruction->avx.mask.reg <= ZYDIS_REGISTER_K0;
}

static void add_step(Walk *walk, const Event *event)
{
    Decoded decoded;
    tally_add(walk->trace->steps, event->place, 1);
    Step step = {event->place.function, event->registers->general[REGISTER_SP]};
    g_array_append_val(walk->trace->path, step);
    walk->step++;
    if (!code_decode(event->place, &decoded)) {
        g_array_set_size(walk->stores, 0);
        return;
    }
    for (int i = 0; moves_data(&decoded.instruction) && i < decoded.instruction.operand_count;
         i++) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
            continue;
        Access access = {event->place, effective_address(&decoded, operand, event->registers),
                         operand->size / 8, walk->step};
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            check_load(walk, &access);
        if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            g_array_append_val(walk->stores, access);
    }
}

static void add_event(const Event *event, void *data)
{
    Walk *walk = data;
    if (event->type == RECORD_STEP)
        add_step(walk, event);
    if (event->type == RECORD_WINDOW) {
        walk->trace->windows++;
        g_array_append_vals(walk->trace->path, &(Step){0}, 1);
        g_array_set_size(walk->stores, 0);
    }
}

double trace_share_behind(const Trace *trace, const Function *function, GPtrArray *leaders)
{
    const Step *leader = NULL;
    double behind = 0;
    for (guint i = 0; i < trace->path->len; i++) {
        const Step *step = &g_array_index(trace->path, Step, i);
        if (!step->function)
            leader = NULL;
        else if (g_ptr_array_find(leaders, step->function, NULL))
            leader = step;
        else if (leader && step->function == function)
            behind += step - leader <= RECENT_STEPS && step->stack >= leader->stack;
    }
    return behind ? behind / tally_in(trace->steps, function) : 0;
}

Trace *trace_run(const Subject *subject, double run_seconds, GError **error)
{
    g_autoptr(Trace) trace = g_new0(Trace, 1);
    trace->steps = tally_new();
    trace->path = g_array_new(FALSE, FALSE, sizeof(Step));
    trace->stalls = g_array_new(FALSE, FALSE, sizeof(Stall));
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(Access));
    g_autofree char *interval = g_strdup_printf(
        "%.0f", MAX(run_seconds * G_USEC_PER_SEC / WINDOWS, LEAST_INTERVAL_MICROSECONDS));
    const char *tool[] = {"pb-trace", interval, WINDOW_STEPS, NULL};
    Recorded recorded;
    if (!recording_take(subject, tool, add_event, &(Walk){trace, stores, 0}, &recorded, error))
        return NULL;
    trace->denied = recorded.denied;
    return g_steal_pointer(&trace);
}
