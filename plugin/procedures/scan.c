#include "plugin/procedures/scan.h"

#include "engine/double-samples.h"
#include "plugin/buffers.h"
#include "plugin/procedures/progress.h"
#include "plugin/procedures/scratch-image.h"
#include "plugin/procedures/sources.h"

typedef struct {
    GeglBuffer *pixels, *mask;
    GeglRectangle frame; /* in the buffers' coordinates */
    BpValueKind values;
    BpScanRowFunc on_row;
    void *data;
} Scan;

static BpImage get_row(const BpImage *strip, int y)
{
    BpImage row = *strip;
    row.height = 1;
    row.pixels = (char *)strip->pixels + y * bp_image_get_row_bytes(strip);
    return row;
}

/* Multiplies `opacity` by the last channel of a row. */
static void multiply_opacity(uint8_t *restrict opacity, BpImage row)
{
    int channel_count = bp_image_get_channel_count(&row);
    float scale = (float)(1 / bp_get_full_scale_double(row.sample));

    for (int x = 0; x < row.width; x++) {
        float product =
            scale * opacity[x] * (float)bp_load_double(row.pixels, row.sample, (x + 1) * channel_count - 1);
        opacity[x] = product > 0 ? (uint8_t)CLAMP(product + .5f, 1, UINT8_MAX) : 0;
    }
}

static bool scan_strip(const Scan *scan, const GeglRectangle *area, GError **error)
{
    g_autoptr(BpImage) strip = bp_buffer_read(scan->pixels, area, scan->values, error);
    g_autoptr(BpImage) mask =
        strip && scan->mask ? bp_buffer_read(scan->mask, area, BP_VALUES_STORED, error) : nullptr;
    if (!strip || (scan->mask && !mask))
        return false;

    g_autofree uint8_t *opacity = g_malloc(area->width);
    for (int y = 0; y < area->height; y++) {
        size_t start = (size_t)(area->y + y - scan->frame.y) * scan->frame.width + (area->x - scan->frame.x);
        BpScanRow row = {get_row(strip, y), opacity, start};

        memset(opacity, UINT8_MAX, area->width);
        if (strip->has_alpha)
            multiply_opacity(opacity, row.pixels);
        if (mask)
            multiply_opacity(opacity, get_row(mask, y));
        scan->on_row(&row, scan->data);
    }
    return true;
}

static bool scan_strips(const Scan *scan, const BpProgressCallback *progress_callback, GError **error)
{
    GeglRectangle area;
    gegl_rectangle_intersect(&area, &scan->frame, gegl_buffer_get_extent(scan->pixels));

    for (int top = area.y, end = area.y + area.height; top < end;) {
        int row_count = MIN(BP_TRANSFER_ROW_COUNT - top % BP_TRANSFER_ROW_COUNT, end - top);
        if (!bp_update_progress(progress_callback, (double)(top - area.y) / area.height, error) ||
            !scan_strip(scan, GEGL_RECTANGLE(area.x, top, area.width, row_count), error))
            return false;
        top += row_count;
    }
    return true;
}

/* The mask is read separately, since compositing would change the pixels' last digits. */
bool bp_scan_rows(GimpDrawable *drawable, const GeglRectangle *frame, BpValueKind values, BpScanRowFunc on_row,
                  void *data, const BpProgressCallback *progress_callback, GError **error)
{
    GeglRectangle bounds = bp_drawable_get_bounds(drawable);
    g_auto(BpScratchImage) flattened = {0};

    if (bp_drawable_is_computed(drawable, values)) {
        if (!bp_scratch_image_init_flattened(&flattened, drawable, values, error))
            return false;
        drawable = GIMP_DRAWABLE(flattened.layer);
    }

    GimpLayerMask *mask = bp_drawable_get_applied_mask(drawable);
    g_autoptr(GeglBuffer) pixels = gimp_drawable_get_buffer(drawable);
    g_autoptr(GeglBuffer) mask_buffer = mask ? gimp_drawable_get_buffer(GIMP_DRAWABLE(mask)) : nullptr;
    GeglRectangle local_frame = {frame->x - bounds.x, frame->y - bounds.y, frame->width, frame->height};
    return scan_strips(&(Scan){pixels, mask_buffer, local_frame, values, on_row, data}, progress_callback, error);
}

uint32_t bp_scan_row_get_colour(const BpScanRow *row, int x)
{
    const BpImage *image = &row->pixels;
    uint32_t colour = 0;

    for (int i = 0; i < 3; i++) {
        size_t index = x * bp_image_get_channel_count(image) + MIN(i, image->colours - 1);
        double fraction =
            bp_load_double(image->pixels, image->sample, index) / bp_get_full_scale_double(image->sample);
        colour = colour << 8 | (fraction > 0 ? (uint32_t)(MIN(fraction, 1) * UINT8_MAX + .5) : 0);
    }
    return colour;
}
