/* The pixels of a calibrated band. They are computed lazily when stored, so only the source occupies memory. */
#pragma once

#include "engine/run.h"
#include "engine/scene.h"
#include "filters/calibrate/kernels.h"

typedef struct {
    BpImage raw; /* U8, U16 or F32 */
    BpTransfer transfer;
    BpPlanes dark, span; /* as in bp_calibrate_args, but in host memory */
} BpConversion;

/* Converts the pixel at `index` on the host. */
float bp_conversion_get_value(const BpConversion *conversion, size_t index);

/* Launches the kernel. The buffers of `conversion` must be in the job's memory. */
void bp_conversion_launch(BpJob *job, const BpConversion *conversion, float *result);

/* The returned bands hold a reference to `buffers`, which owns all pixels that the source does not. */
BpBand *bp_add_converted_band(BpScene *scene, const char *name, const BpConversion *conversion, GPtrArray *buffers,
                              const BpSettings *settings, BpRunStats *stats);
BpBand *bp_add_saturation_mask(BpScene *scene, const char *name, const BpConversion *conversion, GPtrArray *buffers,
                               float saturation_level);

static inline bool bp_is_saturated(const BpTransfer *transfer, float dn, float saturation_level)
{
    return (dn >= saturation_level) & (dn <= FLT_MAX) & (dn != transfer->missing[BP_NODATA]);
}
