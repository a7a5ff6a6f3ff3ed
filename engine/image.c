#include "engine/image.h"

#include "engine/backends.h"
#include "engine/error.h"
#include "engine/pool.h"

#include <glib/gi18n-lib.h>

bool bp_image_check_size(gint64 width, gint64 height, GError **error)
{
    if (width >= 1 && height >= 1 && width <= BP_MAX_SIDE && height <= BP_MAX_SIDE && width * height <= BP_MAX_AREA)
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                _("A picture of %lld x %lld pixels is past the limit of 1 to %d pixels a side and %d megapixels"),
                (long long)width, (long long)height, BP_MAX_SIDE, BP_MAX_AREA / 1000000);
    return false;
}

BpImage *bp_image_new(const BpImage *shape, GError **error)
{
    if (!bp_image_check_size(shape->width, shape->height, error))
        return nullptr;
    BpImage image = *shape;
    image.pixels = bp_pool_alloc(bp_image_get_bytes(shape), bp_backend_get_warm_gpu());
    if (image.pixels)
        return g_memdup2(&image, sizeof image);
    g_set_error(error, BP_ERROR, BP_ERROR_MEMORY, _("There is not enough memory for a picture of %d x %d pixels"),
                shape->width, shape->height);
    return nullptr;
}

void bp_image_free(BpImage *image)
{
    if (image)
        bp_pool_free(image->pixels);
    g_free(image);
}
