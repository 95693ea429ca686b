/* Runs a benchmark under cachegrind, and adds up the instructions of all its processes. */
#include "runner/explain/simulation.h"

#include "model/error.h"
#include "model/paths.h"
#include "runner/explain/scratch.h"

#include <fcntl.h>
#include <unistd.h>

/* A count file ends with this word and the total. */
#define SUMMARY "summary: "
#define SUMMARY_BYTES 64

struct Simulation {
    char *scratch;
    GStrv tool;
};

gboolean simulation_is_wanted(const Benchmark *benchmark)
{
    return g_strcmp0(benchmark->metric, SIMULATION_METRIC) == 0;
}

Simulation *simulation_begin(RunOptions *options, GError **error)
{
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    if (!valgrind) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                    "The metric " SIMULATION_METRIC
                    " needs Valgrind. Install the package valgrind.");
        return NULL;
    }
    char *scratch = scratch_make(error);
    if (!scratch)
        return NULL;
    g_autoptr(GString) literal = g_string_new(scratch);
    g_string_replace(literal, "%", "%%", 0);
    g_autofree char *counts = g_strconcat("--cachegrind-out-file=", literal->str, "/%p", NULL);
    char *tool[] = {valgrind,    "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes",
                    "--vgdb=no", "--quiet",           counts,           NULL};
    Simulation *simulation = g_new(Simulation, 1);
    *simulation = (Simulation){scratch, g_strdupv(tool)};
    options->tool = (const char *const *)simulation->tool;
    options->scratch = scratch;
    return simulation;
}

static double read_count(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return 0;
    char tail[SUMMARY_BYTES + 1] = {0};
    off_t size = lseek(file, 0, SEEK_END);
    ssize_t got = pread(file, tail, SUMMARY_BYTES, MAX(size - SUMMARY_BYTES, 0));
    close(file);
    const char *summary = got > 0 ? strstr(tail, SUMMARY) : NULL;
    return summary ? g_ascii_strtoull(summary + strlen(SUMMARY), NULL, 10) : 0;
}

void simulation_finish(const Simulation *simulation, Sample *sample)
{
    double total = 0;
    g_autoptr(GDir) folder = g_dir_open(simulation->scratch, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        total += read_count(simulation->scratch, name);
    g_array_set_size(sample->figures, 0);
    if (total > 0)
        figures_add(sample->figures,
                    &(Figure){.name = "", .metric = SIMULATION_METRIC, .unit = "", .value = total});
}

void simulation_free(Simulation *simulation)
{
    paths_remove(simulation->scratch);
    g_free(simulation->scratch);
    g_strfreev(simulation->tool);
    g_free(simulation);
}
