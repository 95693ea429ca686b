/* A libFuzzer target for every reader of results. The first byte picks the reader. */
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
    if (size == 0)
        return 0;
    g_autoptr(GArray) figures = figures_new();
    g_autoptr(GError) error = NULL;
    gboolean ok = formats_read(&readers[data[0] % G_N_ELEMENTS(readers)], (const char *)data + 1,
                               size - 1, figures, &error);
    g_assert(ok == (figures->len > 0) && ok == !error);
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        g_assert(isfinite(figure->value) && figure->value >= 0);
        g_assert(g_utf8_validate(figure->name, -1, NULL));
        g_assert(figures_find(figures, figure->name, figure->metric) == figure);
    }
    return 0;
}
