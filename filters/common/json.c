#include "filters/common/json.h"

#include "engine/error.h"
#include "filters/common/text.h"

#include <glib/gi18n-lib.h>

/* `text` points to an opening quote. Returns the closing quote, or the last byte if there is none. */
static const char *skip_string(const char *text)
{
    const char *end = text + 1;
    while (*end && *end != '"')
        end += *end == '\\' && end[1] ? 2 : 1;
    return *end ? end : end - 1;
}

/* json-glib uses about 100 bytes per value, and up to quadratic time in an object's key count. */
static bool check_size(const char *text, GError **error)
{
    int depth = 0, key_count = 0, value_count = 0;
    for (;
         *text && depth <= BP_MAX_TEXT_DEPTH && key_count <= BP_MAX_JSON_KEYS && value_count <= BP_MAX_JSON_VALUES;
         text++) {
        if (*text == '"')
            text = skip_string(text);
        else if (*text == ']' || *text == '}')
            depth -= depth > 0;
        else {
            depth += *text == '[' || *text == '{';
            key_count += *text == ':' || *text == '{';
            value_count += *text == ',' || *text == '[';
        }
    }
    if (key_count > BP_MAX_JSON_KEYS)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("it has more keys and objects than the limit of %d"),
                    BP_MAX_JSON_KEYS);
    else if (value_count > BP_MAX_JSON_VALUES)
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("it has more values than the limit of %d"),
                    BP_MAX_JSON_VALUES);
    else
        return bp_text_check_depth(depth, error);
    return false;
}

JsonNode *bp_json_parse(const char *text, GError **error)
{
    if (!check_size(text, error))
        return nullptr;
    g_autoptr(GError) cause = nullptr;
    g_autoptr(JsonNode) root = json_from_string(text, &cause);
    if (root && JSON_NODE_HOLDS_OBJECT(root))
        return g_steal_pointer(&root);
    if (!cause) /* json-glib parses consecutive objects as an array */
        g_set_error_literal(&cause, BP_ERROR, BP_ERROR_INPUT, _("it is not one JSON object"));
    bp_error_replace(cause, "<data>:", _("line "));
    bp_text_set_corrupt_error(cause, error);
    return nullptr;
}
