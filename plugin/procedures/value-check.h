/* Checks and restores the original values of a layer of measurements or labels. */
#pragma once

#include "plugin/procedures/fingerprint-match.h"
#include "plugin/procedures/layer-record.h"
#include "plugin/procedures/scratch-image.h"

/* Fails, naming the cause, if converting `layer` to `record->precision` would not restore its original values. */
bool bp_check_values(GimpDrawable *layer, const BpLayerRecord *record, const BpMatch *match, GError **error);

/* Sets the error for a layer that was converted from `original`, and returns false. */
bool bp_set_conversion_error(GError **error, GimpDrawable *layer, GimpPrecision original);

/* Whether all its pixels are 8-bit greys in a deeper image, as when a PNG file of class numbers is opened as a
 * layer there. Black and white alone are taken as they are stored. */
bool bp_has_rescaled_labels(GimpDrawable *layer);

/* Puts a copy of `layer`, with its mask and live filters, into a scratch image of `precision`. */
bool bp_restore_precision(BpScratchImage *scratch, GimpDrawable *layer, GimpPrecision precision, GError **error);
