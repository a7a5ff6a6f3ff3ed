/* HTML output that escapes user-supplied text. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* `format` is markup. The arguments are escaped, and may be in any encoding. */
void bp_html_printf(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* URI-escapes the file name `name`, for a relative link. */
char *bp_html_escape_link(const char *name);

/* Writes each of `texts`, escaped, between `start_tag` and `end_tag`. */
void bp_html_write_elements(FILE *stream, const char *start_tag, const GPtrArray *texts, const char *end_tag);
