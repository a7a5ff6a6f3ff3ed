#include "plugin/procedures/exact-copy.h"

#include "engine/double-samples.h"
#include "plugin/buffers.h"
#include "plugin/procedures/scan.h"

bool bp_compositing_loses_precision(GimpDrawable *drawable)
{
    int channel_count = (gimp_drawable_is_rgb(drawable) ? 3 : 1) + gimp_drawable_has_alpha(drawable);
    return GIMP_IS_LAYER(drawable) && gimp_drawable_get_bpp(drawable) > 2 * channel_count;
}

static void copy_with_mask(BpImage to, BpImage from, const BpImage *mask)
{
    double full_scale = bp_get_full_scale_double(from.sample);
    size_t colour_size = from.colours * bp_get_sample_size(from.sample);
    size_t from_stride = bp_image_get_channel_count(&from) * bp_get_sample_size(from.sample);
    size_t to_stride = bp_image_get_channel_count(&to) * bp_get_sample_size(to.sample);

    for (size_t i = 0; i < bp_image_get_area(&from); i++) {
        const char *source = (const char *)from.pixels + i * from_stride;
        char *target = (char *)to.pixels + i * to_stride;
        double alpha = from.has_alpha ? bp_load_double(source, from.sample, from.colours) : full_scale;
        double mask_opacity =
            mask ? bp_load_double(mask->pixels, mask->sample, i) / bp_get_full_scale_double(mask->sample) : 1;

        memcpy(target, source, colour_size);
        bp_store_double(target, to.sample, to.colours, alpha * mask_opacity);
    }
}

static bool copy_strip(GeglBuffer *source, GeglBuffer *mask, GeglBuffer *target, const GeglRectangle *area,
                       GError **error)
{
    BpImage shape = bp_buffer_get_shape(target, area, BP_VALUES_STORED);
    g_autoptr(BpImage) from = bp_buffer_read(source, area, BP_VALUES_STORED, error);
    g_autoptr(BpImage) to = from ? bp_image_new(&shape, error) : nullptr;
    g_autoptr(BpImage) mask_pixels = to && mask ? bp_buffer_read(mask, area, BP_VALUES_STORED, error) : nullptr;
    if (!to || (mask && !mask_pixels))
        return false;

    copy_with_mask(*to, *from, mask_pixels);
    bp_buffer_write_rows(target, area->y, to, BP_VALUES_STORED);
    return true;
}

bool bp_copy_exactly(GimpDrawable *source, GimpLayerMask *mask, GimpLayer *target, GError **error)
{
    bp_start_gegl();
    g_autoptr(GeglBuffer) from = gimp_drawable_get_buffer(source);
    g_autoptr(GeglBuffer) mask_pixels = mask ? gimp_drawable_get_buffer(GIMP_DRAWABLE(mask)) : nullptr;
    g_autoptr(GeglBuffer) to = gimp_drawable_get_buffer(GIMP_DRAWABLE(target));
    int width = gegl_buffer_get_width(from), height = gegl_buffer_get_height(from);

    for (int top = 0; top < height; top += BP_TRANSFER_ROW_COUNT)
        if (!copy_strip(from, mask_pixels, to,
                        GEGL_RECTANGLE(0, top, width, MIN(BP_TRANSFER_ROW_COUNT, height - top)), error))
            return false;
    return true;
}
