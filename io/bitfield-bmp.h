/* BMP files whose channels are not whole bytes, such as 16-bit ones. ImageMagick, which reads the others for
 * libvips, scales these wrongly, and GDAL rejects the header that GIMP and Windows write. */
#pragma once

#include "io/file-header.h"
#include "io/image-header.h"

/* Whether the file has such channels. */
bool bp_bmp_has_bitfields(const BpFileHeader *header);

/* The shape and the resolution. Channels of more than 8 bits become U16. */
void bp_bmp_describe(const BpFileHeader *header, BpImageHeader *description);

/* `bytes` are a file that has passed bp_check_file_header(). */
void bp_bmp_decode(BpImage *image, const BpFileHeader *header, const uint8_t *bytes);
