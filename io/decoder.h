/* The one way into a file, for every filter: picks the library that decodes it exactly, and returns its stored
 * samples upright, with straight alpha, and as grey, RGB or plain bands. Errors lack the file's name. */
#pragma once

#include "io/geo.h"
#include "io/image-file.h"

typedef struct {
    BpPaletteUse palette;
    bool needs_bands;   /* the caller will use bp_decoder_read_bands() */
    bool accepts_ranks; /* instead of samples that floats cannot hold: see io/ranks.h */
    bool detects_fill;  /* before samples become ranks, after which the caller cannot */
    bool is_perceptual; /* the caller scales samples to white, so libvips may do so too */
} BpDecodeOptions;

typedef struct BpDecoder {
    BpImageFile *file;
    BpDecodeOptions options;
    BpDecoderId id;
    BpImage shape;   /* of the image, although missing pixels can still turn it into floats */
    BpScene *header; /* its georeference, metadata and warnings, and a band without pixels for each colour */
    BpEncoding encoding;
    bool has_missing_pixels; /* or may have: the file has nodata or a mask */
    struct _VipsImage *pipeline;
} BpDecoder;

/* Reads only the header. */
BpDecoder *bp_decoder_open(const char *path, BpDecodeOptions options, GError **error);

/* Call one of these, once. In an image, missing samples are NaN. Bands have no alpha, and are missing where it is
 * 0.
 */
BpImage *bp_decoder_read_image(BpDecoder *decoder, GError **error);
BpScene *bp_decoder_read_bands(BpDecoder *decoder, GError **error);

void bp_decoder_free(BpDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpDecoder, bp_decoder_free)
