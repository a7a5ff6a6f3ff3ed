/* The tags of a TIFF's first page: its layout, which decides the decoder, and its metadata. */
#pragma once

#include "engine/metadata.h"

#include <tiff.h>

/* The numbers are libtiff's constants. */
typedef struct {
    uint16_t photometric, compression, orientation, sample_format, bit_depth, channel_count;
    uint16_t extra_channel_count;
    bool has_alpha; /* in the last channel */
    bool is_premultiplied, is_planar, is_cmyk;
    bool is_sparse;     /* a strip or tile has no data */
    size_t block_size;  /* of a decoded strip or tile */
    bool has_geo_keys;  /* a transform, tie points or a coordinate system */
    bool has_gdal_tags; /* those, RPCs, nodata, a mask or band metadata */
    bool is_camera_raw; /* the first page is only a preview of it */
    int page_count;     /* without overviews and masks */
} BpTiffLayout;

/* `contents` are the bytes of the file at `path`. Returns false if libtiff cannot open it. */
bool bp_read_tiff_tags(const char *path, GBytes *contents, BpTiffLayout *layout, BpMetadata *metadata);
