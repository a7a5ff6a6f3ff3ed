#include "io/transforms.h"

#include "engine/double-samples.h"
#include "io/modules.h"

static size_t count_samples(const BpImage *image)
{
    return bp_image_get_area(image) * bp_image_get_channel_count(image);
}

void bp_invert(BpImage *image, double white_level)
{
    for (size_t pixel = 0; pixel < count_samples(image); pixel += bp_image_get_channel_count(image))
        for (size_t i = pixel; i < pixel + image->colours; i++)
            bp_store_double(image->pixels, image->sample, i,
                            white_level - bp_load_double(image->pixels, image->sample, i));
}

void bp_unpremultiply(BpImage *image, double white_level)
{
    for (size_t pixel = 0; pixel < count_samples(image); pixel += bp_image_get_channel_count(image)) {
        double alpha = bp_load_double(image->pixels, image->sample, pixel + image->colours);
        for (size_t i = pixel; alpha > 0 && i < pixel + image->colours; i++) {
            double value = bp_load_double(image->pixels, image->sample, i) * white_level / alpha;
            bp_store_double(image->pixels, image->sample, i,
                            image->sample == BP_F32 ? value : MIN(value + .5, white_level));
        }
    }
}

void bp_replace_with_nan(BpImage *image, float value)
{
    float *samples = image->pixels;
    for (size_t i = 0, count = count_samples(image); i < count; i++)
        samples[i] = samples[i] == value ? NAN : samples[i];
}

void bp_avoid_nodata(BpImage *image, double nodata, double white_level)
{
    const bool is_lowest = nodata == 0 && !isnan(white_level), is_highest = nodata == white_level;
    const float below = (float)(nodata + (is_lowest ? 1 : -1)), above = (float)(nodata + (is_highest ? -1 : 1));
    float *samples = image->pixels;
    for (size_t i = 0, count = count_samples(image); i < count; i++)
        if (fabs(samples[i] - nodata) <= .5)
            samples[i] = samples[i] < nodata ? below : above;
}

BpImage *bp_orient(const BpImage *image, int orientation, GError **error)
{
    bool is_transposed = orientation >= 5;
    bool flips_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    bool flips_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    BpImage shape = *image;
    shape.width = is_transposed ? image->height : image->width;
    shape.height = is_transposed ? image->width : image->height;
    BpImage *upright = bp_image_new(&shape, error);

    size_t pixel_size = bp_image_get_row_bytes(image) / image->width;
    const char *pixel = image->pixels;
    for (size_t row = 0; upright && row < (size_t)image->height; row++)
        for (size_t column = 0; column < (size_t)image->width; column++, pixel += pixel_size) {
            size_t x = flips_x ? image->width - 1 - column : column, y = flips_y ? image->height - 1 - row : row;
            size_t index = is_transposed ? x * shape.width + y : y * shape.width + x;
            memcpy((char *)upright->pixels + index * pixel_size, pixel, pixel_size);
        }
    return upright;
}

BpImage *bp_extract_rgb(const BpImage *image, GError **error)
{
    BpImage *rgb = bp_image_new(&(BpImage){image->width, image->height, 3, image->has_alpha, image->sample}, error);
    size_t size = bp_get_sample_size(image->sample);
    for (size_t pixel = 0; rgb && pixel < bp_image_get_area(image); pixel++) {
        const char *from = (const char *)image->pixels + pixel * bp_image_get_channel_count(image) * size;
        char *to = (char *)rgb->pixels + pixel * bp_image_get_channel_count(rgb) * size;
        memcpy(to, from, 3 * size);
        memcpy(to + 3 * size, from + image->colours * size, image->has_alpha * size);
    }
    return rgb;
}

BpImage *bp_convert_colours(const BpImage *image, const Babl *from_space, BpSample sample, const Babl *to_space,
                            GError **error)
{
    const BpVips *vips = bp_load_libvips(error);
    BpImage shape = {image->width, image->height, MIN(image->colours, 3), image->has_alpha, sample};
    g_autoptr(BpImage) copy = vips ? bp_image_new(&shape, error) : nullptr;
    return copy && vips->convert_colours(copy, to_space, image, from_space, error) ? g_steal_pointer(&copy)
                                                                                   : nullptr;
}

/* Inlined with constant types, so that it vectorises. */
[[gnu::always_inline]] static inline void rescale_samples(void *restrict to, BpSample to_type,
                                                          const void *restrict from, BpSample from_type,
                                                          size_t count, double gain, double missing)
{
    const double maximum = bp_get_full_scale_double(to_type);
    for (size_t i = 0; i < count; i++) {
        double value = bp_load_double(from, from_type, i) * gain;
        if (to_type != BP_F32)
            value = isnan(value) ? missing : CLAMP(value + .5, 0, maximum);
        bp_store_double(to, to_type, i, value);
    }
}

BpImage *bp_rescale(const BpImage *image, BpSample sample, double gain, double missing, GError **error)
{
    BpImage *copy =
        bp_image_new(&(BpImage){image->width, image->height, image->colours, image->has_alpha, sample}, error);
    if (!copy)
        return nullptr;
    size_t count = count_samples(image);
    if (image->sample == BP_F32 && sample == BP_F32)
        rescale_samples(copy->pixels, BP_F32, image->pixels, BP_F32, count, gain, missing);
    else if (image->sample == BP_F32 && sample == BP_U16)
        rescale_samples(copy->pixels, BP_U16, image->pixels, BP_F32, count, gain, missing);
    else if (image->sample == BP_F32 && sample == BP_U8)
        rescale_samples(copy->pixels, BP_U8, image->pixels, BP_F32, count, gain, missing);
    else if (image->sample == BP_U8 && sample == BP_U8)
        rescale_samples(copy->pixels, BP_U8, image->pixels, BP_U8, count, gain, missing);
    else if (image->sample == BP_U16 && sample == BP_U16)
        rescale_samples(copy->pixels, BP_U16, image->pixels, BP_U16, count, gain, missing);
    else
        rescale_samples(copy->pixels, sample, image->pixels, image->sample, count, gain, missing);
    return copy;
}

bool bp_find_nan_mask(const BpImage *image, BpImage **mask, GError **error)
{
    const float *samples = image->pixels;
    const int channel_count = bp_image_get_channel_count(image);
    for (size_t pixel = 0, area = image->sample == BP_F32 ? bp_image_get_area(image) : 0; pixel < area; pixel++) {
        bool is_missing = false;
        for (int c = 0; c < channel_count; c++)
            is_missing |= isnan(samples[pixel * channel_count + c]) != 0;
        if (!is_missing)
            continue;
        if (!*mask) {
            if (!(*mask = bp_image_new(&(BpImage){image->width, image->height, 1, false, BP_U8}, error)))
                return false;
            memset((*mask)->pixels, UINT8_MAX, area);
        }
        ((uint8_t *)(*mask)->pixels)[pixel] = 0;
    }
    return true;
}
