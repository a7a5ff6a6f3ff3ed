#include "io/input.h"

#include "engine/pool.h"
#include "filters/calibrate/sensors/product.h"
#include "filters/common/nodata.h"
#include "io/bands.h"
#include "io/decoder.h"
#include "io/interleave.h"
#include "io/modules.h"
#include "io/scenes.h"
#include "io/transforms.h"

#include <glib/gi18n-lib.h>

void bp_io_set_threads(int threads)
{
    if (bp_load_libvips(nullptr))
        bp_load_libvips(nullptr)->set_threads(threads);
}

/* The decoder owns the header and the rank tables of a single file. */
void bp_input_free(BpInput *input)
{
    if (input->decoder)
        bp_decoder_free(input->decoder);
    else
        g_clear_pointer(&input->storage.header, bp_scene_free);
    bp_image_free(input->storage.mask);
    bp_image_free(input->stack);
    g_free(input->name);
    g_free(input);
}

static bool open_file(BpInput *input, const char *path, GError **error)
{
    bool is_perceptual = input->options.values == BP_VALUES_PERCEPTUAL;
    BpDecodeOptions options = {is_perceptual ? BP_PALETTE_COLOURS : BP_PALETTE_CLASSES_OR_COLOURS,
                               .accepts_ranks = input->options.accepts_ranks,
                               .detects_fill = input->options.detects_fill, .is_perceptual = is_perceptual};
    const BpDecoder *decoder = input->decoder = bp_decoder_open(path, options, error);
    if (!decoder) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    input->shape = decoder->shape;
    input->storage.header = decoder->header;
    input->storage.encoding = decoder->encoding;
    input->storage.has_missing_pixels = decoder->has_missing_pixels;
    input->storage.has_band_names = decoder->file->has_gdal_metadata;
    return true;
}

static bool read_stack(BpInput *input, const char *const *paths, int path_count, GError **error)
{
    BpStorage *storage = &input->storage;
    bool is_uniform;
    BpScene *scene = storage->header =
        bp_scene_read_stack(paths, path_count, &storage->encoding, &is_uniform, error);
    if (!scene)
        return false;
    if (!is_uniform && input->options.values == BP_VALUES_PERCEPTUAL) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("%s: the depths of its bands differ"), input->name);
        return false;
    }
    if (!(input->stack = bp_interleave_with_nan(scene, false, error)))
        return false;
    input->shape = *input->stack;
    storage->has_band_names = true;
    if (input->shape.sample != BP_F32) /* even if nodata values differ, since no pixel has one */
        storage->encoding.sample = (BpFileSample)input->shape.sample;
    storage->has_missing_pixels =
        !isnan(storage->encoding.nodata) || input->shape.sample != bp_get_memory_sample(storage->encoding.sample);
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        g_clear_pointer(&bp_scene_get_band(scene, i)->image.pixels, bp_pool_free);
    bp_pool_trim();
    return true;
}

/* Samples with a profile other than sRGB's become floats, which keep the colours outside sRGB. */
static bool plan_colour_conversion(BpInput *input, GError **error)
{
    BpStorage *storage = &input->storage;
    GBytes *profile = storage->header->metadata.profile;
    if (!profile || (storage->encoding.sample > BP_FILE_F32 && storage->encoding.sample != BP_FILE_F64))
        return true;
    const BpVips *vips = bp_load_libvips(error);
    if (!vips || !(storage->space = vips->find_space(profile, input->shape.colours)))
        return vips;
    input->shape.sample = BP_F32;

    /* In libvips' pipeline, the conversion overlaps with decoding. */
    BpDecoder *decoder = input->decoder;
    return !decoder || !decoder->pipeline ||
           vips->append_srgb_conversion(&decoder->pipeline, &decoder->shape, storage->space, error);
}

static bool plan_perceptual_values(BpInput *input, GError **error)
{
    BpScene *header = input->storage.header;
    if (input->shape.colours > 3 && input->storage.encoding.starts_with_rgb) {
        g_ptr_array_add(header->warnings,
                        g_strdup_printf(_("%s: this filter takes the first three of its %d bands, as RGB"),
                                        input->name, input->shape.colours));
        input->shape.colours = 3;
    }
    if (input->shape.colours != 1 && input->shape.colours != 3) {
        g_set_error(error, BP_ERROR, BP_ERROR_INPUT, _("it has %d bands, and this filter takes grey or RGB"),
                    input->shape.colours);
        return false;
    }
    input->shape.sample = input->shape.sample == BP_U32 ? BP_F32 : input->shape.sample;
    return plan_colour_conversion(input, error);
}

