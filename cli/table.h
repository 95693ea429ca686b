/* Rows of text in aligned columns, for a terminal or as Markdown. The first row is the heading. */
#pragma once

#include <glib.h>

typedef struct Table Table;

/* `alignment` has an 'l' or an 'r' for each column. Columns past its end align like its last. */
Table *table_new(const char *alignment);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Starts a row with these cells, which end with NULL. */
void table_row(Table *table, ...) G_GNUC_NULL_TERMINATED;
/* Adds a cell to the last row, and takes over `text`. */
void table_take(Table *table, char *text);

void table_print(const Table *table, const char *indent);
void table_print_markdown(const Table *table);

/* `text` on one line, with nothing in it that Markdown or a forge would act on. */
char *markdown_escape(const char *text);
