/* PBM, PGM and PPM in text and binary form, PAM and PFM. libvips 8.16 has no PAM, and misreads valid files of the
 * others: it drops samples on the header's last line, and takes "0110" in a PBM for one pixel. */
#pragma once

#include "engine/image.h"

typedef struct {
    char form; /* the signature's second character */
    guint64 width, height, channel_count, max_value;
    bool has_alpha, is_little_endian;
    size_t size; /* the offset of the first sample */
} BpNetpbmHeader;

/* Returns false if the header is incomplete or invalid. The sides are set even then, if they were read. */
bool bp_netpbm_parse_header(BpNetpbmHeader *header, const void *bytes, size_t size);

/* The header's sides and channel count must be within Bipole's limits. */
BpImage bp_netpbm_get_shape(const BpNetpbmHeader *header);

/* The least size of a file with this header. */
guint64 bp_netpbm_get_min_size(const BpNetpbmHeader *header);

/* Decodes the first image of a file of at least that size. Black is 0 in every form. */
bool bp_netpbm_decode(BpImage *image, const BpNetpbmHeader *header, const void *bytes, size_t size, GError **error);
