/* Rows of text in aligned columns, for a terminal or as Markdown. */
#include "cli/table.h"

#include "cli/terminal.h"
#include "model/text.h"

struct Table {
    const char *alignment;
    GPtrArray *rows; /* of GPtrArray of text */
    GArray *widths;  /* of long */
};

Table *table_new(const char *alignment)
{
    Table *table = g_new(Table, 1);
    *table = (Table){alignment, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                     g_array_new(FALSE, TRUE, sizeof(long))};
    return table;
}

void table_free(Table *table)
{
    g_ptr_array_unref(table->rows);
    g_array_unref(table->widths);
    g_free(table);
}

static long width_of(const char *text)
{
    long width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += g_unichar_iswide(g_utf8_get_char(text)) ? 2 : 1;
    return width;
}

static char *one_line(const char *text)
{
    return g_strdelimit(text_printable(text ? text : ""), "\n\t", ' ');
}

void table_take(Table *table, char *text)
{
    GPtrArray *row = table->rows->pdata[table->rows->len - 1];
    char *cell = one_line(text);
    g_free(text);
    g_ptr_array_add(row, cell);
    g_array_set_size(table->widths, MAX(table->widths->len, row->len));
    long *width = &g_array_index(table->widths, long, row->len - 1);
    *width = MAX(*width, width_of(cell));
}

void table_row(Table *table, ...)
{
    g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free));
    va_list cells;
    va_start(cells, table);
    for (const char *cell; (cell = va_arg(cells, const char *));)
        table_take(table, g_strdup(cell));
    va_end(cells);
}

static gboolean aligns_right(const Table *table, size_t column)
{
    return table->alignment[MIN(column, strlen(table->alignment) - 1)] == 'r';
}

void table_print(const Table *table, const char *indent)
{
    for (guint i = 0; i < table->rows->len; i++) {
        const GPtrArray *row = table->rows->pdata[i];
        g_autoptr(GString) line = g_string_new(indent);
        for (guint column = 0; column < row->len; column++) {
            const char *cell = row->pdata[column];
            int padding = g_array_index(table->widths, long, column) - width_of(cell);
            int before = aligns_right(table, column) ? padding : 0;
            g_string_append_printf(line, "%*s%s%*s  ", before, "", cell, padding - before, "");
        }
        (i == 0 ? say_bold : say)("%s\n", g_strchomp(line->str));
    }
}

char *markdown_escape(const char *text)
{
    g_autofree char *line = one_line(text);
    GString *escaped = g_string_new(NULL);
    for (const char *at = line; *at; at++) {
        if (strchr("\\`*_[]<>|~&!$#@", *at))
            g_string_append_c(escaped, '\\');
        g_string_append_c(escaped, *at);
        /* Forges find mentions and references after the Markdown is rendered. */
        if (*at == '@' || *at == '#')
            g_string_append(escaped, "&#8203;");
    }
    return g_string_free(escaped, FALSE);
}

void table_print_markdown(const Table *table)
{
    for (guint i = 0; i < table->rows->len; i++) {
        const GPtrArray *row = table->rows->pdata[i];
        for (guint column = 0; column < table->widths->len; column++) {
            g_autofree char *cell = markdown_escape(column < row->len ? row->pdata[column] : "");
            say("| %s ", cell);
        }
        say("|\n");
        for (guint column = 0; i == 0 && column < table->widths->len; column++)
            say("|---%s%s", aligns_right(table, column) ? ":" : "",
                column + 1 == table->widths->len ? "|\n" : "");
    }
}
