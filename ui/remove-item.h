/* Removes a layer, a layer mask or a path from its image. */
#pragma once

#include <libgimp/gimp.h>

static inline void bp_remove_item(GimpImage *image, GimpItem *item)
{
    if (GIMP_IS_LAYER(item))
        gimp_image_remove_layer(image, GIMP_LAYER(item));
    else if (GIMP_IS_PATH(item))
        gimp_image_remove_path(image, GIMP_PATH(item));
    else if (GIMP_IS_LAYER_MASK(item))
        gimp_layer_remove_mask(gimp_layer_from_mask(GIMP_LAYER_MASK(item)), GIMP_MASK_DISCARD);
}
