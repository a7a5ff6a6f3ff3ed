#include "batch/html.h"

void bp_html_printf(FILE *stream, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, values);
    va_end(values);
    g_autofree char *valid = g_utf8_make_valid(markup, -1);
    fputs(valid, stream);
}

char *bp_html_escape_link(const char *name)
{
    return g_uri_escape_string(name, nullptr, false);
}

void bp_html_write_elements(FILE *stream, const char *start_tag, const GPtrArray *texts, const char *end_tag)
{
    for (guint i = 0; i < texts->len; i++) {
        fputs(start_tag, stream);
        bp_html_printf(stream, "%s", (const char *)texts->pdata[i]);
        fputs(end_tag, stream);
    }
}
