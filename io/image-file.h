/* An image file whose format and header are known, and the choice of its decoder. */
#pragma once

#include "io/file-header.h"
#include "io/tiff-tags.h"

typedef enum {
    BP_DECODER_LIBVIPS,
    BP_DECODER_GDAL,
    BP_DECODER_NETPBM,
    BP_DECODER_OPENEXR,
    BP_DECODER_BITFIELD_BMP
} BpDecoderId;

typedef struct {
    char *name;     /* as the user gave it */
    char *path;     /* for decoders: `name`, or the copy of a pipe's contents */
    int descriptor; /* of `path`; -1 for ENVI */
    BpFileType type;
    GBytes *contents; /* mapped; null for ENVI */
    BpFileHeader header;
    BpTiffLayout tiff;   /* all zeros for other formats */
    BpMetadata metadata; /* from a TIFF's tags */

    /* The file or a sidecar may have a georeference, nodata or band metadata, which only GDAL reads. */
    bool has_gdal_metadata;

    /* The decoder sets this if GDAL finds a georeference or nodata. Those describe the stored samples, which are
     * then neither rotated nor inverted. */
    bool is_measured;
} BpImageFile;

/* Rejects a file that is in no readable format or past the limits. Errors lack the file's name. */
BpImageFile *bp_image_file_open(const char *path, GError **error);

void bp_image_file_free(BpImageFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BpImageFile, bp_image_file_free)

/* Whether 0 is white in a TIFF. A bilevel scan is inverted even if it has a georeference. */
static inline bool bp_image_file_is_inverted(const BpImageFile *file)
{
    return file->tiff.channel_count && file->tiff.photometric == PHOTOMETRIC_MINISWHITE &&
           file->tiff.sample_format == SAMPLEFORMAT_UINT && (!file->is_measured || file->tiff.bit_depth == 1);
}

/* Whether that decoder returns the file's samples exactly. Both libvips and GDAL do for the common layouts. */
bool bp_image_file_suits(const BpImageFile *file, BpDecoderId decoder);
