/* Writes a result, as its source was stored where that is possible. Errors begin with the file's name. */
#pragma once

#include "io/formats.h"
#include "io/input.h"

/* A filter's result, and the source that it inherits its encoding and metadata from. */
typedef struct {
    const BpImage *image; /* only the writer needs its pixels */
    BpResultInfo result;
    const BpStorage *source;
} BpOutputImage;

/* PNG, or TIFF for a result whose samples or metadata PNG cannot hold. */
const BpFormat *bp_output_choose_format(const BpOutputImage *output);

/* Whether the result can go to `target`. */
bool bp_output_check(const BpTarget *target, const BpOutputImage *output, GError **error);

/* The file appears whole, or not at all. Appends to `warnings` what the format loses. They name the file `name`. */
bool bp_output_write(const BpTarget *target, const BpOutputImage *output, const char *name, GPtrArray *warnings,
                     GError **error);

/* The same for an image that has no source file. */
bool bp_write_image(const BpTarget *target, const BpImage *image, const BpMetadata *metadata, GError **error);
