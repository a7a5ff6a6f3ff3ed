/* Recognises a file's format without loading libvips or GDAL, which takes as long as reading a photograph. */
#pragma once

#include <glib.h>

typedef enum {
    BP_FILE_UNKNOWN,
    BP_FILE_BMP,
    BP_FILE_ENVI,
    BP_FILE_ERDAS,
    BP_FILE_EXR,
    BP_FILE_FITS,
    BP_FILE_GIF,
    BP_FILE_HEIF,
    BP_FILE_JPEG,
    BP_FILE_JPEG_2000,
    BP_FILE_JPEG_XL,
    BP_FILE_NETPBM,
    BP_FILE_PNG,
    BP_FILE_RADIANCE,
    BP_FILE_TGA,
    BP_FILE_TIFF,
    BP_FILE_WEBP,

    /* Only GIMP opens the rest. */
    BP_FILE_DICOM,
    BP_FILE_PSD,
    BP_FILE_XCF,
    BP_FILE_CAMERA_RAW,
    BP_FILE_TYPE_COUNT
} BpFileType;

/* The first bytes of a file, of which this many decide its type. */
constexpr size_t BP_SIGNATURE_BYTES = 132;

/* From a file's first `size` bytes. The suffix of `name` counts only for TGA, which has no signature, and for
 * camera raw files, which have TIFF's. */
BpFileType bp_detect_content_type(const void *bytes, size_t size, const char *name);

/* The same for a regular file, and either file of an ENVI cube. A pipe is not read, and is unknown. */
BpFileType bp_detect_file_type(const char *path);

const char *bp_get_file_type_name(BpFileType type);

/* Whether GDAL reads every file of the type, with its georeference and band metadata. */
static inline bool bp_file_type_is_geospatial(BpFileType type)
{
    return type == BP_FILE_ENVI || type == BP_FILE_ERDAS || type == BP_FILE_FITS;
}

static inline bool bp_file_type_is_readable(BpFileType type)
{
    return type != BP_FILE_UNKNOWN && type < BP_FILE_DICOM;
}
