#pragma once

#include "plugin/procedures/pdb.h"

/* Whether GIMP's compositing, which is done in linear 32-bit floats, would change the last digits of a layer. */
bool bp_compositing_loses_precision(GimpDrawable *drawable);

/* Copies the stored values to a layer of the same size and precision that has alpha. `mask` may be nullptr. */
bool bp_copy_exactly(GimpDrawable *source, GimpLayerMask *mask, GimpLayer *target, GError **error);
