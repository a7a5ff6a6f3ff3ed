#include "plugin/procedures/pyramid.h"

#include "plugin/procedures/progress.h"

typedef struct {
    BpScratchImage *scratch;
    const BpScene *frame;
    const BpMapOrigin *origin;
    const BpProgressCallback *progress_callback;
    int layer_count, added_count;
} Pyramid;

/* Nearest-neighbour upsampling by `cell_size`, so that the layer holds the cells' exact values. */
static BpScene *upsample_band(const BpBand *band, int cell_size, const BpScene *frame, GError **error)
{
    g_autoptr(BpScene) scene = bp_scene_new(frame->width, frame->height);
    BpBand *upsampled = bp_scene_add_band(scene, band->name, band->image.sample, error);
    if (!upsampled)
        return nullptr;

    size_t size = bp_get_sample_size(band->image.sample), row_size = bp_image_get_row_bytes(&upsampled->image);
    char *row = upsampled->image.pixels;
    for (int y = 0; y < frame->height; y++, row += row_size) {
        const char *cells = (const char *)band->image.pixels + y / cell_size * bp_image_get_row_bytes(&band->image);
        if (y % cell_size)
            memcpy(row, row - row_size, row_size);
        else
            for (int x = 0; x < frame->width; x++)
                memcpy(row + x * size, cells + x / cell_size * size, size);
    }
    return g_steal_pointer(&scene);
}

static bool add_band(Pyramid *pyramid, const BpMap *map, int band, GError **error)
{
    g_autoptr(BpScene) upsampled =
        upsample_band(bp_scene_get_band(map->scene, band), map->cell_size, pyramid->frame, error);
    int index = pyramid->added_count++;
    return upsampled &&
           bp_map_add_layer(pyramid->scratch, &(BpMap){map->kind, .scene = upsampled}, 0, pyramid->origin,
                            BP_PROGRESS_STEP(pyramid->progress_callback, index, pyramid->layer_count), error);
}

/* Layers start hidden, so that GIMP composites nothing while the tree is built. This shows the group's top
 * layer. */
static void close_group(BpScratchImage *scratch)
{
    gimp_item_set_visible(GIMP_ITEM(scratch->layer), true);
    bp_scratch_image_end_group(scratch);
}

static bool add_map(Pyramid *pyramid, const BpMap *map, GError **error)
{
    int count = bp_scene_get_band_count(map->scene);
    if (count == 1)
        return add_band(pyramid, map, 0, error);

    bool is_added = bp_scratch_image_begin_group(pyramid->scratch, map->title, error);
    while (is_added && count-- > 0)
        is_added = add_band(pyramid, map, count, error);
    if (is_added)
        close_group(pyramid->scratch);
    return is_added;
}

static bool are_in_same_group(const GPtrArray *maps, guint a, guint b)
{
    return b < maps->len && g_strcmp0(((BpMap *)maps->pdata[a])->group, ((BpMap *)maps->pdata[b])->group) == 0;
}

static bool add_groups(Pyramid *pyramid, const GPtrArray *maps, GError **error)
{
    for (guint i = maps->len - 1; i > 0; i--) {
        const BpMap *map = maps->pdata[i];
        if ((!are_in_same_group(maps, i, i + 1) &&
             !bp_scratch_image_begin_group(pyramid->scratch, map->group, error)) ||
            !add_map(pyramid, map, error))
            return false;
        if (!are_in_same_group(maps, i, i - 1))
            close_group(pyramid->scratch);
    }
    return true;
}

bool bp_pyramid_add_layers(BpScratchImage *scratch, const GPtrArray *maps, const char *name,
                           const BpMapOrigin *origin, const BpProgressCallback *progress_callback, GError **error)
{
    const BpMap *main_map = maps->pdata[0];
    Pyramid pyramid = {scratch, main_map->scene, origin, progress_callback, bp_maps_count_layers(maps)};
    if (!bp_scratch_image_begin_group(scratch, name, error) || !add_map(&pyramid, main_map, error))
        return false;
    gimp_item_set_visible(GIMP_ITEM(scratch->layer), true);
    if (!add_groups(&pyramid, maps, error))
        return false;

    if (are_in_same_group(maps, maps->len - 1, 1))
        gimp_item_set_visible(GIMP_ITEM(scratch->layer), true);
    bp_scratch_image_end_group(scratch);
    gimp_item_set_expanded(GIMP_ITEM(scratch->layer), true);
    return gimp_item_set_visible(GIMP_ITEM(scratch->layer), true) || bp_set_pdb_error(error);
}
