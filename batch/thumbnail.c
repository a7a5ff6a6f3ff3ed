#include "batch/thumbnail.h"

#include "engine/samples.h"

#define BACKGROUND_INTENSITY 0.8f /* transparent pixels are composited over it */

typedef struct {
    const BpImage *image;
    int factor;
    BpImage shape;
} Downsampling;

/* The mean of a block of pixels, from 0 to 1; NaN if none is finite. */
static inline float compute_block_mean(const Downsampling *downsampling, BpSample sample, int x, int y, int channel)
{
    const BpImage *image = downsampling->image;
    const int channels = bp_image_get_channel_count(image);
    const float scale = 1 / bp_get_full_scale(sample);
    float sum = 0, count = 0;
    for (int row = y * downsampling->factor; row < MIN((y + 1) * downsampling->factor, image->height); row++)
        for (int column = x * downsampling->factor; column < MIN((x + 1) * downsampling->factor, image->width);
             column++) {
            size_t pixel = ((size_t)row * image->width + column) * channels;
            float value = bp_load_sample(image->pixels, pixel + channel, sample) * scale;
            if (image->has_alpha)
                value = BACKGROUND_INTENSITY + (value - BACKGROUND_INTENSITY) *
                                                   bp_load_sample(image->pixels, pixel + channels - 1, sample) *
                                                   scale;
            sum += isfinite(value) ? value : 0;
            count += isfinite(value) ? 1 : 0;
        }
    return sum / count;
}

static float *compute_block_means(const Downsampling *downsampling)
{
    float *means = g_new0(float, bp_image_get_bytes(&downsampling->shape)), *mean = means;
    for (int y = 0; y < downsampling->shape.height; y++)
        for (int x = 0; x < downsampling->shape.width; x++)
            for (int c = 0; c < downsampling->shape.colours; c++)
                *mean++ = downsampling->image->sample == BP_U8
                              ? compute_block_mean(downsampling, BP_U8, x, y, c)
                              : compute_block_mean(downsampling, downsampling->image->sample, x, y, c);
    return means;
}

static void render_intensities(const Downsampling *downsampling, BpResultKind kind, uint8_t *bytes)
{
    const size_t count = bp_image_get_bytes(&downsampling->shape);
    g_autofree float *means = compute_block_means(downsampling);
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = means[i] < low ? means[i] : low;
        high = means[i] > high ? means[i] : high;
    }
    bool is_displayable = downsampling->image->colours == downsampling->shape.colours && low > -1 && high < 2;
    bool keeps_range =
        kind == BP_RESULT_IMAGE ? is_displayable : kind == BP_RESULT_LINES && downsampling->factor == 1;
    if (keeps_range || !(high > low)) {
        low = 0;
        high = 1;
    }
    for (size_t i = 0; i < count; i++) {
        float intensity = (means[i] - low) / (high - low);
        bp_store_sample(bytes, i, BP_U8, intensity > 0 ? UINT8_MAX * MIN(intensity, 1) : 0);
    }
}

static void render_labels(const Downsampling *downsampling, uint8_t *bytes)
{
    for (int y = 0; y < downsampling->shape.height; y++)
        for (int x = 0; x < downsampling->shape.width; x++) {
            size_t pixel = ((size_t)y * downsampling->image->width + x) * downsampling->factor;
            uint32_t colour = 0x9e3779b1U * (uint32_t)bp_load_sample(downsampling->image->pixels, pixel,
                                                                     downsampling->image->sample);
            for (int c = 1; c <= 3; c++)
                *bytes++ = colour ? 48 + (colour >> 8 * c & 0xff) * 3 / 4 : 0;
        }
}

BpImage *bp_make_thumbnail(const BpImage *image, BpResultKind kind, int max_side, GError **error)
{
    int factor = bp_div_up(MAX(image->width, image->height), max_side);
    Downsampling downsampling = {image, factor,
                                 (BpImage){bp_div_up(image->width, factor), bp_div_up(image->height, factor),
                                           kind == BP_RESULT_LABELS || image->colours == 3 ? 3 : 1, false, BP_U8}};
    BpImage *thumbnail = bp_image_new(&downsampling.shape, error);
    if (thumbnail && kind == BP_RESULT_LABELS)
        render_labels(&downsampling, thumbnail->pixels);
    else if (thumbnail)
        render_intensities(&downsampling, kind, thumbnail->pixels);
    return thumbnail;
}
