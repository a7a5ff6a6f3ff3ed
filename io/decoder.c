#include "io/decoder.h"

#include "engine/pool.h"
#include "io/bands.h"
#include "io/codecs.h"
#include "io/interleave.h"
#include "io/modules.h"
#include "io/pixel-size.h"
#include "io/transforms.h"

#include <glib/gi18n-lib.h>

void bp_decoder_free(BpDecoder *decoder)
{
    if (decoder->pipeline)
        bp_load_libvips(nullptr)->close(decoder->pipeline);
    g_clear_pointer(&decoder->encoding.rank_tables, g_ptr_array_unref);
    g_clear_pointer(&decoder->header, bp_scene_free);
    g_clear_pointer(&decoder->file, bp_image_file_free);
    g_free(decoder);
}

static BpGeoRequest make_gdal_request(const BpDecoder *decoder)
{
    const BpImageFile *file = decoder->file;
    return (BpGeoRequest){
        .path = file->path,
        .name = file->name,
        .type = file->type,
        .is_cmyk = file->tiff.is_cmyk,
        .palette = decoder->options.palette,
        .keeps_alpha = true,
        .is_perceptual = decoder->options.is_perceptual,
        .detects_fill = decoder->options.detects_fill,
        .accepts_ranks = decoder->options.accepts_ranks,
    };
}

static int get_orientation(const BpImageFile *file)
{
    return file->is_measured ? ORIENTATION_TOPLEFT : MAX(file->tiff.orientation, ORIENTATION_TOPLEFT);
}

/* Whether the samples that GDAL returns need more than interleaving. */
static bool needs_transforms(const BpImageFile *file)
{
    return bp_image_file_is_inverted(file) || file->tiff.is_premultiplied || file->tiff.is_cmyk ||
           get_orientation(file) != ORIENTATION_TOPLEFT;
}

static bool has_bands_from_gdal(const BpDecoder *decoder)
{
    return decoder->options.needs_bands && bp_image_file_suits(decoder->file, BP_DECODER_GDAL) &&
           !needs_transforms(decoder->file);
}

/* Sets `decoder->id` too, if GDAL is the better decoder. libvips is quicker only for plain RGB. */
static bool read_gdal_header(BpDecoder *decoder, GError **error)
{
    BpImageFile *file = decoder->file;
    BpGeoRequest request = make_gdal_request(decoder);
    request.is_header_only = true;
    BpGeoLayout layout;
    BpScene *header = decoder->header = bp_geo_read_with(&request, &layout, nullptr, error);
    if (!header)
        return false;
    if (layout.has_alpha)
        g_ptr_array_set_size(header->bands, bp_scene_get_band_count(header) - 1);

    file->is_measured = bp_georeference_is_known(&header->georeference) ||
                        bp_metadata_has_sensor_model(&header->metadata) ||
                        (layout.has_missing_pixels && file->type == BP_FILE_TIFF);
    bool is_exact = bp_image_file_suits(file, BP_DECODER_GDAL);
    bool is_plain = header->is_colour && file->tiff.photometric != PHOTOMETRIC_PALETTE;
    if (layout.has_missing_pixels || has_bands_from_gdal(decoder) || (is_exact && !is_plain))
        decoder->id = is_exact || file->type != BP_FILE_TIFF ? BP_DECODER_GDAL : decoder->id;
    if (decoder->id != BP_DECODER_GDAL)
        return true;

    decoder->encoding = layout.encoding;
    decoder->has_missing_pixels = layout.has_missing_pixels;
    bool is_transposed = get_orientation(file) >= ORIENTATION_LEFTTOP;
    decoder->shape =
        (BpImage){is_transposed ? header->height : header->width, is_transposed ? header->width : header->height,
                  file->tiff.is_cmyk ? 3 : bp_scene_get_band_count(header), layout.has_alpha,
                  bp_get_memory_sample(layout.encoding.sample)};
    return true;
}

