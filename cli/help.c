#include "cli/help.h"

#include "engine/settings.h"
#include "filters/catalogue.h"
#include "io/formats.h"

#include <glib/gi18n-lib.h>

#define PAGE_WIDTH 80
#define TEXT_COLUMN 24

/* Prints `text` from `column` on, beside `term` or, if that is too long, below it. */
static void print_entry(const char *term, int column, const char *text)
{
    g_print("%s", term);
    glong position = g_utf8_strlen(term, -1);
    bool needs_line_break = position > 0 && position + 2 > column;

    g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);
    for (char **word = words; *word; word++) {
        glong length = g_utf8_strlen(*word, -1);
        if (needs_line_break || (position > column && position + 1 + length > PAGE_WIDTH)) {
            g_print("\n");
            position = 0;
            needs_line_break = false;
        }
        int gap = position <= column ? (int)(column - position) : 1;
        g_print("%*s%s", gap, "", *word);
        position += gap + length;
    }
    g_print("\n");
}

static void print_option(const char *term, const char *text)
{
    g_autofree char *indented = g_strconcat("  ", term, NULL);
    print_entry(indented, TEXT_COLUMN, text);
}

static void print_heading(const char *title)
{
    g_print("\n%s:\n", title);
}

static void print_paragraph(const char *text)
{
    g_print("\n");
    print_entry("", 0, text);
}

static const BpHelpFormatter terminal_formatter = {print_heading, print_paragraph, print_option};

char *bp_help_format_synopsis(const char *name)
{
    return g_strdup_printf(_("bipole %s INPUT... -o OUTPUT [--PARAMETER VALUE | OPTION]..."), name);
}

static void print_usage(const char *name)
{
    g_autofree char *synopsis = bp_help_format_synopsis(name);
    g_print(_("Usage: %s\n"), synopsis);
}

static void format_common_options(const BpHelpFormatter *formatter)
{
    g_autofree char *suffixes = bp_format_list_suffixes();
    g_autofree char *format =
        g_strdup_printf(_("The format of the results in a folder: %s. The default is png, and tif for what PNG "
                          "cannot hold or has a georeference."),
                        suffixes);

    formatter->print_heading(_("Options"));
    formatter->print_entry(
        _("-o, --output OUTPUT"),
        _("A file, or a folder when there are several inputs or the input is a folder. "
          "With -, Netpbm frames of video go from the input, or from - for standard input, to standard output."));
    formatter->print_entry(_("--then NAME"), _("Pass the result on to another filter, whose parameters follow."));
    formatter->print_entry(_("--format SUFFIX"), format);
    formatter->print_entry("--stack", _("Read the inputs as the bands of one picture."));
    formatter->print_entry("--no-stack", _("Make one result for each input, where the filter would join them."));
    formatter->print_entry("--compress", _("Compress TIFF files with DEFLATE."));
    formatter->print_entry(
        "--overwrite",
        _("Also replace files that Bipole names itself and did not write: in a directory, and secondary outputs."));
    formatter->print_entry("--report", _("Write a page of the results, OUTPUT/index.html."));
    formatter->print_entry(_("--truth FOLDER"),
                           _("Add a score against people's segmentations, NAME-1.png and so on."));
    formatter->print_entry(_("--device LIST"), _("Share the files among GPUs, such as 0,1 or all."));
    formatter->print_entry("--alone", _("Under mpirun or srun, do all the files and not just a share."));
    formatter->print_entry("--timing", _("Print the times of reading, computing and writing on standard error."));
    formatter->print_paragraph(_("Exit status: 0 done, 1 failed, 2 wrong call."));
}

static void format_param(const BpHelpFormatter *formatter, const BpParam *param)
{
    g_autofree char *term = g_strconcat("--", param->name, NULL);
    g_autofree char *range = bp_param_describe_range(param);
    g_autofree char *default_value = bp_param_format(param, param->default_value);
    g_autofree char *values =
        bp_param_is_text(param)
            ? g_strdup_printf(param->unit ? "[%s: %s]" : "[%s]", range, param->unit ? _(param->unit) : "")
            : g_strdup_printf(_("[%s%s%s; default %s]"), range, param->unit ? " " : "",
                              param->unit ? _(param->unit) : "", default_value);
    g_autofree char *help = g_strconcat(_(param->help), ".", NULL);
    formatter->print_entry(term, help);
    formatter->print_entry("", values);
}

void bp_help_format_overview(const BpHelpFormatter *formatter)
{
    formatter->print_heading(_("Filters"));
    for (const BpFilter *const *filter = bp_filters; *filter; filter++)
        formatter->print_entry((*filter)->name, _((*filter)->summary));

    formatter->print_heading(_("Other calls"));
    formatter->print_entry(_("bipole NAME --help"), _("List a filter's parameters."));
    formatter->print_entry("bipole check",
                           _("Say which GIMP, GPU and modules are found, and what to do about the rest."));
    formatter->print_entry("bipole --version", _("Print the version."));
    format_common_options(formatter);
}

void bp_help_format_filter(const BpHelpFormatter *formatter, const BpFilter *filter)
{
    formatter->print_paragraph(_(filter->help));
    if (filter->stacks_inputs)
        formatter->print_paragraph(
            _("Several inputs are the bands of one picture, as with --stack, unless --no-stack is given."));
    formatter->print_heading(_("Parameters"));
    for (const BpParam *const *param = filter->params; *param; param++)
        format_param(formatter, *param);
}

void bp_help_print_overview(void)
{
    print_usage(_("NAME"));
    bp_help_format_overview(&terminal_formatter);
}

void bp_help_print_filter(const BpFilter *filter)
{
    print_usage(filter->name);
    bp_help_format_filter(&terminal_formatter, filter);
    format_common_options(&terminal_formatter);
}
