/* A small table of results, for a dialog, a terminal or a CSV file. */
#pragma once

#include <glib.h>

typedef struct {
    char *title;
    GPtrArray *rows; /* each a GPtrArray of BpCell. The first holds the headings, and a row may be short */
} BpTable;

typedef struct {
    char *text; /* a number has a decimal point in every locale */
    bool is_number;
} BpCell;

BpTable *bp_table_new(const char *title);
void bp_table_free(BpTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpTable, bp_table_free)

/* Starts a row with a text cell. The next two functions append cells to it. */
void bp_table_add_row(BpTable *table, const char *text);
void bp_table_add_text(BpTable *table, const char *text);

/* `format` is one conversion, such as "%.2f". NaN leaves the cell empty. */
void bp_table_add_number(BpTable *table, const char *format, double number);

/* RFC 4180, in UTF-8. Text that a spreadsheet would run as a formula is prefixed with an apostrophe. */
GBytes *bp_table_to_csv(const BpTable *table);

/* The title and then aligned columns, for a monospace font. Control characters become spaces. */
char *bp_table_to_text(const BpTable *table);
