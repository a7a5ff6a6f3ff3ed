#include "engine/table.h"

#include <math.h>

static void cell_free(void *cell)
{
    g_free(((BpCell *)cell)->text);
    g_free(cell);
}

BpTable *bp_table_new(const char *title)
{
    BpTable table = {g_strdup(title), g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    return g_memdup2(&table, sizeof table);
}

void bp_table_free(BpTable *table)
{
    g_free(table->title);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

static void add_cell(BpTable *table, const char *text, bool is_number)
{
    BpCell cell = {g_utf8_make_valid(text, -1), is_number};
    g_ptr_array_add(table->rows->pdata[table->rows->len - 1], g_memdup2(&cell, sizeof cell));
}

void bp_table_add_row(BpTable *table, const char *text)
{
    g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(cell_free));
    bp_table_add_text(table, text);
}

void bp_table_add_text(BpTable *table, const char *text)
{
    add_cell(table, text, false);
}

void bp_table_add_number(BpTable *table, const char *format, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    add_cell(table, isnan(number) ? "" : g_ascii_formatd(text, sizeof text, format, number), true);
}

static void append_cell(GString *csv, const BpCell *cell)
{
    g_autoptr(GString) text = g_string_new(cell->text);
    char first = cell->text[strspn(cell->text, " \t\r\n")];
    if (!cell->is_number && first && strchr("=+-@", first))
        g_string_prepend_c(text, '\'');
    g_string_replace(text, "\"", "\"\"", 0);
    g_string_append_printf(csv, strpbrk(text->str, "\",;\t\r\n") ? "\"%s\"" : "%s", text->str);
}

GBytes *bp_table_to_csv(const BpTable *table)
{
    GString *csv = g_string_new(nullptr);
    guint columns = ((GPtrArray *)table->rows->pdata[0])->len;
    for (guint y = 0; y < table->rows->len; y++) {
        const GPtrArray *row = table->rows->pdata[y];
        for (guint x = 0; x < columns; x++) {
            if (x < row->len)
                append_cell(csv, row->pdata[x]);
            g_string_append(csv, x + 1 < columns ? "," : "\r\n");
        }
    }
    return g_string_free_to_bytes(csv);
}

static int get_display_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += g_unichar_iswide(g_utf8_get_char(text)) ? 2 : !g_unichar_iszerowidth(g_utf8_get_char(text));
    return width;
}

typedef struct {
    int width;
    bool has_numbers;
} Column;

static void append_aligned(GString *text, const BpCell *cell, Column column)
{
    int padding = column.width - get_display_width(cell->text);
    g_string_append_printf(text, "%*s", column.has_numbers ? padding : 0, "");
    for (const char *next = cell->text; *next; next = g_utf8_next_char(next))
        g_string_append_unichar(text, g_unichar_iscntrl(g_utf8_get_char(next)) ? ' ' : g_utf8_get_char(next));
    g_string_append_printf(text, "%*s  ", column.has_numbers ? 0 : padding, "");
}

char *bp_table_to_text(const BpTable *table)
{
    guint column_count = ((GPtrArray *)table->rows->pdata[0])->len;
    g_autofree Column *columns = g_new0(Column, column_count);
    for (guint y = 0; y < table->rows->len; y++) {
        const GPtrArray *row = table->rows->pdata[y];
        for (guint x = 0; x < MIN(row->len, column_count); x++) {
            const BpCell *cell = row->pdata[x];
            columns[x].width = MAX(columns[x].width, get_display_width(cell->text));
            columns[x].has_numbers |= cell->is_number;
        }
    }

    GString *text = g_string_append_c(g_string_new(table->title), '\n');
    for (guint y = 0; y < table->rows->len; y++) {
        const GPtrArray *row = table->rows->pdata[y];
        for (guint x = 0; x < MIN(row->len, column_count); x++)
            append_aligned(text, row->pdata[x], columns[x]);
        while (text->str[text->len - 1] == ' ')
            g_string_truncate(text, text->len - 1);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, false);
}
