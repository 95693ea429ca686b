/* What one run of a benchmark gave. */
#include "model/sample.h"

const char *const sample_status_names[] = {"ok", "failed", "timed-out", "cut", NULL};

static void figure_clear(gpointer data)
{
    Figure *figure = data;
    g_free(figure->name);
    g_free(figure->metric);
    g_free(figure->unit);
}

GArray *figures_new(void)
{
    GArray *figures = g_array_new(FALSE, FALSE, sizeof(Figure));
    g_array_set_clear_func(figures, figure_clear);
    return figures;
}

void figures_add(GArray *figures, const Figure *figure)
{
    Figure copy = *figure;
    copy.name = g_strdup(figure->name ? figure->name : "");
    copy.metric = g_strdup(figure->metric);
    copy.unit = g_strdup(figure->unit ? figure->unit : "");
    g_array_append_val(figures, copy);
}

const Figure *figures_find(const GArray *figures, const char *name, const char *metric)
{
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        if (g_str_equal(figure->name, name) && g_str_equal(figure->metric, metric))
            return figure;
    }
    return NULL;
}

json_object *figures_to_json(const GArray *figures)
{
    json_object *json = json_object_new_array();
    for (guint i = 0; i < figures->len; i++) {
        const Figure *figure = &g_array_index(figures, Figure, i);
        json_object *entry = json_add_object(json);
        if (*figure->name)
            json_set_text(entry, "name", figure->name);
        json_set_text(entry, "metric", figure->metric);
        json_set_number(entry, "value", figure->value);
        if (*figure->unit)
            json_set_text(entry, "unit", figure->unit);
        if (figure->higher_is_better)
            json_set_text(entry, "better", "higher");
    }
    return json;
}

GArray *figures_from_json(json_object *json)
{
    GArray *figures = figures_new();
    for (size_t i = 0; i < json_length(json); i++) {
        json_object *entry = json_at(json, i);
        figures_add(figures, &(Figure){.name = (char *)json_text(entry, "name"),
                                       .metric = (char *)json_text(entry, "metric"),
                                       .unit = (char *)json_text(entry, "unit"),
                                       .higher_is_better = json_get(entry, "better") != NULL,
                                       .value = json_number(entry, "value")});
    }
    return figures;
}

Sample *sample_new(void)
{
    Sample *sample = g_new0(Sample, 1);
    sample->figures = figures_new();
    return sample;
}

void sample_free(Sample *sample)
{
    if (!sample)
        return;
    g_array_unref(sample->figures);
    g_free(sample->output_hash);
    g_free(sample->failure);
    g_free(sample->log);
    g_free(sample);
}

json_object *sample_to_json(const Sample *sample)
{
    json_object *json = json_object_new_object();
    json_set_text(json, "status", sample_status_names[sample->status]);
    json_set_number(json, "seconds", sample->seconds);
    json_object_object_add(json, "figures", figures_to_json(sample->figures));
    json_set_text(json, "output_hash", sample->output_hash);
    json_set_text(json, "failure", sample->failure);
    json_set_text(json, "log", sample->log);
    return json;
}

Sample *sample_from_json(json_object *json)
{
    Sample sample = {.status = SAMPLE_FAILED,
                     .seconds = json_number(json, "seconds"),
                     .figures = figures_from_json(json_get(json, "figures")),
                     .output_hash = g_strdup(json_text(json, "output_hash")),
                     .failure = g_strdup(json_text(json, "failure")),
                     .log = g_strdup(json_text(json, "log"))};
    for (int status = 0; sample_status_names[status]; status++)
        if (g_strcmp0(sample_status_names[status], json_text(json, "status")) == 0)
            sample.status = status;
    return g_memdup2(&sample, sizeof sample);
}
