/* What a file's name says, and which other files belong to it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* null-terminated, without the dot. */
extern const char *const bp_image_suffixes[], *const bp_envi_data_suffixes[];

/* After the last dot of the file's name, or the empty end of `path`. */
const char *bp_path_get_suffix(const char *path);

/* `path` without its suffix and the dot. */
char *bp_path_strip_suffix(const char *path);

/* The file's name without directory and suffix. */
char *bp_path_get_stem(const char *path);

/* In any case. */
bool bp_path_has_suffix(const char *path, const char *const *suffixes);

/* Whether it has the suffix of a plain image, or of a cube's data. */
bool bp_path_has_image_suffix(const char *path);
bool bp_path_has_envi_suffix(const char *path);

/* The file `stem`.`suffix`, with the suffix in lower or upper case, or null if there is none. */
char *bp_path_find(const char *stem, const char *suffix);

/* Turns errno into an error, which lacks the file's name. Returns false. */
bool bp_path_fail_to_write(GError **error);

/* With all that is in it. Links are not followed. */
void bp_remove_directory_tree(const char *directory);

/* The header of the ENVI cube that `path` is either file of, or null if it is no such thing. */
char *bp_envi_find_header(const char *path);

/* The data file of the cube that `path` is either file of. */
char *bp_envi_find_data(const char *path, GError **error);

/* The two files of a cube that is to be written under the name of either. */
char *bp_envi_get_data_path(const char *path);
char *bp_envi_get_header_path(const char *path);
