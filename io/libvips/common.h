/* What reading and writing share in their use of libvips. */
#pragma once

#include "engine/error.h"
#include "engine/image.h"

#include <vips/vips.h>

/* Starts libvips on the first call, so that a command that opens no image does not wait for it. */
void bp_vips_start(void);

/* Reports "`what` (libvips' own reason)". Returns false. */
bool bp_vips_fail(GError **error, BpError code, const char *what);

/* Whether a decoder on this thread has skipped a part of a file that it could not read, since the last call. */
bool bp_vips_pop_skipped_data(void);

VipsBandFormat bp_vips_get_format(BpSample sample);
VipsInterpretation bp_vips_get_interpretation(const BpImage *image);

/* A view of the image's pixels, which must outlive it. */
VipsImage *bp_vips_wrap(const BpImage *image);

/* Runs a libvips operation on `*image` and puts the result there. True if it worked. */
#define BP_VIPS_APPLY(operation, image, ...)                        \
    ({                                                              \
        g_autoptr(VipsImage) before = g_steal_pointer(image);       \
        operation(before, image, ##__VA_ARGS__, (char *)NULL) == 0; \
    })
