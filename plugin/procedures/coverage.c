#include "plugin/procedures/coverage.h"

#include "plugin/formats.h"

static const Babl *get_float_format(GeglBuffer *buffer)
{
    BpEncoding encoding = bp_encoding_from_format(gegl_buffer_get_format(buffer), BP_VALUES_STORED);
    encoding.shape.sample = BP_F32;
    return bp_encoding_get_format(&encoding);
}

static void add_input(GeglBufferIterator *tiles, GeglBuffer *buffer, const GeglRectangle *area)
{
    gegl_buffer_iterator_add(tiles, buffer, area, 0, get_float_format(buffer), GEGL_ACCESS_READ, GEGL_ABYSS_NONE);
}

void bp_coverage_write(const BpCoverage *coverage, GeglBuffer *target)
{
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(coverage->source));
    g_autoptr(GeglBuffer) lines = gimp_drawable_get_buffer(coverage->lines);
    g_autoptr(GeglBuffer) selection =
        gimp_selection_is_empty(image) ? nullptr
                                       : gimp_drawable_get_buffer(GIMP_DRAWABLE(gimp_image_get_selection(image)));
    GeglRectangle area = *gegl_buffer_get_extent(lines), on_canvas = area;
    gimp_drawable_get_offsets(coverage->source, &on_canvas.x, &on_canvas.y);

    GeglBufferIterator *tiles =
        gegl_buffer_iterator_new(target, &area, 0, get_float_format(target), GEGL_ACCESS_WRITE, GEGL_ABYSS_NONE, 3);
    add_input(tiles, lines, &area);
    if (selection)
        add_input(tiles, selection, &on_canvas);

    while (gegl_buffer_iterator_next(tiles)) {
        float *covered = tiles->items[0].data;
        const float *intensity = tiles->items[1].data, *selected = selection ? tiles->items[2].data : nullptr;

        for (int i = 0; i < tiles->length; i++) {
            float selected_fraction = selected ? selected[i] : 1;
            covered[i] =
                selected_fraction * CLAMP(intensity[i], 0, 1) + (1 - selected_fraction) * coverage->unselected;
        }
    }
}
