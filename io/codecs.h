/* The decoders that return a whole interleaved image, behind one interface. GDAL returns bands, and is not here. */
#pragma once

#include "io/decoder.h"
#include "io/image-header.h"

typedef struct {
    bool (*read_header)(BpDecoder *decoder, BpImageHeader *header, GError **error);

    /* `image` has the decoder's shape. */
    bool (*decode)(BpDecoder *decoder, BpImage *image, GError **error);
} BpCodec;

/* Indexed by BpDecoderId. */
extern const BpCodec bp_codecs[];
