/* What the cluster is doing. */
#include "runner/slurm/status.h"

#include "model/error.h"
#include "runner/slurm/client.h"

/* Runs `argv`, which prints a line for each row with tabs between the `columns`, and appends the
 * rows whose first column starts with `prefix`. */
static gboolean add_rows(json_object *rows, char **argv, const char *const *columns,
                         const char *prefix, GError **error)
{
    g_autofree char *out = NULL, *err = NULL;
    int status;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err, &status, NULL))
        return fail(error, PB_ERROR_FAILED, "%s is missing. Install the package slurm-client.",
                    argv[0]);
    if (status != 0)
        return fail(error, PB_ERROR_FAILED, "Slurm does not answer: %s", g_strchomp(err));
    g_auto(GStrv) lines = g_strsplit(out, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!**line || !g_str_has_prefix(*line, prefix))
            continue;
        g_auto(GStrv) cells = g_strsplit(*line, "\t", -1);
        json_object *row = json_add_object(rows);
        for (int i = 0; columns[i] && cells[i]; i++)
            json_set_text(row, columns[i], g_str_equal(cells[i], "(null)") ? "" : cells[i]);
    }
    return TRUE;
}

json_object *slurm_status(const Slurm *slurm, GError **error)
{
    g_autoptr(json_object) status = json_object_new_object();
    char *partition = slurm->partition ? "--partition" : NULL;
    char *nodes[] = {"sinfo",   "--noheader",     "--Node", "--format=%N\t%T\t%c\t%f",
                     partition, slurm->partition, NULL};
    char *jobs[] = {"squeue",  "--noheader",     "--me", "--format=%j\t%i\t%T\t%N\t%M\t%r",
                    partition, slurm->partition, NULL};
    if (!add_rows(json_set_array(status, "nodes"), nodes,
                  (const char *[]){"name", "state", "cpus", "features", NULL}, "", error) ||
        !add_rows(json_set_array(status, "jobs"), jobs,
                  (const char *[]){"name", "id", "state", "node", "time", "reason", NULL},
                  SLURM_JOB_PREFIX, error))
        return NULL;
    return g_steal_pointer(&status);
}
