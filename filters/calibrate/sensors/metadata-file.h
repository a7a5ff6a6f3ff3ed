/* A metadata file as a flat list of keys and values, whether it is ODL text, JSON or XML. */
#pragma once

#include <glib.h>

typedef struct {
    const char *group; /* the innermost enclosing group */
    const char *key;   /* an XML element with a band's number as an attribute is KEY_number */
    const char *value;
} BpMetadataEntry;

typedef struct {
    char *path, *name; /* `name` is the display name */
    GArray *entries;
    GStringChunk *strings;
} BpMetadataFile;

/* Errors begin with the file's name. */
BpMetadataFile *bp_metadata_file_read(const char *path, GError **error);

void bp_metadata_file_free(BpMetadataFile *metadata);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpMetadataFile, bp_metadata_file_free)

/* Looks up the key `prefix` + `suffix`, ignoring case. A `group` of nullptr matches any group. Returns nullptr if
 * the key is absent. */
const char *bp_metadata_file_find(const BpMetadataFile *metadata, const char *group, const char *prefix,
                                  const char *suffix);

/* Returns NaN with an error if the key is absent, is not numeric or has two values. An earlier error is preserved,
 * so that a caller can read all its coefficients and check once. `error` must not be nullptr. */
double bp_metadata_file_get_number(const BpMetadataFile *metadata, const char *group, const char *prefix,
                                   const char *suffix, GError **error);

/* Whether any value contains `text`, ignoring case. */
bool bp_metadata_file_contains(const BpMetadataFile *metadata, const char *text);

/* Sets an error that begins with the file's name, unless there is one already. Returns false. */
bool bp_metadata_file_set_error(const BpMetadataFile *metadata, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* For the parsers, whose errors do not name the file. */
void bp_metadata_file_add(BpMetadataFile *metadata, const char *group, const char *key, const char *value);
bool bp_metadata_file_parse(BpMetadataFile *metadata, char *text, GError **error);
