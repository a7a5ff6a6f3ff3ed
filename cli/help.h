/* The text of --help and of the man page, generated from the filters' declarations. */
#pragma once

#include "engine/filter.h"

/* Output callbacks, for a terminal or for roff. */
typedef struct {
    void (*print_heading)(const char *title);
    void (*print_paragraph)(const char *text);
    void (*print_entry)(const char *term, const char *text); /* an empty `term` continues the previous entry */
} BpHelpFormatter;

char *bp_help_format_synopsis(const char *name);
void bp_help_format_overview(const BpHelpFormatter *formatter);
void bp_help_format_filter(const BpHelpFormatter *formatter, const BpFilter *filter);

void bp_help_print_overview(void);
void bp_help_print_filter(const BpFilter *filter);
