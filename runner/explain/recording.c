/* Runs a benchmark under the sampler or the tracer, and replays what that saw. The recording is
 * written beside the benchmark, in its sandbox, so none of it is taken on trust. */
#include "runner/explain/recording.h"

#include "model/error.h"
#include "model/paths.h"
#include "runner/explain/scratch.h"
#include "runner/explain/space.h"

#include <fcntl.h>
#include <glib/gstdio.h>

/* Several times what an hour's run gives. */
#define RECORDING_MAX_BYTES (G_GINT64_CONSTANT(1) << 30)

static const size_t least_size[RECORD_TYPES] = {
    [RECORD_DENIED] = 8,
    [RECORD_FORK] = 8,
    [RECORD_MAP] = sizeof(Mapping) + 1,
    [RECORD_SAMPLE] = 8,
    [RECORD_STACK] = sizeof(Registers),
    [RECORD_STEP] = sizeof(Registers),
};

typedef struct {
    Images *images;
    GHashTable *spaces; /* by pid */
    EventVisit *visit;
    void *data;
    Recorded *recorded;
} Replay;

static int compare_times(gconstpointer a, gconstpointer b)
{
    guint64 left = (*(Record *const *)a)->time, right = (*(Record *const *)b)->time;
    return (left > right) - (left < right);
}

/* The records up to the first that is malformed, by time. */
static GPtrArray *sorted_records(const char *bytes, size_t size)
{
    GPtrArray *records = g_ptr_array_new();
    while (size >= sizeof(Record)) {
        const Record *record = (const Record *)bytes;
        size_t length = sizeof *record + record->size;
        if (record->type >= RECORD_TYPES || record->size < least_size[record->type] ||
            record->size % 8 || length > size)
            break;
        g_ptr_array_add(records, (gpointer)record);
        bytes += length;
        size -= length;
    }
    g_ptr_array_sort(records, compare_times);
    return records;
}

static Space *space_of(Replay *replay, guint32 pid)
{
    Space *space = g_hash_table_lookup(replay->spaces, GUINT_TO_POINTER(pid));
    if (!space) {
        space = space_new(replay->images);
        g_hash_table_insert(replay->spaces, GUINT_TO_POINTER(pid), space);
    }
    return space;
}

static void replay_record(Replay *replay, const Record *record)
{
    Space *space = space_of(replay, record->pid);
    const void *body = record + 1;
    const guint64 *word = body;
    const Registers *registers = body;
    Event event = {.type = record->type, .weight = record->weight};
    g_autoptr(GPtrArray) frames = NULL;
    g_autofree char *path = NULL;

    switch (record->type) {
    case RECORD_DENIED:
        replay->recorded->denied = *word;
        return;
    case RECORD_EXEC:
        space_reset(space, NULL);
        return;
    case RECORD_FORK:
        space_reset(space, space_of(replay, *word));
        return;
    case RECORD_MAP:
        path = g_strndup((const char *)body + sizeof(Mapping), record->size - sizeof(Mapping));
        space_map(space, body, path);
        return;
    case RECORD_SAMPLE:
        event.place = space_place(space, *word);
        break;
    case RECORD_STACK:
        frames = space_unwind(space, registers, registers + 1, record->size - sizeof *registers);
        event.frames = frames;
        break;
    case RECORD_STEP:
        event.place = space_place(space, registers->general[REGISTER_IP]);
        event.registers = registers;
        break;
    default:
        break;
    }
    replay->visit(&event, replay->data);
}

static GMappedFile *map_recording(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat status;
    gboolean usable = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                      status.st_size <= RECORDING_MAX_BYTES;
    GMappedFile *mapped = usable ? g_mapped_file_new_from_fd(file, FALSE, NULL) : NULL;
    close(file);
    return mapped;
}

static void replay_file(Replay *replay, GMappedFile *file)
{
    g_autoptr(GHashTable) spaces =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)space_free);
    g_autoptr(GPtrArray) records =
        sorted_records(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    replay->spaces = spaces;
    for (guint i = 0; i < records->len; i++)
        replay_record(replay, records->pdata[i]);
}

gboolean recording_take(const Subject *subject, const char *const *tool, EventVisit *visit,
                        void *data, Recorded *recorded, GError **error)
{
    g_autofree char *scratch = scratch_make(error);
    if (!scratch)
        return FALSE;
    g_autofree char *helper = paths_helper(tool[0]);
    g_autofree char *path = g_build_filename(scratch, "recording", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, helper, path, NULL);
    g_strv_builder_addv(words, (const char **)tool + 1);
    g_auto(GStrv) argv = g_strv_builder_end(words);

    RunOptions options = {
        .cut_after = subject->cut_after, .tool = (const char *const *)argv, .scratch = scratch};
    g_autoptr(Sample) sample =
        runner_run(subject->runner, subject->build, subject->benchmark, &options, error);
    g_autoptr(GMappedFile) file = map_recording(path);
    paths_remove(scratch);
    if (!sample)
        return FALSE;

    *recorded = (Recorded){.seconds = sample->seconds};
    if (file)
        replay_file(&(Replay){subject->images, NULL, visit, data, recorded}, file);
    if (recorded->denied || (file && (sample->status == SAMPLE_OK || sample->status == SAMPLE_CUT)))
        return TRUE;
    return fail(error, PB_ERROR_FAILED, "under %s, the benchmark %s", tool[0],
                sample->failure ? sample->failure : "left no recording");
}
