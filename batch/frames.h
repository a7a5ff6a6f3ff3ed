/* Video frames as concatenated Netpbm images: FFmpeg's image2pipe format. */
#pragma once

#include "engine/image.h"

#include <stdio.h>

/* Raw PGM, PPM or PAM, of 8 or 16 bits. NULL without an error at the end of the stream. */
BpImage *bp_frame_read(FILE *stream, GError **error);

/* Writes PAM if `frame` has alpha. Byte-swaps the 16-bit samples of `frame` in place, to big-endian. */
bool bp_frame_write(FILE *stream, BpImage *frame, GError **error);
