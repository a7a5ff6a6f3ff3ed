#include "filters/common/text.h"

#include "engine/error.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>

GString *bp_text_read_bytes(const char *path, int max_megabytes, GError **error)
{
    size_t max_bytes = (size_t)max_megabytes * 1000000;
    g_autoptr(GString) bytes = g_string_new(nullptr);
    FILE *file = fopen(path, "rbe");
    char block[1 << 14];
    while (file && bytes->len <= max_bytes && !feof(file) && !ferror(file))
        g_string_append_len(bytes, block, (gssize)fread(block, 1, sizeof block, file));
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (cause)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT, g_strerror(cause));
    else if (bytes->len > max_bytes)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("the file is larger than the limit of %d MB"),
                    max_megabytes);
    else
        return g_steal_pointer(&bytes);
    return nullptr;
}

char *bp_text_read(const char *path, int max_megabytes, GError **error)
{
    g_autoptr(GString) bytes = bp_text_read_bytes(path, max_megabytes, error);
    if (!bytes)
        return nullptr;
    if (g_str_has_prefix(bytes->str, "{\\rtf")) {
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT, _("this is rich text; save it as plain text"));
        return nullptr;
    }
    if (!g_str_has_prefix(bytes->str, "\xff\xfe") && !g_str_has_prefix(bytes->str, "\xfe\xff")) {
        g_string_erase(bytes, 0, g_str_has_prefix(bytes->str, "\xef\xbb\xbf") ? 3 : 0);
        return g_string_free_and_steal(g_steal_pointer(&bytes));
    }
    char *text =
        g_convert(bytes->str, (gssize)(bytes->len - bytes->len % 2), "UTF-8", "UTF-16", nullptr, nullptr, nullptr);
    if (!text)
        g_set_error_literal(error, BP_ERROR, BP_ERROR_INPUT, _("this is no text"));
    return text;
}

bool bp_text_set_corrupt_error(const GError *cause, GError **error)
{
    gssize length = MIN((gssize)strcspn(cause->message, "\r\n"), 200);
    g_autofree char *line = g_utf8_make_valid(cause->message, length);
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("the file is cut short or damaged (%s)"), line);
    return false;
}

bool bp_text_check_depth(int depth, GError **error)
{
    if (depth > BP_MAX_TEXT_DEPTH)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("it is nested past the limit of %d levels"),
                    BP_MAX_TEXT_DEPTH);
    return depth <= BP_MAX_TEXT_DEPTH;
}
