/* Copies pixels between GeglBuffer and BpImage, on all of GEGL's threads. */
#pragma once

#include "engine/settings.h"

#include <gegl.h>

/* The image that bp_buffer_read() would make, without its pixels. */
BpImage bp_buffer_get_shape(GeglBuffer *source, const GeglRectangle *area, BpValueKind values);

BpImage *bp_buffer_read(GeglBuffer *source, const GeglRectangle *area, BpValueKind values, GError **error);

/* Writes whole rows of a blank buffer from `top` on. Stored values must have the channels and the sample type of
 * the buffer. */
void bp_buffer_write_rows(GeglBuffer *target, int top, const BpImage *rows, BpValueKind values);

/* A filter's result, with the information needed to write it to a buffer. */
typedef struct {
    const BpImage *image;
    const BpSettings *settings;
    const Babl *source_format; /* of the buffer that was read */
    int x, y;                  /* position of the image's first pixel in the buffer */
} BpBufferResult;

/* Writes `area` of the result. Fails with BP_ERROR_OUTPUT, and writes nothing, if `target` cannot hold it. */
bool bp_buffer_write(GeglBuffer *target, const GeglRectangle *area, const BpBufferResult *result, GError **error);
