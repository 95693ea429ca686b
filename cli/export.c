/* perfbisect export: prints what is stored, as JSON or CSV, a row at a time. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "model/error.h"
#include "model/json.h"
#include "model/text.h"
#include "store/upkeep.h"

#include <stdio.h>

/* Nearly all text is ids and names, which need no escaping in either format. */
static gboolean is_plain(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!g_ascii_isprint(*at) || *at == '"' || *at == '\\')
            return FALSE;
    return TRUE;
}

static void print_quoted(const char *text)
{
    putchar('"');
    fputs(text, stdout);
    putchar('"');
}

static void print_json_text(const char *text)
{
    if (is_plain(text)) {
        print_quoted(text);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(json_object) string = json_object_new_string(valid);
    fputs(json_dump(string), stdout);
}

static void print_json_row(const Cell *cells, int count, void *data)
{
    gint64 *rows = data;
    fputs((*rows)++ ? ",\n" : "\n", stdout);
    for (int i = 0; i < count; i++) {
        putchar(i ? ',' : '{');
        print_quoted(cells[i].column);
        putchar(':');
        if (cells[i].number || !cells[i].value)
            fputs(cells[i].value ? cells[i].value : "null", stdout);
        else
            print_json_text(cells[i].value);
    }
    putchar('}');
}

/* A spreadsheet would run such text, so it gets an apostrophe. */
static gboolean is_formula(const char *text)
{
    return *text && strchr("=+-@\t\n", *text);
}

static void print_csv_text(const char *text)
{
    if (is_plain(text) && !is_formula(text)) {
        print_quoted(text);
        return;
    }
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) cell = g_string_new(printable);
    g_string_replace(cell, "\"", "\"\"", 0);
    if (is_formula(printable))
        g_string_prepend_c(cell, '\'');
    print_quoted(cell->str);
}

static void print_csv_row(const Cell *cells, int count, void *data)
{
    gint64 *rows = data;
    for (int i = 0; *rows == 0 && i < count; i++)
        printf("%s%c", cells[i].column, i + 1 < count ? ',' : '\n');
    ++*rows;
    for (int i = 0; i < count; i++) {
        if (cells[i].value && cells[i].number)
            fputs(cells[i].value, stdout);
        else if (cells[i].value)
            print_csv_text(cells[i].value);
        putchar(i + 1 < count ? ',' : '\n');
    }
}

/* `only` is NULL for all tables. */
static gboolean print_tables(Store *store, const char *only, gboolean csv, GError **error)
{
    g_autoptr(Transaction) moment = store_begin_reading(store, error);
    if (!moment)
        return FALSE;
    const char *opening = "{";
    for (int i = 0; store_exports[i]; i++) {
        if (only && !g_str_equal(only, store_exports[i]))
            continue;
        if (!csv)
            printf("%s\"%s\":[", opening, store_exports[i]);
        opening = "],\n";
        if (!store_export(store, i, csv ? print_csv_row : print_json_row, &(gint64){0}, error))
            return FALSE;
    }
    if (!csv)
        puts("]}");
    return TRUE;
}

int command_export(int argc, char **argv, GError **error)
{
    gboolean csv = FALSE;
    const GOptionEntry options[] = {
        {"csv", 0, 0, G_OPTION_ARG_NONE, &csv,
         "Print one table as CSV: points, unless you name one", NULL},
        {0},
    };
    const Syntax syntax = {.usage = "[points|regressions|jobs|samples]",
                           .summary = "Prints what is stored of all repositories, as JSON.",
                           .max_operands = 1,
                           .options = options,
                           .json = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    if (!arguments)
        return EXIT_ERROR;
    const char *only = arguments->operands[0] || !csv ? arguments->operands[0] : store_exports[0];
    if (only && !g_strv_contains(store_exports, only)) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                    "There is no table \"%s\". Did you mean \"%s\"?", only,
                    text_nearest(only, store_exports));
        return EXIT_ERROR;
    }
    g_autoptr(Store) store = store_open(error);
    return store && print_tables(store, only, csv, error) ? EXIT_ANSWERED : EXIT_ERROR;
}
