/* The state of one call of `calibrate`, which its stages share. */
#pragma once

#include "engine/analysis.h"
#include "filters/calibrate/calibration.h"
#include "filters/calibrate/histogram.h"

typedef struct {
    const BpBand *source;
    BpImage raw; /* the source's image, or a float copy if that has 32-bit integers */
    BpCalibration calibration;
    BpPhysicalQuantity quantity; /* set only with metadata */
    BpPlanes dark, span;
    float saturation; /* a pixel is saturated from this DN on */
    size_t missing_count, saturated_count;
} BpChannel;

typedef struct {
    const BpSettings *settings;
    const BpInputs *inputs;
    BpResults *results;
    GPtrArray *buffers; /* of BpImage: the buffers, other than the source, that the results read */
    int channel_count;
    BpChannel *channels; /* one for each band of the source */
} BpCalibrateContext;

static inline BpConversion bp_channel_get_conversion(const BpChannel *channel)
{
    return (BpConversion){channel->raw, channel->calibration.transfer, channel->dark, channel->span};
}

/* Floats never saturate, unless `product_max_dn` or the `saturation` parameter is set. */
float bp_get_saturation_level(const BpSettings *settings, BpSample sample, double product_max_dn);

/* Returns an uninitialised plane that lives as long as the results. Its `values` is nullptr if the allocation
 * fails. */
BpPlanes bp_calibrate_allocate_plane(BpCalibrateContext *context, int width, int height, GError **error);

/* The stages, in order. Each extends the channels' calibrations. */
bool bp_calibrate_by_metadata(BpCalibrateContext *context, GError **error);
bool bp_calibrate_by_references(BpCalibrateContext *context, GError **error);
bool bp_calibrate_by_targets(BpCalibrateContext *context, GError **error);

/* Computes the histogram of band `index`, checks that its values suit its calibration, and removes haze. */
bool bp_calibrate_validate_band(BpCalibrateContext *context, int index, const BpProgressCallback *progress_callback,
                                GError **error);

/* These add the maps and the tables to the results. */
void bp_calibrate_add_maps(const BpCalibrateContext *context);
void bp_calibrate_add_tables(const BpCalibrateContext *context);
