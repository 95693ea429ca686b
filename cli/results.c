/* Prints the results of `compare` and `explain`: a table of benchmarks, or grids of settings. */
#include "cli/results.h"

#include "cli/table.h"
#include "cli/terminal.h"
#include "model/json_pair.h"
#include "model/text.h"

#include <math.h>

static gboolean has(json_object *result, const char *key, const char *value)
{
    return g_strcmp0(json_text(result, key), value) == 0;
}

gboolean results_is_regression(json_object *result)
{
    return has(result, "verdict", "found") && has(result, "direction", "slower") &&
           !has(result, "cause", "layout");
}

static void print_line(const char *text, gboolean markdown, gboolean bold)
{
    g_autofree char *escaped = markdown_escape(text);
    if (markdown)
        say(bold ? "**%s**\n\n" : "%s\n\n", escaped);
    else
        (bold ? say_bold : say)("%s\n", text);
}

static void print_table(const Table *table, gboolean markdown)
{
    if (markdown)
        table_print_markdown(table);
    else
        table_print(table, "");
    say("\n");
}

static char *value_text(json_object *result, int side)
{
    return text_quantity(json_number(result, side ? "after" : "before"), json_text(result, "unit"));
}

static char *verdict_text(json_object *result)
{
    const char *direction = json_text(result, "direction");
    double ruled_out = json_number(result, "ruled_out");
    if (json_flag(result, "identical"))
        return g_strdup("same program");
    if (has(result, "cause", "layout"))
        return g_strdup_printf("%s by code placement only", direction);
    if (has(result, "cause", "unchecked"))
        return g_strdup_printf("%s (placement unchecked)", direction);
    if (has(result, "verdict", "found") ||
        (has(result, "verdict", "no-change") && ruled_out == 1 && direction))
        return g_strdup(direction);
    const char *word = has(result, "verdict", "no-change") ? "no change" : "inconclusive";
    if (!isfinite(ruled_out))
        return g_strdup(word);
    return g_strdup_printf("%s (at most %.1f%% slower)", word, (ruled_out - 1) * 100);
}

static void add_result(Table *table, json_object *result)
{
    const char *name = json_text(result, "benchmark"), *metric = json_text(result, "metric");
    if (has(result, "verdict", "failed")) {
        table_row(table, name, "", "", "", "", "failed", NULL);
        return;
    }
    table_row(table, NULL);
    table_take(table, has(result, "metric", "time") ? g_strdup(name)
                                                    : g_strdup_printf("%s (%s)", name, metric));
    table_take(table, value_text(result, 0));
    g_autofree char *after = value_text(result, 1);
    gboolean bound = json_flag(result, "censored") && json_number(result, "ratio") > 1;
    table_take(table, g_strconcat(bound ? "over " : "", after, NULL));
    gboolean measured = json_int(result, "pairs") > 0;
    table_take(table, measured ? text_ratio(json_number(result, "ratio")) : NULL);
    table_take(table, measured ? results_interval(result) : NULL);
    table_take(table, verdict_text(result));
}

char *results_interval(json_object *result)
{
    double low = json_pair_at(result, "interval", 0), high = json_pair_at(result, "interval", 1);
    if (!(low > 0) && !isfinite(high))
        return g_strdup("unbounded");
    g_autofree char *from = text_ratio(low > 0 ? low : NAN);
    g_autofree char *to = text_ratio(high);
    return g_strdup_printf("%s to %s", from, to);
}

static char *conclusion(const Job *job)
{
    json_object *results = json_get(job->report, "results");
    size_t total = json_length(results), regressions = 0, found = 0, open = 0, failed = 0;
    double worst = 1;
    for (size_t i = 0; i < total; i++) {
        json_object *result = json_at(results, i);
        regressions += results_is_regression(result);
        found += has(result, "verdict", "found");
        open += has(result, "verdict", "inconclusive");
        failed += has(result, "verdict", "failed");
        worst = fmax(worst, json_number(result, "ruled_out"));
    }
    gboolean gate = g_str_equal(job->kind, "compare");
    const char *plural = total == 1 ? "" : "s";
    if (gate ? regressions : found)
        return g_strdup_printf("%s in %zu of %zu benchmark%s.", gate ? "Regression" : "A change",
                               gate ? regressions : found, total, plural);
    if (failed)
        return g_strdup_printf("%zu of %zu benchmark%s could not be measured.", failed, total,
                               plural);
    if (open)
        return g_strdup_printf("Inconclusive: the budget ran out with %zu of %zu benchmark%s "
                               "undecided. Raise --budget or --threshold.",
                               open, total, plural);
    if (!gate)
        return g_strdup_printf("No change of %g%% or more, so there is nothing to explain. Lower "
                               "--threshold to look for a smaller one.",
                               json_number(job->report, "threshold"));
    return g_strdup_printf("No regression: a slowdown of more than %.1f%% is ruled out%s.",
                           (worst - 1) * 100, found ? ", but for code placement" : "");
}

static char *revision_name(const Job *job, const CommitId *commit, gboolean newer)
{
    return newer && json_flag(job->options, "working_tree") ? g_strdup("working tree")
                                                            : g_strdup_printf("%.8s", commit->hex);
}

