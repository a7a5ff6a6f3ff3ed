/* Downsamples an image, a label map or raw data for display. */
#pragma once

#include "engine/filter.h"

/* Returns 8-bit grey or RGB without alpha, with no side above `max_side`. Labels get false colours. Lines, data,
 * and images that are out of range or neither grey nor RGB are contrast-stretched. */
BpImage *bp_make_thumbnail(const BpImage *image, BpResultKind kind, int max_side, GError **error);
