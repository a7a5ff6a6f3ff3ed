/* Expands the input files and directories to a list of images. */
#pragma once

#include "batch/options.h"

/* Replaces each directory with its images, in a locale-independent order. Images in formats that only GIMP opens
 * are listed if `has_gimp`, and otherwise named in `warnings`. */
GStrv bp_list_input_images(const BpBatchOptions *options, bool has_gimp, GPtrArray *warnings, GError **error);
