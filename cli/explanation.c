/* Prints explanations: the findings, then the evidence, cut to what fits a screen or two. */
#include "cli/explanation.h"

#include "cli/results.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "model/json_pair.h"
#include "model/text.h"

#include <math.h>

/* --json and the dashboard have the rest. */
#define MAX_ROWS 6
#define MAX_SITES 3
#define MAX_LISTINGS 2
#define HOT_ROWS 3
#define CONTEXT_ROWS 4
#define MAX_HUNKS 2
#define MAX_HUNK_LINES 30
/* In characters. */
#define MAX_NAME 48
#define MAX_SOURCE 60
/* A function or a line is listed from this share of a run. */
#define LEAST_SHARE 0.005

#define INDENT "  "

static char *cut(const char *text, glong length)
{
    if (!text || g_utf8_strlen(text, -1) <= length)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, length - 1);
    return g_strconcat(start, "…", NULL);
}

static char *site_text(json_object *site)
{
    const char *file = json_text(site, "file"), *source = json_text(site, "source");
    g_autofree char *where = file ? g_strdup_printf("%s:%d", file, (int)json_int(site, "line"))
                                  : g_strdup(json_text(site, "address"));
    return g_strdup_printf("%s in %s%s%s", where, json_text(site, "function"), source ? ": " : "",
                           source ? source : "");
}

/* NULL where the finding has no sites. */
static Table *sites_table(json_object *finding)
{
    json_object *sites = json_get(finding, "sites");
    if (!json_length(sites))
        return NULL;
    Table *table = table_new("l");
    table_row(table, "", "Instruction", "Where", NULL);
    for (size_t i = 0; i < MIN(json_length(sites), MAX_SITES); i++) {
        json_object *site = json_at(sites, i);
        table_row(table, json_text(site, "role"), json_text(site, "instruction"), NULL);
        table_take(table, site_text(site));
    }
    return table;
}

static Table *counters_table(json_object *explanation)
{
    json_object *counters = json_get(explanation, "counters");
    if (!counters)
        return NULL;
    Table *table = table_new("lrrrr");
    table_row(table, "Counter", "Before", "After", "Change", "95% interval", NULL);
    for (size_t i = 0; i < json_length(counters); i++) {
        json_object *row = json_at(counters, i);
        if (json_get(row, "unavailable"))
            continue;
        table_row(table, json_text(row, "name"), NULL);
        for (int side = 0; side < 2; side++)
            table_take(table,
                       text_quantity(json_pair_at(row, "values", side), json_text(row, "unit")));
        /* A ratio to or from zero means nothing. */
        if (!json_flag(row, "zeros")) {
            table_take(table, text_ratio(json_number(row, "ratio")));
            table_take(table, results_interval(row));
        }
    }
    return table;
}

static void print_unavailable(json_object *explanation)
{
    json_object *counters = json_get(explanation, "counters");
    const char *lead = INDENT "Unavailable: ";
    for (size_t i = 0; i < json_length(counters); i++) {
        if (json_get(json_at(counters, i), "unavailable")) {
            say("%s%s", lead, json_text(json_at(counters, i), "name"));
            lead = ", ";
        }
    }
    if (*lead == ',')
        say("\n");
}

static char *milliseconds(double seconds, const char *sign)
{
    return g_strdup_printf("%s%.1f ms", seconds > 0 ? sign : "", seconds * 1e3);
}

/* Of the profile's "functions" or "lines"; NULL where none moved enough to mention. */
static Table *profile_table(json_object *explanation, const char *key)
{
    json_object *profile = json_get(explanation, "profile"), *entries = json_get(profile, key);
    gboolean lines = g_str_equal(key, "lines");
    double run = fmax(json_pair_at(profile, "seconds", 0), json_pair_at(profile, "seconds", 1));
    g_autoptr(Table) table = table_new("lrrrl");
    table_row(table, lines ? "Line" : "Function", "Before", "After", "Change",
              lines ? "Source" : "Code", NULL);
    size_t shown = 0;
    for (; shown < MIN(json_length(entries), MAX_ROWS); shown++) {
        json_object *entry = json_at(entries, shown);
        double before = json_pair_at(entry, "seconds", 0),
               after = json_pair_at(entry, "seconds", 1);
        double line = json_pair_at(entry, "line", isnan(json_pair_at(entry, "line", 1)) ? 0 : 1);
        if (fabs(after - before) <= LEAST_SHARE * run)
            break;
        table_row(table, NULL);
        g_autofree char *name = cut(json_text(entry, lines ? "function" : "name"), MAX_NAME);
        table_take(table,
                   lines ? g_strdup_printf("%s:%.0f in %s", json_text(entry, "file"), line, name)
                         : g_strdup(name));
        table_take(table, milliseconds(before, ""));
        table_take(table, milliseconds(after, ""));
        table_take(table, milliseconds(after - before, "+"));
        table_take(table, cut(json_text(entry, lines ? "source" : "code"), MAX_SOURCE));
    }
    return shown ? g_steal_pointer(&table) : NULL;
}

