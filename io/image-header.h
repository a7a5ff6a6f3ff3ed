/* What libvips, OpenEXR and the Netpbm parser report about a file before they decode it. */
#pragma once

#include "engine/image.h"
#include "engine/metadata.h"
#include "io/encoding.h"

typedef struct {
    BpImage shape;
    BpFileSample sample;
    double white_level; /* as in BpEncoding */
    BpMetadata metadata;
    int page_count, skipped_channel_count;
} BpImageHeader;

static inline void bp_image_header_clear(BpImageHeader *header)
{
    bp_metadata_clear(&header->metadata);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BpImageHeader, bp_image_header_clear)