static void print_benchmarks(const Job *job, gboolean markdown)
{
    g_autofree char *older = revision_name(job, &job->older, FALSE);
    g_autofree char *newer = revision_name(job, &job->newer, TRUE);
    g_autoptr(Table) table = table_new("lrrrrl");
    table_row(table, "Benchmark", older, newer, "Change", "95% interval", "Verdict", NULL);
    json_object *results = json_get(job->report, "results");
    for (size_t i = 0; i < json_length(results); i++)
        add_result(table, json_at(results, i));
    print_table(table, markdown);
    g_autofree char *sentence = conclusion(job);
    print_line(sentence, markdown, TRUE);
}

static char *cell_text(json_object *result)
{
    if (has(result, "verdict", "failed"))
        return g_strdup("failed");
    g_autofree char *value = value_text(result, 1);
    g_autofree char *change = text_ratio(json_number(result, "ratio"));
    const char *mark = has(result, "cause", "layout")        ? " layout"
                       : has(result, "verdict", "found")     ? ""
                       : has(result, "verdict", "no-change") ? " ~"
                                                             : " ?";
    return json_flag(result, "identical") ? g_strdup_printf("%s (same)", value)
                                          : g_strdup_printf("%s (%s%s)", value, change, mark);
}

/* The result of `benchmark` with the `chosen` value of each setting, or NULL. */
static json_object *find_cell(json_object *report, const char *benchmark, GPtrArray *chosen)
{
    json_object *settings = json_get(report, "vary"), *results = json_get(report, "results");
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_at(results, i);
        gboolean fits = has(result, "benchmark", benchmark);
        for (guint j = 0; fits && j < chosen->len; j++)
            fits = has(json_get(result, "settings"), json_text(json_at(settings, j), "name"),
                       chosen->pdata[j]);
        if (fits)
            return result;
    }
    return NULL;
}

/* Adds the rows for all values of the settings after those `chosen`. The last is the columns. */
static void add_rows(Table *table, json_object *report, json_object *sample, GPtrArray *chosen)
{
    json_object *settings = json_get(report, "vary");
    json_object *values = json_get(json_at(settings, chosen->len), "values");
    gboolean columns = chosen->len + 1 == json_length(settings);
    if (columns)
        table_row(table, NULL);
    for (guint i = 0; columns && i < chosen->len; i++)
        table_take(table, g_strdup(chosen->pdata[i]));
    for (size_t i = 0; i < json_length(values); i++) {
        g_ptr_array_add(chosen, (gpointer)json_object_get_string(json_at(values, i)));
        json_object *cell =
            columns ? find_cell(report, json_text(sample, "benchmark"), chosen) : NULL;
        /* Only the first combination has no result: it is the other side of them all. */
        if (columns)
            table_take(table, cell ? cell_text(cell) : value_text(sample, 0));
        else
            add_rows(table, report, sample, chosen);
        g_ptr_array_set_size(chosen, chosen->len - 1);
    }
}

static void print_grid(json_object *report, json_object *sample, gboolean markdown)
{
    json_object *settings = json_get(report, "vary");
    size_t last = json_length(settings) - 1;
    g_autofree char *title =
        g_strdup_printf("%s (%s)", json_text(sample, "benchmark"), json_text(sample, "metric"));
    print_line(title, markdown, TRUE);
    g_autoptr(Table) table = table_new("l");
    table_row(table, NULL);
    for (size_t i = 0; i < last; i++)
        table_take(table, g_strdup(json_text(json_at(settings, i), "name")));
    json_object *values = json_get(json_at(settings, last), "values");
    for (size_t i = 0; i < json_length(values); i++)
        table_take(table, g_strdup_printf("%s=%s", json_text(json_at(settings, last), "name"),
                                          json_object_get_string(json_at(values, i))));
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    add_rows(table, report, sample, chosen);
    print_table(table, markdown);
}

static void print_grids(json_object *report, gboolean markdown)
{
    json_object *results = json_get(report, "results");
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_at(results, i);
        if (!has(result, "verdict", "failed") &&
            g_hash_table_add(printed, (gpointer)json_text(result, "benchmark")))
            print_grid(report, result, markdown);
    }
    g_autofree char *legend = g_strdup_printf(
        "Changes are against the first cell. ~: under %g%%. layout: code placement only. "
        "?: undecided.",
        json_number(report, "threshold"));
    print_line(legend, markdown, FALSE);
}

void results_print(const Job *job, gboolean markdown)
{
    if (json_get(job->report, "vary"))
        print_grids(job->report, markdown);
    else
        print_benchmarks(job, markdown);
    json_object *results = json_get(job->report, "results");
    for (size_t i = 0; i < json_length(results); i++)
        if (has(json_at(results, i), "verdict", "failed"))
            print_line(json_text(json_at(results, i), "error"), markdown, FALSE);
    json_object *notes = json_get(job->report, "notes");
    for (size_t i = 0; markdown && i < json_length(notes); i++)
        print_line(json_object_get_string(json_at(notes, i)), markdown, FALSE);
}
