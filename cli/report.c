/* A bisection's report, for people. */
#include "cli/report.h"

#include "cli/terminal.h"
#include "model/text.h"

#include <math.h>

#define MAX_LISTED_COMMITS 10

static const char *plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

static double interval_end(json_object *estimate, size_t end)
{
    json_object *value = json_at(json_get(estimate, "interval"), end);
    return value ? json_object_get_double(value) : INFINITY;
}

/* "time +12.0% (95% interval: +11.1% to +12.8%)" */
static char *describe_size(json_object *estimate)
{
    g_autofree char *ratio = text_ratio(json_number(estimate, "ratio"));
    g_autofree char *low = text_ratio(interval_end(estimate, 0));
    g_autofree char *high = text_ratio(interval_end(estimate, 1));
    const char *metric = json_text(estimate, "metric");
    if (json_flag(estimate, "censored"))
        return g_strdup_printf("%s %s or beyond (runs were cut short, or gave zero)", metric,
                               ratio);
    if (interval_end(estimate, 0) == 0 || isinf(interval_end(estimate, 1)))
        return g_strdup_printf("%s %s (too few pairs for an interval)", metric, ratio);
    return g_strdup_printf("%s %s (95%% interval: %s to %s)", metric, ratio, low, high);
}

static void print_commits(json_object *change)
{
    json_object *details = json_get(change, "details");
    size_t count = json_length(json_get(change, "commits")), listed = json_length(details);
    if (count > 1)
        say("  It is one of %zu commits. Only the last could be measured:\n", count);
    if (count > MAX_LISTED_COMMITS)
        say("  %.12s and %zu more, then\n",
            json_object_get_string(json_at(json_get(change, "commits"), 0)),
            count - MAX_LISTED_COMMITS - 1);
    for (size_t i = listed - MIN(listed, MAX_LISTED_COMMITS); i < listed; i++) {
        json_object *commit = json_at(details, i);
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(json_int(commit, "time"));
        g_autofree char *date = time ? g_date_time_format(time, "%F") : g_strdup("no date");
        say("  %.12s %s (%s, %s)\n", json_text(commit, "id"), json_text(commit, "subject"),
            json_text(commit, "author"), date);
    }
}

static void print_cause(json_object *change)
{
    const char *cause = json_text(change, "cause"), *reason = json_text(change, "reason");
    if (g_str_equal(cause, "unchecked")) {
        say("  Placement: unchecked%s%s.\n", reason ? ", as " : "", reason ? reason : "");
        return;
    }
    say(g_str_equal(cause, "code")
            ? "  Cause: code. The change stays when the code is moved:"
            : "  Cause: layout, which is nobody's fault. The change goes when the code is moved:");
    json_object *ratios = json_get(change, "offset_ratios");
    for (size_t i = 0; i < json_length(ratios); i++) {
        g_autofree char *ratio = text_ratio(json_object_get_double(json_at(ratios, i)));
        say(" %s", json_at(ratios, i) ? ratio : "-");
    }
    say("\n");
}

static void print_change(json_object *change)
{
    g_autofree char *what = progress_describe_change(change);
    g_autofree char *size = describe_size(change);
    say_bold("%s: %s\n", what, size);
    print_commits(change);
    if (json_get(change, "before") && json_get(change, "after")) {
        const char *unit = json_text(change, "unit");
        g_autofree char *before = text_quantity(json_number(change, "before"), unit);
        g_autofree char *after = text_quantity(json_number(change, "after"), unit);
        say("  At best %s before and %s after, in %d pairs against %.8s.\n", before, after,
            (int)json_int(change, "pairs"), json_text(change, "base"));
    }
    print_cause(change);
    if (json_flag(change, "output_changed"))
        say("  The benchmark's output changes here too: check that it still does the same work.\n");
    say("\n");
}

/* What the changes leave to be said of one benchmark. */
static void print_result(json_object *result, double threshold)
{
    const char *name = json_text(result, "benchmark"), *verdict = json_text(result, "verdict");
    g_autofree char *size = describe_size(result);
    g_autofree char *left = text_ratio(json_number(result, "unexplained"));
    if (g_str_equal(verdict, "no-change") && json_int(result, "pairs") == 0)
        say_bold("%s did not change: both ends run the same program.\n", name);
    else if (g_str_equal(verdict, "no-change"))
        say_bold("%s did not change by %g%% or more between the ends: %s\n", name, threshold, size);
    else if (g_str_equal(verdict, "inconclusive"))
        say_bold("%s is inconclusive, and no commit is blamed. Between the ends: %s\n", name, size);
    else if (fabs(json_number(result, "unexplained") - 1) * 100 >= threshold)
        say("Between the ends, %s has %s. About %s of that is unexplained.\n", name, size, left);
}

void report_print_changes(json_object *changes)
{
    for (size_t i = 0; i < json_length(changes); i++)
        print_change(json_at(changes, i));
}

void report_print_verdict(json_object *report)
{
    report_print_changes(json_get(report, "changes"));
    json_object *list = json_get(report, "drift");
    for (size_t i = 0; i < json_length(list); i++) {
        json_object *drift = json_at(list, i);
        g_autofree char *size = describe_size(drift);
        say_bold("%s drifts %s over %.8s..%.8s, with no one commit to blame: %s\n\n",
                 json_text(drift, "benchmark"), json_text(drift, "direction"),
                 json_text(drift, "from"), json_text(drift, "to"), size);
    }
    list = json_get(report, "results");
    for (size_t i = 0; i < json_length(list); i++)
        print_result(json_at(list, i), json_number(report, "threshold"));

    json_object *remaining = json_get(report, "remaining");
    if (remaining)
        say("Still in doubt: %d commit%s, from %.8s to %.8s. `perfbisect resume` measures more.\n",
            (int)json_int(remaining, "count"), plural(json_int(remaining, "count")),
            json_text(remaining, "first"), json_text(remaining, "last"));
    int stepped_over = (int)json_length(json_get(report, "stepped_over"));
    if (stepped_over)
        say("Stepped over %d commit%s that did not build or run; see `perfbisect log`.\n",
            stepped_over, plural(stepped_over));
    report_print_notes(report);
    report_print_cost(report);
}

void report_print_notes(json_object *report)
{
    json_object *notes = json_get(report, "notes");
    for (size_t i = 0; i < json_length(notes); i++)
        say("Note: %s\n", json_object_get_string(json_at(notes, i)));
}

void report_print_cost(json_object *report)
{
    json_object *cost = json_get(report, "cost");
    int builds = (int)json_int(cost, "builds"), relinks = (int)json_int(cost, "relinks");
    int runs = (int)json_int(cost, "runs");
    g_autofree char *duration = text_duration(json_number(cost, "seconds"));
    say("It took %s: %d build%s, ", duration, builds, plural(builds));
    if (relinks)
        say("%d relink%s, ", relinks, plural(relinks));
    say("%d run%s.\n", runs, plural(runs));
}
