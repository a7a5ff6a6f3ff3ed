/* Reads a drawable row by row, with its children, live filters and mask. */
#pragma once

#include "engine/run.h"

#include <libgimp/gimp.h>

/* GIMP transfers pixels in tiles of this height. */
#define BP_TRANSFER_ROW_COUNT 128

#define BP_HALF_OPAQUE 128

typedef struct {
    BpImage pixels;         /* one row */
    const uint8_t *opacity; /* alpha times layer mask; 0 only if fully transparent */
    size_t start;           /* the index of its first pixel in the frame */
} BpScanRow;

typedef void (*BpScanRowFunc)(const BpScanRow *row, void *data);

/* Calls `on_row` for each row, or part of a row, inside `frame`, which is in canvas coordinates. */
bool bp_scan_rows(GimpDrawable *drawable, const GeglRectangle *frame, BpValueKind values, BpScanRowFunc on_row,
                  void *data, const BpProgressCallback *progress_callback, GError **error);

/* 0xRRGGBB, for a row of perceptual values. */
uint32_t bp_scan_row_get_colour(const BpScanRow *row, int x);