BpInput *bp_input_open(const char *const *paths, int path_count, BpReadOptions options, GError **error)
{
    g_autoptr(BpInput) input = g_new(BpInput, 1);
    *input = (BpInput){path_count == 1 ? g_strdup(paths[0])
                                       : g_strdup_printf(_("the stack that begins with %s"), paths[0]),
                       .storage = {.values = options.values}, .options = options};
    if (!(path_count == 1 ? open_file(input, paths[0], error) : read_stack(input, paths, path_count, error)))
        return nullptr;
    if (options.values == BP_VALUES_STORED || plan_perceptual_values(input, error))
        return g_steal_pointer(&input);
    g_prefix_error(error, "%s: ", input->name);
    return nullptr;
}

size_t bp_input_estimate_size(const BpInput *input)
{
    BpImage shape = input->shape;
    shape.sample = input->storage.has_missing_pixels ? BP_F32 : shape.sample;
    return bp_image_get_bytes(&shape);
}

/* Landsat and Sentinel-2 mark their fill with 0, and often have no tag that says so. */
static bool is_raw_product(const BpScene *header)
{
    g_autoptr(GPtrArray) dependencies = g_ptr_array_new_with_free_func(g_free);
    bool has_fill = bp_georeference_is_known(&header->georeference);
    for (int i = 0; has_fill && i < bp_scene_get_band_count(header); i++)
        has_fill = bp_band_has_product_fill(bp_scene_get_band(header, i), dependencies);
    return has_fill;
}

/* The fill value that `samples` contain although the file has no nodata, or NaN. */
static double detect_fill(const BpStorage *storage, const BpImage *samples)
{
    if (!isnan(storage->encoding.nodata) || storage->encoding.rank_tables || storage->space)
        return NAN;
    if (samples->sample == BP_F32)
        return bp_band_detect_fill(&(BpBand){*samples, NAN});
    return is_raw_product(storage->header) && bp_band_contains_nodata(&(BpBand){*samples, 0}) ? 0 : NAN;
}

/* Replaces an untagged fill value with NaN, and makes it the nodata of results. */
static bool mask_fill(BpInput *input, BpImage **image, GError **error)
{
    BpStorage *storage = &input->storage;
    BpImage samples = {(*image)->width * bp_image_get_channel_count(*image),
                       (*image)->height,
                       1,
                       false,
                       (*image)->sample,
                       (*image)->pixels};
    const float fill = (float)detect_fill(storage, &samples);
    if (isnan(fill))
        return true;
    if (samples.sample != BP_F32 && !bp_image_replace(image, bp_rescale(*image, BP_F32, 1, 0, error)))
        return false;
    bp_replace_with_nan(*image, fill);
    storage->encoding.nodata = fill;
    return true;
}

/* `is_srgb` says that libvips has scaled and converted the samples already. */
static bool make_perceptual(const BpInput *input, BpImage **image, bool is_srgb, GError **error)
{
    if ((*image)->colours != input->shape.colours && !bp_image_replace(image, bp_extract_rgb(*image, error)))
        return false;
    if (is_srgb)
        return true;
    BpSample sample = (*image)->sample == BP_U32 ? BP_F32 : (*image)->sample;
    double gain = bp_get_full_scale_double(sample) / bp_get_white_level(&input->storage.encoding);
    if (gain != 1 && !bp_image_replace(image, bp_rescale(*image, sample, gain, 0, error)))
        return false;
    const Babl *space = input->storage.space;
    return !space || bp_image_replace(image, bp_convert_colours(*image, space, BP_F32, nullptr, error));
}

static bool prepare_pixels(BpInput *input, BpImage **image, GError **error)
{
    const BpDecoder *decoder = input->decoder;
    BpStorage *storage = &input->storage;
    bool had_nodata = !isnan(storage->encoding.nodata);
    if (decoder)
        storage->encoding = decoder->encoding;
    if (input->options.detects_fill && !mask_fill(input, image, error))
        return false;
    if (!had_nodata && !isnan(storage->encoding.nodata)) {
        storage->has_missing_pixels = true;
        g_ptr_array_add(storage->header->warnings, g_strdup_printf(_("%s: %g is taken as its nodata value"),
                                                                   input->name, storage->encoding.nodata));
    }
    if ((storage->has_missing_pixels || bp_georeference_is_known(&storage->header->georeference)) &&
        !bp_find_nan_mask(*image, &storage->mask, error))
        return false;
    bool is_srgb = storage->space && decoder && decoder->id == BP_DECODER_LIBVIPS;
    return storage->values == BP_VALUES_STORED || make_perceptual(input, image, is_srgb, error);
}

BpImage *bp_input_read(BpInput *input, GError **error)
{
    g_autoptr(BpImage) image =
        input->decoder ? bp_decoder_read_image(input->decoder, error) : g_steal_pointer(&input->stack);
    if (image && prepare_pixels(input, &image, error))
        return g_steal_pointer(&image);
    g_prefix_error(error, "%s: ", input->name);
    return nullptr;
}
