/* The functions behind BpVips. */
#pragma once

#include "io/libvips/common.h"
#include "io/libvips/module.h"

VipsImage *bp_vips_open(const BpImageFile *file, bool is_perceptual, BpImageHeader *header, GError **error);
bool bp_vips_append_srgb_conversion(VipsImage **pipeline, BpImage *shape, const Babl *space, GError **error);
bool bp_vips_decode(BpImage *image, VipsImage *pipeline, GError **error);

bool bp_vips_encode(const BpTarget *target, const BpImage *image, const BpMetadata *metadata, GError **error);
