/* Parsers for the three metadata syntaxes: ODL, JSON and XML. */
#include "engine/error.h"
#include "filters/calibrate/sensors/metadata-file.h"
#include "filters/common/json.h"
#include "filters/common/text.h"

#include <glib/gi18n-lib.h>

/* Limited because each entry interns its group's name. */
#define MAX_GROUP_NAME_BYTES 255

static bool check_group(const char *name, int depth, GError **error)
{
    if (strlen(name) <= MAX_GROUP_NAME_BYTES)
        return bp_text_check_depth(depth, error);
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("the name of a group is longer than the limit of %d bytes"),
                MAX_GROUP_NAME_BYTES);
    return false;
}

static char *unquote(char *text)
{
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || !strchr("\"'", *text) || text[length - 1] != *text)
        return text;
    text[length - 1] = 0;
    return text + 1;
}

/* KEY = VALUE, between GROUP = NAME and END_GROUP. */
static bool parse_odl(BpMetadataFile *metadata, char *text, GError **error)
{
    const char *groups[BP_MAX_TEXT_DEPTH + 1] = {""};
    int depth = 0;
    bool is_closed = false;
    for (char *rest, *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(nullptr, "\r\n", &rest)) {
        char *value = line;
        const char *key = g_strstrip(strsep(&value, "="));
        if (g_ascii_strcasecmp(key, "END_GROUP") == 0 || g_ascii_strcasecmp(key, "END") == 0) {
            depth -= depth > 0;
            is_closed = depth == 0;
        } else if (value && g_ascii_strcasecmp(key, "GROUP") == 0) {
            const char *name = unquote(value);
            if (!check_group(name, ++depth, error))
                return false;
            groups[depth] = name;
            is_closed = false;
        } else if (value) {
            bp_metadata_file_add(metadata, groups[depth], key, unquote(value));
        }
    }
    if (depth == 0 && metadata->entries->len == 0)
        return true; /* another kind of file, which no sensor will recognise */
    return is_closed ||
           bp_set_error(error, BP_ERROR_INPUT, _("the file is cut short: its last END_GROUP is missing"));
}

static bool add_members(BpMetadataFile *metadata, const char *group, JsonNode *node, int depth, GError **error)
{
    JsonObjectIter members;
    json_object_iter_init_ordered(&members, json_node_get_object(node));
    const char *key;
    for (JsonNode *member; json_object_iter_next_ordered(&members, &key, &member);) {
        if (JSON_NODE_HOLDS_OBJECT(member)) {
            if (!check_group(key, depth + 1, error) || !add_members(metadata, key, member, depth + 1, error))
                return false;
        } else if (json_node_get_value_type(member) == G_TYPE_STRING) {
            bp_metadata_file_add(metadata, group, key, json_node_get_string(member));
        } else {
            g_autofree char *value = json_to_string(member, false);
            bp_metadata_file_add(metadata, group, key, value);
        }
    }
    return true;
}

static bool parse_json(BpMetadataFile *metadata, const char *text, GError **error)
{
    g_autoptr(JsonNode) root = bp_json_parse(text, error);
    return root && add_members(metadata, "", root, 0, error);
}

typedef struct {
    BpMetadataFile *metadata;
    int depth;
    GString *band, *text; /* of the element that was opened last */
} XmlReader;

static const char *strip_namespace(const char *name)
{
    return strchr(name, ':') ? strchr(name, ':') + 1 : name;
}

static void open_element(GMarkupParseContext *, const char *name, const char **attributes, const char **values,
                         void *data, GError **error)
{
    XmlReader *reader = data;
    if (!check_group(name, ++reader->depth, error))
        return;
    g_string_truncate(reader->band, 0);
    g_string_truncate(reader->text, 0);
    for (; *attributes; attributes++, values++)
        if (g_ascii_strcasecmp(*attributes, "band_id") == 0 || g_ascii_strcasecmp(*attributes, "bandId") == 0)
            g_string_printf(reader->band, "_%s", *values);
        else
            bp_metadata_file_add(reader->metadata, strip_namespace(name), *attributes, *values);
}

static void add_text(GMarkupParseContext *, const char *text, gsize length, void *data, GError **)
{
    g_string_append_len(((XmlReader *)data)->text, text, (gssize)length);
}

static void close_element(GMarkupParseContext *context, const char *name, void *data, GError **)
{
    XmlReader *reader = data;
    const GSList *parent = g_markup_parse_context_get_element_stack(context)->next;
    g_string_prepend(reader->band, strip_namespace(name));
    bp_metadata_file_add(reader->metadata, parent ? strip_namespace(parent->data) : "", reader->band->str,
                         reader->text->str);
    g_string_truncate(reader->band, 0);
    g_string_truncate(reader->text, 0);
    reader->depth--;
}

static bool parse_xml(BpMetadataFile *metadata, const char *text, GError **error)
{
    static const GMarkupParser parser = {open_element, close_element, add_text};
    g_autoptr(GString) band = g_string_new(nullptr);
    g_autoptr(GString) content = g_string_new(nullptr);
    XmlReader reader = {metadata, 0, band, content};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, nullptr);
    g_autoptr(GError) cause = nullptr;
    if (g_markup_parse_context_parse(context, text, -1, &cause) &&
        g_markup_parse_context_end_parse(context, &cause))
        return true;
    return cause->domain == BP_ERROR ? bp_set_error(error, BP_ERROR_INPUT, cause->message)
                                     : bp_text_set_corrupt_error(cause, error);
}

bool bp_metadata_file_parse(BpMetadataFile *metadata, char *text, GError **error)
{
    if (!*text)
        return bp_set_error(error, BP_ERROR_INPUT, _("the file is empty"));
    return *text == '<'   ? parse_xml(metadata, text, error)
           : *text == '{' ? parse_json(metadata, text, error)
                          : parse_odl(metadata, text, error);
}
