/* A libFuzzer target for the readers of results. FUZZ_READER numbers the one to use. */
#include "model/formats/formats.h"

#include <math.h>
#include <stdint.h>

static const Benchmark readers[] = {
    {.format = "hyperfine"},
    {.format = "google-benchmark"},
    {.format = "bencher"},
    {.format = "github-action-benchmark"},
    {.format = "go"},
    {.format = "coremark"},
    {.format = "perf"},
    {.pattern = "=([0-9.,e+-]*)|(\\d+) s", .unit = "min"},
    {.metric = "latency", .unit = "ms", .better = "higher"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    guint64 reader = 0;
    gboolean chosen = g_ascii_string_to_unsigned(g_getenv("FUZZ_READER"), 10, 0,
                                                 G_N_ELEMENTS(readers) - 1, &reader, NULL);
    g_assert(chosen);

    g_autoptr(GArray) figures = figures_new();
    g_autoptr(GError) error = NULL;
    gboolean ok = formats_read(&readers[reader], (const char *)data, size, figures, &error);
    g_assert(ok == (figures->len > 0) && ok == !error);
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        g_assert(isfinite(figure->value) && figure->value >= 0);
        g_assert(g_utf8_validate(figure->name, -1, NULL));
        g_assert(figures_find(figures, figure->name, figure->metric) == figure);
    }
    return 0;
}
