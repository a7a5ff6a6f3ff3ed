/* Reads text files in the encodings that editors write. Error messages do not include the file name. */
#pragma once

#include <glib.h>

#define BP_MAX_METADATA_MEGABYTES 4
#define BP_MAX_TEXT_DEPTH 32

/* Returns the file's raw contents. */
GString *bp_text_read_bytes(const char *path, int max_megabytes, GError **error);

/* Returns the text without a byte order mark, and up to the first NUL, since some products pad their files with
 * them. UTF-16 is converted to UTF-8, and other encodings are not validated. */
char *bp_text_read(const char *path, int max_megabytes, GError **error);

/* Sets `error` from the parser error `cause`. Returns false. */
bool bp_text_set_corrupt_error(const GError *cause, GError **error);

/* Fails if the nesting `depth` of groups, elements or lists exceeds BP_MAX_TEXT_DEPTH. */
bool bp_text_check_depth(int depth, GError **error);
