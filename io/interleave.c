#include "io/interleave.h"

#include "filters/common/nodata.h"
#include "io/bands.h"

/* The steps count samples. */
static void copy_samples(void *to, size_t to_step, const void *from, size_t from_step, size_t count,
                         BpSample sample)
{
    for (size_t i = 0; i < count; i++) {
        if (sample == BP_U8)
            ((uint8_t *)to)[i * to_step] = ((const uint8_t *)from)[i * from_step];
        else if (sample == BP_U16)
            ((uint16_t *)to)[i * to_step] = ((const uint16_t *)from)[i * from_step];
        else
            ((uint32_t *)to)[i * to_step] = ((const uint32_t *)from)[i * from_step];
    }
}

static void *get_sample_address(const BpImage *image, int channel, int y)
{
    return (char *)image->pixels + y * bp_image_get_row_bytes(image) + channel * bp_get_sample_size(image->sample);
}

BpScene *bp_deinterleave(const BpImage *image, GError **error)
{
    g_autoptr(BpScene) scene = bp_scene_new(image->width, image->height);
    int channels = bp_image_get_channel_count(image);
    for (int c = 0; c < channels; c++)
        if (!bp_scene_add_band(scene, "", image->sample, error))
            return nullptr;
    for (int y = 0; y < image->height; y++)
        for (int c = 0; c < channels; c++)
            copy_samples(get_sample_address(&bp_scene_get_band(scene, c)->image, 0, y), 1,
                         get_sample_address(image, c, y), channels, image->width, image->sample);
    return g_steal_pointer(&scene);
}

typedef struct {
    const BpImage *image;
    int channel;
} ChannelView;

static bool copy_channel_rows(void *data, int top, int rows, void *pixels, GError **)
{
    const ChannelView *view = data;
    const BpImage *image = view->image;
    copy_samples(pixels, 1, get_sample_address(image, view->channel, top), bp_image_get_channel_count(image),
                 (size_t)image->width * rows, image->sample);
    return true;
}

void bp_scene_view_channels(BpScene *scene, const BpImage *image)
{
    for (int c = 0; c < bp_scene_get_band_count(scene); c++) {
        BpBand *band = bp_scene_get_band(scene, c);
        band->image.sample = image->sample;
        band->compute = copy_channel_rows;
        band->user_data = g_memdup2(&(ChannelView){image, c}, sizeof(ChannelView));
        band->free_user_data = g_free;
    }
}

#define STRIP_BYTES (4 << 20)

static bool interleave_rows(BpImage *image, int channel, const BpBand *band, int top, int rows, void *scratch,
                            GError **error)
{
    BpBand strip = *band;
    if (!(strip.image.pixels = (void *)bp_band_get_rows(band, top, rows, scratch, error)))
        return false;
    size_t count = (size_t)image->width * rows;
    void *to = get_sample_address(image, channel, top);
    if (image->sample != BP_F32 || (band->image.sample == BP_F32 && isnan(band->nodata)))
        copy_samples(to, image->colours, strip.image.pixels, 1, count, image->sample);
    else
        for (size_t i = 0; i < count; i++)
            ((float *)to)[i * image->colours] = (float)bp_band_get_value(&strip, i, band->nodata);
    return true;
}

BpImage *bp_interleave(const BpScene *scene, BpSample sample, GError **error)
{
    BpImage shape = {scene->width, scene->height, bp_scene_get_band_count(scene), false, sample};
    g_autoptr(BpImage) image = bp_image_new(&shape, error);
    if (!image)
        return nullptr;
    int height = (int)MAX(STRIP_BYTES / bp_image_get_row_bytes(image), 1);
    g_autofree void *scratch = g_new(float, (size_t)shape.width *height);
    for (int top = 0; top < shape.height; top += height)
        for (int c = 0; c < shape.colours; c++)
            if (!interleave_rows(image, c, bp_scene_get_band(scene, c), top, MIN(height, shape.height - top),
                                 scratch, error))
                return nullptr;
    return g_steal_pointer(&image);
}

BpImage *bp_interleave_with_nan(BpScene *scene, bool has_alpha, GError **error)
{
    BpSample sample = bp_scene_get_band(scene, 0)->image.sample;
    for (int i = 0; sample != BP_F32 && i < bp_scene_get_band_count(scene); i++)
        if (bp_scene_get_band(scene, i)->image.sample != sample ||
            bp_band_contains_nodata(bp_scene_get_band(scene, i)))
            sample = BP_F32;
    BpBand *first = bp_scene_get_band(scene, 0);
    if (bp_scene_get_band_count(scene) == 1 && sample == first->image.sample &&
        (sample != BP_F32 || isnan(first->nodata))) {
        BpImage *image = g_memdup2(&first->image, sizeof *image);
        first->image.pixels = nullptr;
        return image;
    }
    BpImage *image = bp_interleave(scene, sample, error);
    if (image) {
        image->colours -= has_alpha;
        image->has_alpha = has_alpha;
    }
    return image;
}
