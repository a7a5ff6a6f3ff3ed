/* Parses user-supplied JSON. Error messages do not include the file name. */
#pragma once

#include <json-glib/json-glib.h>

#define BP_MAX_JSON_KEYS 10000
#define BP_MAX_JSON_VALUES 4000000

/* Parses one object. Input that exceeds the limits is rejected before a tree is built. */
JsonNode *bp_json_parse(const char *text, GError **error);
