/* Conversion between GeglColor and the 0xRRGGBB value that BpSettings stores. */
#pragma once

#include <gegl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GeglColor, g_object_unref)

static inline GeglColor *bp_colour_new_from_rgb(double value)
{
    guint32 rgb = (guint32)value;
    GeglColor *colour = gegl_color_new(nullptr);

    gegl_color_set_pixel(colour, babl_format("R'G'B' u8"), (guint8[]){rgb >> 16, rgb >> 8, rgb});
    return colour;
}

/* `colour` is nullptr if a script leaves it unset, which counts as black. */
static inline double bp_colour_to_rgb(GeglColor *colour)
{
    guint8 rgb[3] = {0};

    if (colour)
        gegl_color_get_pixel(colour, babl_format("R'G'B' u8"), rgb);
    return rgb[0] << 16 | rgb[1] << 8 | rgb[2];
}
