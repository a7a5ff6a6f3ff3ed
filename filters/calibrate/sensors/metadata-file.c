#include "filters/calibrate/sensors/metadata-file.h"

#include "engine/error.h"
#include "filters/common/text.h"

#include <glib/gi18n-lib.h>
#include <math.h>

bool bp_metadata_file_set_error(const BpMetadataFile *metadata, GError **error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *cause = g_strdup_vprintf(format, values);
    va_end(values);
    if (error && !*error)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, "%s: %s", metadata->name, cause);
    return false;
}

BpMetadataFile *bp_metadata_file_read(const char *path, GError **error)
{
    BpMetadataFile empty = {g_strdup(path), g_filename_display_basename(path),
                            g_array_new(false, false, sizeof(BpMetadataEntry)), g_string_chunk_new(4096)};
    g_autoptr(BpMetadataFile) metadata = g_memdup2(&empty, sizeof empty);
    g_autofree char *bytes = bp_text_read(path, BP_MAX_METADATA_MEGABYTES, error);
    /* All relevant content is ASCII, so the code page does not matter. */
    g_autofree char *text = bytes ? g_utf8_make_valid(bytes, -1) : nullptr;
    if (text && bp_metadata_file_parse(metadata, g_strstrip(text), error))
        return g_steal_pointer(&metadata);
    g_prefix_error(error, "%s: ", metadata->name);
    return nullptr;
}

void bp_metadata_file_free(BpMetadataFile *metadata)
{
    g_free(metadata->path);
    g_free(metadata->name);
    g_array_unref(metadata->entries);
    g_string_chunk_free(metadata->strings);
    g_free(metadata);
}

void bp_metadata_file_add(BpMetadataFile *metadata, const char *group, const char *key, const char *value)
{
    BpMetadataEntry entry = {g_string_chunk_insert_const(metadata->strings, group),
                             g_strstrip(g_string_chunk_insert(metadata->strings, key)),
                             g_strstrip(g_string_chunk_insert(metadata->strings, value))};
    g_array_append_val(metadata->entries, entry);
}

/* Searches from index `*next`, and advances it past the match. */
static const char *find_next(const BpMetadataFile *metadata, const char *group, const char *key, guint *next)
{
    while (*next < metadata->entries->len) {
        const BpMetadataEntry *entry = &g_array_index(metadata->entries, BpMetadataEntry, (*next)++);
        if (g_ascii_strcasecmp(entry->key, key) == 0 && (!group || g_ascii_strcasecmp(entry->group, group) == 0))
            return entry->value;
    }
    return nullptr;
}

const char *bp_metadata_file_find(const BpMetadataFile *metadata, const char *group, const char *prefix,
                                  const char *suffix)
{
    g_autofree char *key = g_strconcat(prefix, suffix, NULL);
    return find_next(metadata, group, key, &(guint){0});
}

double bp_metadata_file_get_number(const BpMetadataFile *metadata, const char *group, const char *prefix,
                                   const char *suffix, GError **error)
{
    g_autofree char *key = g_strconcat(prefix, suffix, NULL);
    guint next = 0;
    double number = NAN;
    for (const char *text; (text = find_next(metadata, group, key, &next));) {
        char *end;
        double value = g_ascii_strtod(text, &end);
        if (end == text || *end || !isfinite(value)) {
            g_autofree char *excerpt = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), 40));
            bp_metadata_file_set_error(metadata, error, _("%s is “%s”, which is no number"), key, excerpt);
        } else if (!isnan(number) && value != number) {
            bp_metadata_file_set_error(metadata, error, _("%s has two different values"), key);
        }
        number = value;
    }
    if (isnan(number))
        bp_metadata_file_set_error(metadata, error, _("%s is missing"), key);
    return *error ? NAN : number;
}

bool bp_metadata_file_contains(const BpMetadataFile *metadata, const char *text)
{
    g_autofree char *needle = g_ascii_strup(text, -1);
    for (guint i = 0; i < metadata->entries->len; i++) {
        g_autofree char *value = g_ascii_strup(g_array_index(metadata->entries, BpMetadataEntry, i).value, -1);
        if (strstr(value, needle))
            return true;
    }
    return false;
}