/* GDAL is loaded only if it decodes the file, or the file has metadata for it. */
static bool choose_decoder(BpDecoder *decoder, GPtrArray *warnings, GError **error)
{
    const BpImageFile *file = decoder->file;
    while (!bp_image_file_suits(file, decoder->id))
        decoder->id++;
    if (decoder->id == BP_DECODER_GDAL)
        return read_gdal_header(decoder, error);
    if (!file->has_gdal_metadata && !has_bands_from_gdal(decoder))
        return true;

    g_autoptr(GError) cause = nullptr;
    if (bp_geo_get_version(&cause) && read_gdal_header(decoder, &cause))
        return true;
    if (bp_geo_get_version(nullptr) && bp_image_file_suits(file, BP_DECODER_GDAL)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (file->has_gdal_metadata)
        g_ptr_array_add(warnings, g_strdup_printf(_("%s: its georeference and nodata are ignored: %s"), file->name,
                                                  cause->message));
    return true;
}

/* For the decoders other than GDAL. */
static bool read_image_header(BpDecoder *decoder, BpImageHeader *header, GError **error)
{
    if (!bp_codecs[decoder->id].read_header(decoder, header, error))
        return false;
    decoder->shape = header->shape;
    bool is_colour = header->shape.colours == 3 && decoder->file->tiff.photometric != PHOTOMETRIC_MINISBLACK;
    decoder->encoding = (BpEncoding){header->sample, header->white_level, NAN, is_colour};
    return header->shape.colours <= BP_MAX_BANDS || bp_reject_band_count(header->shape.colours, error);
}

static bool can_fall_back_to_gdal(const BpDecoder *decoder)
{
    return decoder->file->tiff.channel_count && !decoder->pipeline && bp_geo_get_version(nullptr);
}

/* libvips rejects some valid TIFF files from their header, such as those with tiles much larger than the image. */
static bool read_header(BpDecoder *decoder, BpImageHeader *header, GError **error)
{
    g_autoptr(GError) cause = nullptr;
    if (decoder->id == BP_DECODER_GDAL || read_image_header(decoder, header, &cause))
        return true;
    if (can_fall_back_to_gdal(decoder)) {
        decoder->id = BP_DECODER_GDAL;
        g_clear_pointer(&decoder->header, bp_scene_free);
        return read_gdal_header(decoder, error);
    }
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

/* Makes the header describe the decoded image. GDAL's bands differ from it where colours are converted. */
static void complete_header(BpDecoder *decoder)
{
    const BpImage *shape = &decoder->shape;
    BpScene *header = decoder->header = decoder->header ?: bp_scene_new(shape->width, shape->height);
    header->width = shape->width;
    header->height = shape->height;
    if (bp_scene_get_band_count(header) == shape->colours)
        return;
    g_ptr_array_set_size(header->bands, 0);
    for (int i = 0; i < shape->colours; i++)
        bp_scene_add_computed_band(header, "", shape->sample, nullptr, nullptr, nullptr);
    header->is_colour = decoder->encoding.starts_with_rgb |= decoder->file->tiff.is_cmyk;
    bp_bands_set_source_path(header, decoder->file->name);
}

BpDecoder *bp_decoder_open(const char *path, BpDecodeOptions options, GError **error)
{
    g_autoptr(BpDecoder) decoder =
        g_memdup2(&(BpDecoder){bp_image_file_open(path, error), options}, sizeof *decoder);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_auto(BpImageHeader) header = {};
    if (!decoder->file || !choose_decoder(decoder, warnings, error) || !read_header(decoder, &header, error))
        return nullptr;
    complete_header(decoder);

    BpMetadata *metadata = &decoder->header->metadata;
    g_auto(BpMetadata) tiff_metadata = bp_metadata_copy(&decoder->file->metadata);
    if (decoder->file->tiff.is_cmyk || decoder->file->tiff.photometric > PHOTOMETRIC_YCBCR)
        g_clear_pointer(&tiff_metadata.profile,
                        g_bytes_unref); /* it describes the colours before their conversion */
    if (get_orientation(decoder->file) >= ORIENTATION_LEFTTOP) {
        tiff_metadata.resolution[0] = decoder->file->metadata.resolution[1];
        tiff_metadata.resolution[1] = decoder->file->metadata.resolution[0];
    }
    bp_metadata_merge(metadata, &tiff_metadata);
    bp_metadata_merge(metadata, &header.metadata);
    if (bp_is_placeholder_resolution(metadata->resolution[0]) &&
        bp_is_placeholder_resolution(metadata->resolution[1]))
        metadata->resolution[0] = metadata->resolution[1] = 0;

    bp_warn_of_pages(warnings, path, decoder->file->tiff.page_count ?: header.page_count);
    if (header.skipped_channel_count)
        g_ptr_array_add(warnings, g_strdup_printf(_("%s: its colours were read, and not its %d other channels"),
                                                  path, header.skipped_channel_count));
    g_ptr_array_extend_and_steal(decoder->header->warnings, g_steal_pointer(&warnings));
    return g_steal_pointer(&decoder);
}

/* Moves what only reading the pixels reveals, classes and warnings, to the header. */
static BpScene *read_gdal_bands(BpDecoder *decoder, GError **error)
{
    BpGeoRequest request = make_gdal_request(decoder);
    request.keeps_alpha = !has_bands_from_gdal(decoder);
    BpGeoLayout layout;
    g_autoptr(BpScene) scene = bp_geo_read_with(&request, &layout, nullptr, error);
    if (!scene)
        return nullptr;
    decoder->encoding = layout.encoding;
    decoder->encoding.starts_with_rgb |= decoder->file->tiff.is_cmyk;
    for (guint i = 0; i < scene->warnings->len; i++)
        if (!g_ptr_array_find_with_equal_func(decoder->header->warnings, scene->warnings->pdata[i], g_str_equal,
                                              nullptr))
            g_ptr_array_add(decoder->header->warnings, g_strdup(scene->warnings->pdata[i]));
    BpBand *first = bp_scene_get_band(decoder->header, 0);
    g_clear_pointer(&first->classes, g_array_unref);
    first->classes = bp_classes_copy(bp_scene_get_band(scene, 0)->classes);
    return bp_bands_apply_colour_nodata(scene, error) ? g_steal_pointer(&scene) : nullptr;
}

static BpImage *convert_cmyk(const BpImage *inks, GBytes *profile, GError **error)
{
    const BpVips *vips = bp_load_libvips(error);
    return vips ? bp_convert_colours(inks, vips->find_space(profile, inks->colours), inks->sample, nullptr, error)
                : nullptr;
}

static BpImage *read_gdal_image(BpDecoder *decoder, GError **error)
{
    const BpImageFile *file = decoder->file;
    g_autoptr(BpScene) scene = read_gdal_bands(decoder, error);
    for (int i = 0; scene && file->tiff.is_cmyk && i < bp_scene_get_band_count(scene); i++)
        bp_scene_get_band(scene, i)->nodata = NAN; /* no ink is paper */
    g_autoptr(BpImage) image = scene ? bp_interleave_with_nan(scene, decoder->shape.has_alpha, error) : nullptr;
    g_clear_pointer(&scene, bp_scene_free);
    bp_pool_trim();
    if (!image)
        return nullptr;

    double white_level = bp_get_white_level(&decoder->encoding);
    if (file->tiff.is_premultiplied && image->has_alpha)
        bp_unpremultiply(image, white_level);
    if (bp_image_file_is_inverted(file))
        bp_invert(image, white_level);
    if (file->tiff.is_cmyk && !bp_image_replace(&image, convert_cmyk(image, file->metadata.profile, error)))
        return nullptr;
    int orientation = get_orientation(file);
    return orientation == ORIENTATION_TOPLEFT ? g_steal_pointer(&image) : bp_orient(image, orientation, error);
}

/* libvips also fails on some valid strips and tiles, such as a last tile that ends with the image. */
static BpImage *retry_with_gdal(BpDecoder *decoder)
{
    if (!can_fall_back_to_gdal(decoder))
        return nullptr;
    decoder->id = BP_DECODER_GDAL;
    g_autoptr(BpImage) image = read_gdal_image(decoder, nullptr);
    return image && image->colours == decoder->shape.colours && image->has_alpha == decoder->shape.has_alpha
               ? g_steal_pointer(&image)
               : nullptr;
}

BpImage *bp_decoder_read_image(BpDecoder *decoder, GError **error)
{
    if (decoder->id == BP_DECODER_GDAL)
        return read_gdal_image(decoder, error);
    g_autoptr(BpImage) image = bp_image_new(&decoder->shape, error);
    g_autoptr(GError) cause = nullptr;
    if (!image || bp_codecs[decoder->id].decode(decoder, image, &cause))
        return g_steal_pointer(&image);
    g_clear_pointer(&image, bp_image_free);
    if (cause->code != BP_ERROR_INPUT || !(image = retry_with_gdal(decoder)))
        g_propagate_error(error, g_steal_pointer(&cause));
    return g_steal_pointer(&image);
}

static BpScene *split_image(BpDecoder *decoder, GError **error)
{
    g_autoptr(BpImage) image = bp_decoder_read_image(decoder, error);
    g_autoptr(BpScene) scene = image ? bp_deinterleave(image, error) : nullptr;
    if (!scene || (image->has_alpha && !bp_bands_apply_alpha(scene, error)))
        return nullptr;
    for (int i = 0; i < bp_scene_get_band_count(scene); i++) {
        bp_band_copy_metadata(bp_scene_get_band(scene, i), bp_scene_get_band(decoder->header, i));
        bp_scene_get_band(scene, i)->nodata = NAN;
    }
    return g_steal_pointer(&scene);
}

BpScene *bp_decoder_read_bands(BpDecoder *decoder, GError **error)
{
    g_autoptr(BpScene) bands = decoder->id == BP_DECODER_GDAL && has_bands_from_gdal(decoder)
                                   ? read_gdal_bands(decoder, error)
                                   : split_image(decoder, error);
    if (!bands)
        return nullptr;
    BpScene *scene = g_steal_pointer(&decoder->header);
    g_ptr_array_unref(scene->bands);
    scene->bands = g_ptr_array_ref(bands->bands);
    return scene;
}