static Table *operations_table(json_object *explanation)
{
    json_object *operations = json_get(explanation, "operations");
    if (!json_length(operations))
        return NULL;
    Table *table = table_new("lr");
    table_row(table, "Operation", "Before", "After", NULL);
    for (size_t i = 0; i < MIN(json_length(operations), MAX_ROWS); i++) {
        table_row(table, json_text(json_at(operations, i), "name"), NULL);
        for (int side = 0; side < 2; side++)
            table_take(table,
                       text_quantity(json_pair_at(json_at(operations, i), "counts", side), ""));
    }
    return table;
}

static void add_instruction(Table *table, json_object *instruction, double samples)
{
    double percent = 100 * json_int(instruction, "samples") / samples;
    const char *mark = json_text(instruction, "mark");
    g_autofree char *text = cut(json_text(instruction, "text"), MAX_NAME);
    table_take(table, percent >= 0.05 ? g_strdup_printf("%.1f%%", percent) : NULL);
    table_take(table, mark ? g_strdup_printf("%s  <- %s", text, mark) : g_strdup(text));
}

/* Marked rows weigh most, then those with the largest share of a side's samples. */
static double row_weight(json_object *row, json_object *profile)
{
    json_object *sides = json_get(row, "sides");
    double weight = 0;
    for (int side = 0; sides && side < 2; side++) {
        json_object *instruction = json_at(sides, side);
        double share = json_int(instruction, "samples") / json_pair_at(profile, "samples", side);
        weight = fmax(weight, json_get(instruction, "mark") ? INFINITY : share);
    }
    return weight;
}

/* A flag for each row: whether it is near a marked one, or near one of the hottest. */
static gboolean *choose_rows(json_object *rows, json_object *profile)
{
    int count = json_length(rows);
    gboolean *shown = g_new0(gboolean, count);
    g_autofree double *weights = g_new(double, count);
    for (int i = 0; i < count; i++)
        weights[i] = row_weight(json_at(rows, i), profile);
    for (int i = 0; i < count; i++) {
        int heavier = 0;
        for (int j = 0; j < count; j++)
            heavier += weights[j] > weights[i];
        if (weights[i] > 0 && heavier < HOT_ROWS)
            for (int j = MAX(i - CONTEXT_ROWS, 0); j <= MIN(i + CONTEXT_ROWS, count - 1); j++)
                shown[j] = json_get(json_at(rows, j), "sides") != NULL;
    }
    return shown;
}

static Table *listing_table(json_object *listing, json_object *profile)
{
    static const struct {
        const char *status, *sign;
    } signs[] = {{"same", ""}, {"changed", "|"}, {"removed", "-"}, {"added", "+"}};
    json_object *rows = json_get(listing, "rows");
    Table *table = table_new("lrllrl");
    table_row(table, "", "", NULL);
    table_take(table, g_strdup_printf("%s, before", json_text(listing, "function")));
    table_take(table, NULL);
    table_take(table, NULL);
    table_take(table, g_strdup("after"));
    g_autofree gboolean *shown = choose_rows(rows, profile);
    for (size_t i = 0; i < json_length(rows); i++) {
        json_object *row = json_at(rows, i), *sides = json_get(row, "sides");
        if (!shown[i]) {
            if (i == 0 || shown[i - 1])
                table_row(table, "", "", "...", NULL);
            continue;
        }
        table_row(table, NULL);
        table_take(table, g_strdup(json_text(row, "label")));
        add_instruction(table, json_at(sides, 0), json_pair_at(profile, "samples", 0));
        for (size_t j = 0; j < G_N_ELEMENTS(signs); j++)
            if (g_str_equal(signs[j].status, json_text(row, "status")))
                table_take(table, g_strdup(signs[j].sign));
        add_instruction(table, json_at(sides, 1), json_pair_at(profile, "samples", 1));
    }
    return table;
}

/* Takes over `table`, which may be NULL. */
static void show(Table *table, gboolean markdown)
{
    if (!table)
        return;
    say("\n");
    if (markdown)
        table_print_markdown(table);
    else
        table_print(table, INDENT);
    table_free(table);
}

static void print_remarks(json_object *explanation)
{
    for (int side = 0; side < 2; side++) {
        json_object *lines = json_get(json_get(explanation, "remarks"), side ? "added" : "removed");
        if (json_length(lines))
            say_bold("\n" INDENT "Remarks only %s\n", side ? "after" : "before");
        for (size_t i = 0; i < MIN(json_length(lines), MAX_ROWS); i++)
            say(INDENT "%s\n", json_object_get_string(json_at(lines, i)));
    }
}

