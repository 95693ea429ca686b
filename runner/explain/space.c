/* Resolves a recorded process's addresses, and unwinds its stacks with libdw. */
#include "runner/explain/space.h"

/* More would not fit a flame graph. */
#define MAX_FRAMES 96

typedef struct {
    Mapping mapping;
    const char *path; /* interned; its image is read only once something ran in it */
    Image *image;
} Region;

struct Space {
    Images *images;
    GArray *regions;
    GArray *unwinder_regions; /* those that `unwinder` knows of */
    Dwfl *unwinder;

    /* The stack being unwound. */
    const Registers *registers;
    const guint8 *stack;
    size_t stack_size;
    GPtrArray *frames;
    gboolean cut_short;
};

Space *space_new(Images *images)
{
    Space *space = g_new0(Space, 1);
    space->images = images;
    space->regions = g_array_new(FALSE, FALSE, sizeof(Region));
    space->unwinder_regions = g_array_new(FALSE, FALSE, sizeof(Region));
    return space;
}

void space_free(Space *space)
{
    dwfl_end(space->unwinder);
    g_array_unref(space->regions);
    g_array_unref(space->unwinder_regions);
    g_free(space);
}

void space_reset(Space *space, const Space *parent)
{
    g_array_set_size(space->regions, 0);
    if (parent)
        g_array_append_vals(space->regions, parent->regions->data, parent->regions->len);
}

void space_map(Space *space, const Mapping *mapping, const char *path)
{
    Region region = {*mapping, g_intern_string(path), NULL};
    g_array_append_val(space->regions, region);
}

static Image *region_image(Space *space, Region *region)
{
    if (!region->image)
        region->image = images_open(space->images, region->path);
    return region->image;
}

Place space_place(Space *space, guint64 address)
{
    for (guint i = space->regions->len; i-- > 0;) {
        Region *region = &g_array_index(space->regions, Region, i);
        if (address < region->mapping.start || address >= region->mapping.end)
            continue;
        Image *image = region_image(space, region);
        guint64 offset = address - region->mapping.start + region->mapping.offset;
        return image_place(image, image_address(image, offset));
    }
    return (Place){images_open(space->images, "")->rest, address};
}

static pid_t only_thread(Dwfl *dwfl G_GNUC_UNUSED, void *space, void **thread)
{
    pid_t next = *thread ? 0 : 1;
    *thread = space;
    return next;
}

static bool read_stack(Dwfl *dwfl G_GNUC_UNUSED, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
    Space *space = data;
    guint64 top = space->registers->general[REGISTER_SP];
    /* In an epilogue, the tables still place saved registers in what was popped already. */
    *word = 0;
    if (address < top)
        return true;
    if (space->stack_size < sizeof *word || address - top > space->stack_size - sizeof *word) {
        space->cut_short = TRUE;
        return false;
    }
    memcpy(word, space->stack + (address - top), sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *space)
{
    const Registers *registers = ((Space *)space)->registers;
    return dwfl_thread_state_registers(thread, 0, REGISTER_COUNT, registers->general);
}

static int no_debug_file(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
                         const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
                         const char *file G_GNUC_UNUSED, const char *link G_GNUC_UNUSED,
                         GElf_Word checksum G_GNUC_UNUSED, char **found G_GNUC_UNUSED)
{
    return -1;
}

/* Makes `unwinder` know the present regions. */
static void prepare_unwinder(Space *space)
{
    static const Dwfl_Callbacks files = {.find_debuginfo = no_debug_file};
    static const Dwfl_Thread_Callbacks threads = {.next_thread = only_thread,
                                                  .memory_read = read_stack,
                                                  .set_initial_registers = set_registers};
    GArray *regions = space->regions, *known = space->unwinder_regions;
    for (guint i = 0; i < regions->len; i++)
        region_image(space, &g_array_index(regions, Region, i));
    if (space->unwinder && known->len == regions->len &&
        (!known->len || memcmp(known->data, regions->data, known->len * sizeof(Region)) == 0))
        return;

    dwfl_end(space->unwinder);
    space->unwinder = dwfl_begin(&files);
    for (guint i = regions->len; i-- > 0;) {
        const Region *region = &g_array_index(regions, Region, i);
        const Image *image = region->image;
        /* The middle, since a mapping's first page may begin with another segment. */
        guint64 half = (region->mapping.end - region->mapping.start) / 2;
        guint64 bias =
            region->mapping.start + half - image_address(image, region->mapping.offset + half);
        if (image->x86_64)
            dwfl_report_elf(space->unwinder, image->name, image->path, -1, bias, true);
    }
    dwfl_report_end(space->unwinder, NULL, NULL);
    dwfl_attach_state(space->unwinder, NULL, 1, &threads, space);
    g_array_set_size(known, 0);
    g_array_append_vals(known, regions->data, regions->len);
}

static int add_frame(Dwfl_Frame *frame, void *data)
{
    Space *space = data;
    Dwarf_Addr address;
    bool interrupted;
    if (!dwfl_frame_pc(frame, &address, &interrupted))
        return DWARF_CB_ABORT;
    /* A return address may lie just past the function that made the call. */
    g_ptr_array_add(space->frames, space_place(space, address - !interrupted).function);
    if (space->frames->len < MAX_FRAMES)
        return DWARF_CB_OK;
    space->cut_short = TRUE;
    return DWARF_CB_ABORT;
}

GPtrArray *space_unwind(Space *space, const Registers *registers, const void *stack, size_t size)
{
    prepare_unwinder(space);
    space->registers = registers;
    space->stack = stack;
    space->stack_size = size;
    space->cut_short = FALSE;
    space->frames = g_ptr_array_new();
    dwfl_getthread_frames(space->unwinder, 1, add_frame, space);
    if (!space->frames->len)
        g_ptr_array_add(space->frames,
                        space_place(space, registers->general[REGISTER_IP]).function);
    if (space->cut_short)
        g_ptr_array_add(space->frames, NULL);
    return g_steal_pointer(&space->frames);
}
