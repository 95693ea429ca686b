/* A bisection as JSON. */
#include "daemon/bisect_report.h"

#include "daemon/bisect.h"

#include <math.h>

/* Longer ranges are summed up in this many parts. */
#define STRIP_PARTS 128
#define MAX_LISTED_COMMITS 100

static const char *const outcome_names[] = {"found", "no-change", "inconclusive"};
static const char *const cause_names[] = {"unchecked", "code", "layout"};
static const char *const phase_names[] = {"ends", "locate", "confirm", "account"};
static const char *const state_names[] = {"unknown", "built", "unbuildable", "failing", "skipped"};

static gboolean holds_culprit(const SearchVerdict *verdict, guint first, guint end)
{
    for (guint i = 0; i < verdict->changes->len; i++) {
        const GArray *commits = g_array_index(verdict->changes, SearchChange, i).commits;
        guint node = g_array_index(commits, guint, commits->len - 1);
        if (first <= node && node < end)
            return TRUE;
    }
    return FALSE;
}

static json_object *describe_strip(const Search *search)
{
    json_object *strip = json_object_new_array();
    guint count = search->graph->count, parts = MIN(count, STRIP_PARTS);
    for (guint part = 0, node = 0; part < parts; part++) {
        guint first = node, shown = node;
        double belief = 0;
        for (; node < (guint64)count * (part + 1) / parts; node++) {
            belief += search->step->belief[node];
            if (search->nodes[shown].state == SEARCH_NODE_UNKNOWN)
                shown = node;
        }
        json_object *entry = json_add_object(strip);
        json_set_text(entry, "commit", search->graph->ids[shown].hex);
        g_autoptr(CommitInfo) info =
            repo_commit(search->session->repo, &search->graph->ids[shown], NULL);
        json_set_text(entry, "subject", info ? info->subject : NULL);
        json_set_int(entry, "count", node - first);
        json_set_number(entry, "belief", round(belief * 1e4) / 1e4);
        json_set_text(entry, "state", state_names[search->nodes[shown].state]);
        json_set_flag(entry, "found", holds_culprit(&search->step->verdict, first, node));
    }
    return strip;
}

/* Appends an object with what was measured, and how much it changed. */
static json_object *add_estimate(json_object *list, const Search *search,
                                 const PairedEstimate *estimate)
{
    const Figure *figure = search_figure(search);
    g_autofree char *name = ends_figure_name(search->benchmark, figure);
    json_object *json = json_add_object(list);
    json_set_text(json, "benchmark", name);
    json_set_text(json, "source", search->benchmark->name);
    json_set_text(json, "metric", figure->metric);
    json_set_text(json, "unit", figure->unit);
    json_set_text(json, "direction",
                  (estimate->ratio > 1) != figure->higher_is_better ? "slower" : "faster");
    json_set_number(json, "ratio", estimate->ratio);
    json_add_number(json_set_array(json, "interval"), estimate->low);
    json_add_number(json_set_array(json, "interval"), estimate->high);
    json_set_flag(json, "censored", estimate->censored);
    json_set_int(json, "pairs", (gint64)estimate->pairs);
    return json;
}

/* The pairs behind a change: each side's best value, and whether they print different things. */
static void add_evidence(json_object *json, const Search *search, const CommitId ids[2])
{
    const Figure *wanted = search_figure(search);
    double best[] = {NAN, NAN};
    const char *outputs[] = {NULL, NULL};
    gboolean steady = !search->benchmark->format && !search->benchmark->pattern;
    for (guint i = 0; i < search->measured->len; i++) {
        const SamplePair *pair = search->measured->pdata[i];
        if (!commit_id_equal(&pair->commits[0], &ids[0]) ||
            !commit_id_equal(&pair->commits[1], &ids[1]))
            continue;
        for (int side = 0; side < 2; side++) {
            const Sample *sample = pair->samples[side];
            const Figure *figure = figures_find(sample->figures, wanted->name, wanted->metric);
            if (!figure)
                continue;
            best[side] = (wanted->higher_is_better ? fmax : fmin)(best[side], figure->value);
            steady &= !outputs[side] || g_str_equal(outputs[side], sample->output_hash);
            outputs[side] = sample->output_hash;
        }
    }
    json_set_number(json, "before", best[0]);
    json_set_number(json, "after", best[1]);
    json_set_flag(json, "output_changed",
                  steady && outputs[0] && outputs[1] && !g_str_equal(outputs[0], outputs[1]));
}

static void add_change(json_object *list, const Search *search, const SearchChange *change)
{
    json_object *json = add_estimate(list, search, &change->estimate);
    CommitId ids[2] = {search->graph->ids[change->base]};
    for (guint i = 0; i < change->commits->len; i++) {
        ids[1] = search->graph->ids[g_array_index(change->commits, guint, i)];
        json_add_text(json_set_array(json, "commits"), ids[1].hex);
        if (change->commits->len - i <= MAX_LISTED_COMMITS)
            json_object_array_add(json_set_array(json, "details"),
                                  session_describe(search->session, &ids[1]));
    }
    json_set_text(json, "base", ids[0].hex);
    add_evidence(json, search, ids);
    json_set_text(json, "cause", cause_names[change->cause]);
    if (change->cause == PLACEMENT_UNCHECKED)
        json_set_text(json, "reason", search->unchecked);
    for (int offset = 0; offset < PAIRED_OFFSETS && change->cause != PLACEMENT_UNCHECKED; offset++)
        json_add_number(json_set_array(json, "offset_ratios"), change->offset_ratios[offset]);
    json_set_array(json, "findings");
}

