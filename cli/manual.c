/* Prints the man page, which has the same text as --help. */
#include "cli/help.h"
#include "filters/catalogue.h"

#include <stdio.h>

/* Prints `text` as one line of roff, with all markup escaped. */
static void print_text(const char *text)
{
    printf("\\&");
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character == '-')
            printf("\\-");
        else if (character == '\\')
            printf("\\e");
        else if (character >= 0x80)
            printf("\\[u%04X]", character);
        else
            putchar(character == '\n' ? ' ' : (int)character);
    }
    putchar('\n');
}

static void print_section(const char *title)
{
    g_autofree char *uppercase_title = g_utf8_strup(title, -1);
    printf(".SH\n");
    print_text(uppercase_title);
}

static void print_subsection(const char *title)
{
    printf(".SS\n");
    print_text(title);
}

static void print_paragraph(const char *text)
{
    printf(".PP\n");
    print_text(text);
}

static void print_entry(const char *term, const char *text)
{
    if (*term) {
        printf(".TP\n.B ");
        print_text(term);
    } else {
        printf(".br\n");
    }
    print_text(text);
}

int main(void)
{
    /* Neither hyphenated nor justified, so that the names of options and values stay whole. */
    printf(".TH BIPOLE 1 \"\" \"Bipole " BP_VERSION "\"\n.nr HY 0\n.ds AD l\n.nh\n.ad l\n"
           ".SH NAME\nbipole \\- find contours, regions and edges, remove noise, calibrate and map zones\n");
    g_autofree char *synopsis = bp_help_format_synopsis("NAME");
    print_section("Synopsis");
    print_text(synopsis);
    bp_help_format_overview(&(BpHelpFormatter){print_section, print_paragraph, print_entry});

    for (const BpFilter *const *filter = bp_filters; *filter; filter++) {
        g_autofree char *title = g_strconcat("bipole ", (*filter)->name, NULL);
        print_section(title);
        bp_help_format_filter(&(BpHelpFormatter){print_subsection, print_paragraph, print_entry}, *filter);
    }
    printf(".SH SEE ALSO\n.BR gimp (1),\n.BR gimp\\-console (1)\n");
    return 0;
}