static void print_hunks(json_object *explanation)
{
    json_object *hunks = json_get(explanation, "hunks");
    for (size_t i = 0; i < MIN(json_length(hunks), MAX_HUNKS); i++) {
        json_object *hunk = json_at(hunks, i);
        const char *macro = json_text(hunk, "macro");
        if (i > 0 && g_str_equal(json_text(hunk, "reach"), "file"))
            return;
        say_bold("\n" INDENT "%s, which reaches %s%s%s\n", json_text(hunk, "file"),
                 json_object_get_string(json_at(json_get(hunk, "functions"), 0)),
                 macro ? " through the macro " : "", macro ? macro : "");
        g_auto(GStrv) lines = g_strsplit(json_text(hunk, "text"), "\n", MAX_HUNK_LINES + 1);
        for (int line = 0; lines[line] && *lines[line]; line++)
            say(INDENT "%s\n", line < MAX_HUNK_LINES ? lines[line] : "...");
    }
}

static void print_evidence(json_object *explanation)
{
    show(profile_table(explanation, "functions"), FALSE);
    show(profile_table(explanation, "lines"), FALSE);
    json_object *listings = json_get(explanation, "disassembly");
    for (size_t i = 0; i < MIN(json_length(listings), MAX_LISTINGS); i++)
        show(listing_table(json_at(listings, i), json_get(explanation, "profile")), FALSE);
    print_hunks(explanation);
    print_remarks(explanation);
    show(operations_table(explanation), FALSE);
    show(counters_table(explanation), FALSE);
    print_unavailable(explanation);

    json_object *limits = json_get(explanation, "limits");
    for (size_t i = 0; i < json_length(limits); i++) {
        json_object *limit = json_at(limits, i);
        say("%s" INDENT "Missing %s: %s. %s\n", i ? "" : "\n", json_text(limit, "what"),
            json_text(limit, "reason"), json_text(limit, "fix"));
    }
}

static char *title(json_object *change)
{
    if (json_flag(change, "working_tree"))
        return g_strdup_printf("Why %s is %s in the working tree", json_text(change, "benchmark"),
                               json_text(change, "direction"));
    json_object *commits = json_get(change, "commits");
    return g_strdup_printf("Why %s is %s at %.8s", json_text(change, "benchmark"),
                           json_text(change, "direction"),
                           json_object_get_string(json_at(commits, json_length(commits) - 1)));
}

static char *finding_text(json_object *finding)
{
    return g_strdup_printf("%s (%s, %s)", json_text(finding, "summary"), json_text(finding, "kind"),
                           json_text(finding, "strength"));
}

static void print_heading(const char *text, gboolean markdown)
{
    g_autofree char *escaped = markdown_escape(text);
    if (markdown)
        say("\n#### %s\n", escaped);
    else
        say_bold("\n%s\n", text);
}

/* In a terminal, a paragraph that `continues` another follows it without a blank line. */
static void print_paragraph(const char *text, gboolean continues, gboolean markdown)
{
    g_autofree char *escaped = markdown_escape(text);
    if (markdown)
        say("\n%s\n", escaped);
    else
        say("%s" INDENT "%s\n", continues ? "" : "\n", text);
}

static void print_findings(json_object *change, gboolean markdown)
{
    json_object *findings = json_get(change, "findings");
    g_autofree char *heading = title(change);
    print_heading(heading, markdown);
    if (!json_length(findings))
        print_paragraph(json_text(json_get(change, "explanation"), "summary"), FALSE, markdown);
    for (size_t i = 0; i < json_length(findings); i++) {
        json_object *finding = json_at(findings, i);
        g_autofree char *text = finding_text(finding);
        print_paragraph(text, FALSE, markdown);
        print_paragraph(json_text(finding, "evidence"), TRUE, markdown);
        show(sites_table(finding), markdown);
    }
}

static void print_folded_evidence(json_object *explanation)
{
    say("\n<details><summary>Profile and counters</summary>\n");
    show(profile_table(explanation, "functions"), TRUE);
    show(profile_table(explanation, "lines"), TRUE);
    show(operations_table(explanation), TRUE);
    show(counters_table(explanation), TRUE);
    say("\n</details>\n");
}

void explanations_print(json_object *report, gboolean markdown)
{
    json_object *changes = json_get(report, "changes");
    for (size_t i = 0; i < json_length(changes); i++) {
        json_object *explanation = json_get(json_at(changes, i), "explanation");
        if (!explanation)
            continue;
        print_findings(json_at(changes, i), markdown);
        (markdown ? print_folded_evidence : print_evidence)(explanation);
        if (!markdown && i + 1 == json_length(changes))
            say("\n");
    }
}
