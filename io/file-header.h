/* What a file's header declares, read before a decoder sees the file. Decoders have limits of their own, which they
 * report as corruption, and some allocate a gigabyte for a declared size, or invent the pixels that a file lacks.
 */
#pragma once

#include "io/file-type.h"

/* Each field is 0 where the format is not parsed, or does not declare it. */
typedef struct {
    guint64 width, height, channel_count;
    guint64 min_file_size;
    int bit_depth; /* of a pixel in BMP, and of a sample in JPEG 2000 */

    /* JPEG 2000 only. */
    bool is_signed, is_subsampled;
    bool has_offset; /* the image does not begin at the origin of its grid */
    bool has_palette;
    bool has_metadata_box; /* GeoJP2, GMLJP2 or GDAL's */

    /* FITS only. */
    bool is_scaled;      /* by BSCALE or BZERO, other than the offset that marks unsigned samples */
    bool has_extra_axes; /* more than three */
    double blank;        /* the scaled value of missing samples, or NaN */

    /* Only for an uncompressed BMP of 16 or 32 bits. */
    struct {
        guint32 masks[4]; /* red, green, blue and alpha */
        guint32 pixels_per_metre[2];
        guint64 pixel_offset, row_size;
        bool is_top_down;
    } bmp;
} BpFileHeader;

BpFileHeader bp_parse_file_header(BpFileType type, const void *bytes, size_t size);

/* Rejects a size past Bipole's limits, or one that `file_size` bytes cannot hold. Errors lack the file's name. */
bool bp_check_file_header(const BpFileHeader *header, guint64 file_size, GError **error);
