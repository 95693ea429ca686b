/* Recorded histories, for the simulator to replay. */
#include "bench/sim/history.h"

#include <math.h>

enum {
    FIELD_BINARY = 2,
    FIELD_WORKLOAD,
    BYTES_PER_OFFSET = 16,
};

static void add_run(Runs *runs, const char *column, double milliseconds)
{
    const char *at = strchr(column, '@');
    guint64 offset = at ? g_ascii_strtoull(at + 1, NULL, 10) / BYTES_PER_OFFSET : 0;
    if (milliseconds > 0 && offset < PAIRED_OFFSETS && runs->counts[offset] < WORLD_MAX_RUNS)
        runs->levels[offset][runs->counts[offset]++] = log(milliseconds);
}

static bool has_all_offsets(const Runs *runs)
{
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
        if (runs->counts[offset] == 0)
            return false;
    return true;
}

/* Returns the level of `runs`, and takes it off each. */
static double take_level(Runs *runs)
{
    double best = INFINITY, sum = 0, count = 0;
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
        for (int i = 0; i < runs->counts[offset]; i++) {
            best = fmin(best, runs->levels[offset][i]);
            sum += runs->levels[offset][i];
            count++;
        }
    double level = has_all_offsets(runs) ? sum / count : best;
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++)
        for (int i = 0; i < runs->counts[offset]; i++)
            runs->levels[offset][i] -= level;
    return level;
}

static Recorded read_row(char **columns, char **fields)
{
    Recorded row = {.commit.binary = g_ascii_strtoull(fields[FIELD_BINARY], NULL, 16), .weight = 1};
    for (guint i = FIELD_WORKLOAD + 1; i < g_strv_length(columns) && fields[i]; i++) {
        double value = g_ascii_strtod(fields[i], NULL);
        if (g_str_equal(columns[i], "weight"))
            row.weight = value;
        else
            add_run(&row.runs, columns[i], value);
    }
    row.commit.level = take_level(&row.runs);
    row.commit.broken = isinf(row.commit.level);
    return row;
}

GArray *history_read(const char *path, const char *workload, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;

    g_autoptr(GArray) history = g_array_new(FALSE, FALSE, sizeof(Recorded));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_auto(GStrv) columns = g_strsplit(*lines ? *lines : "", ",", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ",", -1);
        if (g_strv_length(fields) > FIELD_WORKLOAD && g_str_equal(fields[FIELD_WORKLOAD], workload))
            g_array_append_vals(history, (Recorded[]){read_row(columns, fields)}, 1);
    }

    Recorded *rows = (Recorded *)history->data;
    if (history->len < 2 || rows[0].commit.broken || rows[history->len - 1].commit.broken) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s has no history of workload %s whose ends build", path, workload);
        return NULL;
    }
    for (guint v = 0; v < history->len; v++)
        for (guint other = 0; other < history->len; other++)
            if (rows[other].commit.binary == rows[v].commit.binary)
                rows[v].commit.level = fmin(rows[v].commit.level, rows[other].commit.level);
    return g_steal_pointer(&history);
}

void history_apply(const GArray *history, World *world)
{
    const Recorded *rows = (const Recorded *)history->data;
    for (guint v = 0; v < history->len; v++) {
        Commit *commit = &world->commits[v];
        *commit = rows[v].commit;
        commit->level = commit->broken ? commit[-1].level : commit->level - rows[0].commit.level;
        world_set_parents(world, v, (int)v - 1, -1);
        world->nodes[v].weight = rows[v].weight;
        commit->runs = has_all_offsets(&rows[v].runs) ? &rows[v].runs : NULL;
        world->nodes[v].fixed_placement = !commit->runs && !commit->broken;
    }
}
