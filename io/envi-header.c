#include "io/envi-header.h"

#include "engine/error.h"
#include "filters/common/text.h"
#include "io/bands.h"

#include <glib/gi18n-lib.h>

/* Reading takes the square of these in time. */
#define MAX_ENTRIES 5000

/* GDAL fails on a byte order mark, an indented key, a brace in a comment and a very long line. */
static GString *normalise_header(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] == '\0' || text[i] == '\t')
            text[i] = ' ';
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) lines = g_strsplit_set(valid + (g_str_has_prefix(valid, "\uFEFF") ? 3 : 0), "\r\n", -1);
    GString *normalised = g_string_new("ENVI\n");
    bool is_in_list = false;
    for (char **line = lines; *line; line++) {
        if (*g_strstrip(*line) == ';')
            continue;
        for (const char *c = *line; *c; c++) {
            is_in_list = *c == '{' || (is_in_list && *c != '}');
            g_string_append_c(normalised, *c);
            if (*c == ',' && is_in_list)
                g_string_append_c(normalised, '\n');
        }
        g_string_append_c(normalised, '\n');
    }
    return normalised;
}

static bool check_entries(const char *text, GError **error)
{
    int keys = 0, items = 0;
    for (; *text && MAX(keys, items) <= MAX_ENTRIES; text++) {
        keys += *text == '=';
        items = *text == '{' ? 1 : items + (*text == ',');
    }
    if (MAX(keys, items) > MAX_ENTRIES)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                    _("its ENVI header has more keys, or a longer list, than the limit of %d"), MAX_ENTRIES);
    return MAX(keys, items) <= MAX_ENTRIES;
}

/* 1 if it is not there, which is for GDAL to judge. The last counts, as it does in GDAL. */
static gint64 get_count(const char *text, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("^%s *= *(\\+?0*[1-9][0-9]*)", key);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = nullptr;
    int start = -1;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_match_info_fetch_pos(match, 1, &start, NULL);
    return start < 0 ? 1 : g_ascii_strtoll(text + start, nullptr, 10);
}

/* GDAL would wrap a count of over 32 bits round. */
static bool check_declared_size(const char *text, GError **error)
{
    gint64 bands = get_count(text, "bands");
    return bp_image_check_size(get_count(text, "samples"), get_count(text, "lines"), error) &&
           (bands <= BP_MAX_BANDS || bp_reject_band_count(bands, error));
}

GString *bp_envi_read_header(const char *path, GError **error)
{
    g_autoptr(GString) bytes = bp_text_read_bytes(path, BP_MAX_METADATA_MEGABYTES, error);
    if (!bytes) {
        g_prefix_error(error, "%s: ", _("its ENVI header"));
        return nullptr;
    }
    g_autoptr(GString) normalised = normalise_header(bytes->str, bytes->len);
    return check_entries(normalised->str, error) && check_declared_size(normalised->str, error)
               ? g_steal_pointer(&normalised)
               : nullptr;
}