void bisect_describe_progress(const Search *search, json_object *progress)
{
    g_autofree char *name = ends_figure_name(search->benchmark, search_figure(search));
    json_set_text(progress, "benchmark", name);
    json_set_text(progress, "source", search->benchmark->name);
    json_set_text(progress, "metric", search_figure(search)->metric);
    json_set_text(progress, "phase", phase_names[search->step->phase]);
    json_set_int(progress, "candidates", search->candidates);
    json_set_number(progress, "seconds_left", search->step->seconds_left);
    json_object_object_add(progress, "strip", describe_strip(search));

    const GArray *changes = search->step->verdict.changes;
    json_object_object_del(progress, "changes");
    for (guint i = 0; i < changes->len; i++)
        add_change(json_set_array(progress, "changes"), search,
                   &g_array_index(changes, SearchChange, i));
}

static void add_findings(json_object *report, const Search *search)
{
    const SearchVerdict *verdict = &search->step->verdict;
    for (guint i = 0; i < verdict->changes->len; i++)
        add_change(json_get(report, "changes"), search,
                   &g_array_index(verdict->changes, SearchChange, i));
    for (guint i = 0; i < verdict->drift->len; i++) {
        const SearchDrift *drift = &g_array_index(verdict->drift, SearchDrift, i);
        json_object *json = add_estimate(json_get(report, "drift"), search, &drift->estimate);
        json_set_text(json, "from", search->graph->ids[drift->from].hex);
        json_set_text(json, "to", search->graph->ids[drift->to].hex);
    }
    json_object *result = add_estimate(json_set_array(report, "results"), search, &verdict->ends);
    json_set_text(result, "verdict", outcome_names[verdict->outcome]);
    json_set_number(result, "unexplained", verdict->unexplained);
    if (!(fabs(log(json_number(report, "unexplained"))) >= fabs(log(verdict->unexplained))))
        json_set_number(report, "unexplained", verdict->unexplained);
}

/* The commits that any of the searches still doubts. */
static void add_remaining(json_object *report, const GPtrArray *searches)
{
    const Graph *graph = ((const Search *)searches->pdata[0])->graph;
    g_autofree gboolean *doubted = g_new0(gboolean, graph->count);
    for (guint i = 0; i < searches->len; i++) {
        const GArray *remaining = ((const Search *)searches->pdata[i])->step->verdict.remaining;
        for (guint j = 0; j < remaining->len; j++)
            doubted[g_array_index(remaining, guint, j)] = TRUE;
    }
    for (guint node = 0, count = 0; node < graph->count; node++) {
        if (!doubted[node])
            continue;
        json_object *remaining = json_set_object(report, "remaining");
        if (count++ == 0)
            json_set_text(remaining, "first", graph->ids[node].hex);
        json_set_text(remaining, "last", graph->ids[node].hex);
        json_set_int(remaining, "count", count);
        if (count <= MAX_LISTED_COMMITS)
            json_add_text(json_set_array(remaining, "commits"), graph->ids[node].hex);
    }
}

static void add_stepped_over(json_object *report, const GPtrArray *searches)
{
    const Graph *graph = ((const Search *)searches->pdata[0])->graph;
    json_object *list = json_set_array(report, "stepped_over");
    for (guint node = 0; node < graph->count; node++)
        for (guint i = 0; i < searches->len; i++) {
            SearchNodeState state = ((const Search *)searches->pdata[i])->nodes[node].state;
            if (state == SEARCH_NODE_UNBUILDABLE || state == SEARCH_NODE_FAILING) {
                json_object *entry = json_add_object(list);
                json_set_text(entry, "commit", graph->ids[node].hex);
                json_set_text(entry, "state", state_names[state]);
                break;
            }
        }
}

static int larger_first(const void *a, const void *b)
{
    double first = fabs(log(json_number(*(json_object *const *)a, "ratio")));
    double second = fabs(log(json_number(*(json_object *const *)b, "ratio")));
    return (first < second) - (first > second);
}

json_object *bisect_report(const GPtrArray *searches)
{
    guint outcomes[G_N_ELEMENTS(outcome_names)] = {0};
    for (guint i = 0; i < searches->len; i++)
        outcomes[((const Search *)searches->pdata[i])->step->verdict.outcome]++;
    SearchOutcome outcome = outcomes[SEARCH_FOUND]          ? SEARCH_FOUND
                            : outcomes[SEARCH_INCONCLUSIVE] ? SEARCH_INCONCLUSIVE
                                                            : SEARCH_NO_CHANGE;
    json_object *report = json_object_new_object();
    json_set_text(report, "verdict", outcome_names[outcome]);
    json_object *changes = json_set_array(report, "changes");
    json_set_array(report, "drift");
    for (guint i = 0; i < searches->len; i++)
        add_findings(report, searches->pdata[i]);
    json_object_array_sort(changes, larger_first);
    add_remaining(report, searches);
    add_stepped_over(report, searches);
    json_set_number(report, "threshold",
                    bisect_threshold(((const Search *)searches->pdata[0])->session->job));
    return report;
}
