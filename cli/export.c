/* perfbisect export: prints what is stored, as JSON or CSV, a row at a time. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "model/error.h"
#include "model/text.h"
#include "store/upkeep.h"

#include <stdio.h>

static void print_json_row(json_object *row, void *data)
{
    gint64 *count = data;
    printf("%s\n%s", (*count)++ ? "," : "", json_dump(row));
}

/* A spreadsheet would run text that starts like a formula, so that gets an apostrophe. */
static void print_csv_text(const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) cell = g_string_new(printable);
    g_string_replace(cell, "\"", "\"\"", 0);
    printf("\"%s%s\"", *printable && strchr("=+-@\t\n", *printable) ? "'" : "", cell->str);
}

static void print_csv_line(json_object *row, gboolean heading)
{
    const char *separator = "";
    json_object_object_foreach (row, key, value) {
        fputs(separator, stdout);
        separator = ",";
        if (heading)
            fputs(key, stdout);
        else if (json_object_is_type(value, json_type_string))
            print_csv_text(json_object_get_string(value));
        else if (value)
            fputs(json_dump(value), stdout);
    }
    putchar('\n');
}

static void print_csv_row(json_object *row, void *data)
{
    gint64 *count = data;
    if ((*count)++ == 0)
        print_csv_line(row, TRUE);
    print_csv_line(row, FALSE);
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
