#include "cli/messages.h"

#include "engine/error.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

#define BAR_WIDTH 30
#define ERASE_LINE "\r\033[K"

G_GNUC_PRINTF(3, 0) static void vprint_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    for (char *character = line; *character; character++)
        if (g_ascii_iscntrl(*character))
            *character = '?';
    fprintf(stream, "%s%s\n", prefix, line);
}

static int stdout_errno;

void bp_flush_stdout(void)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && stdout_errno == 0)
        stdout_errno = errno ?: EIO;
}

BpExitStatus bp_check_stdout(void)
{
    bp_flush_stdout();
    if (stdout_errno == 0)
        return BP_EXIT_SUCCESS;
    bp_print_warning(_("cannot write to standard output: %s"), g_strerror(stdout_errno));
    return BP_EXIT_FAILURE;
}

void bp_print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_line(stdout, "", format, arguments);
    va_end(arguments);
    bp_flush_stdout();
}

void bp_print_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_line(stderr, "bipole: ", format, arguments);
    va_end(arguments);
}

void bp_print_warnings(const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        bp_print_warning("%s", (const char *)lines->pdata[i]);
}

void bp_print_timing(const double milliseconds[BP_PHASE_COUNT], const char *device)
{
    char texts[BP_PHASE_COUNT][32];
    for (int i = 0; i < BP_PHASE_COUNT; i++)
        g_ascii_formatd(texts[i], sizeof texts[i], "%.2f", milliseconds[i]);
    fprintf(stderr, "read_ms=%s compute_ms=%s write_ms=%s device=%s\n", texts[BP_READING], texts[BP_COMPUTING],
            texts[BP_WRITING], device);
}

void bp_show_progress(const BpBatchProgress *progress)
{
    if (!isatty(STDERR_FILENO))
        return;
    if (!progress) {
        fputs(ERASE_LINE, stderr);
        return;
    }
    g_autofree char *bar = g_strnfill((gsize)BAR_WIDTH * progress->completed_count / progress->item_count, '#');
    g_autofree char *text = bp_progress_describe(progress);
    fprintf(stderr, ERASE_LINE "[%-*s] %s", BAR_WIDTH, bar, text);
}

BpExitStatus bp_print_error(const GError *error)
{
    bp_print_warning("%s", error->message);
    bool is_usage_error = error->domain == G_OPTION_ERROR || g_error_matches(error, BP_ERROR, BP_ERROR_SETTING);
    return is_usage_error ? BP_EXIT_USAGE_ERROR : BP_EXIT_FAILURE;
}
