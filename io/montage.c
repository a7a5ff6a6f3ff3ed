#include "io/montage.h"

BpImage bp_montage_get_shape(const BpScene *scene)
{
    int count = bp_scene_get_band_count(scene), columns = MIN(count, 4);
    while (columns * columns < count)
        columns *= 2;
    return (BpImage){columns * scene->width, bp_div_up(count, columns) * scene->height, 1, false,
                     bp_scene_get_band(scene, 0)->image.sample};
}

BpImage *bp_montage_new(const BpScene *scene, GError **error)
{
    BpImage shape = bp_montage_get_shape(scene), *montage = bp_image_new(&shape, error);
    if (!montage)
        return nullptr;

    int columns = shape.width / scene->width;
    size_t row_size = bp_image_get_row_bytes(&shape) / columns;
    char *to = montage->pixels;
    for (int y = 0; y < shape.height; y++)
        for (int column = 0; column < columns; column++, to += row_size) {
            int band = y / scene->height * columns + column;
            if (band < bp_scene_get_band_count(scene))
                memcpy(to, (char *)bp_scene_get_band(scene, band)->image.pixels + y % scene->height * row_size,
                       row_size);
            else
                memset(to, 0, row_size);
        }
    return montage;
}
