/* From a dataset to a scene. */
#include "engine/backends.h"
#include "engine/pool.h"
#include "filters/common/nodata.h"
#include "io/bands.h"
#include "io/gdal/parts.h"

#include <float.h>

/* As the band's pixels have it, or NaN if none can. */
static double fit_nodata(double nodata, BpSample sample)
{
    if (sample == BP_F32)
        return fabs(nodata) <= FLT_MAX ? (float)nodata : NAN;
    return nodata == floor(nodata) && nodata >= 0 && nodata <= bp_get_full_scale_double(sample) ? nodata : NAN;
}

static BpSample choose_memory_sample(const BpBandLayout *layout, const BpGeoRequest *request)
{
    bool needs_ranks = layout->type == GDT_UInt32 && layout->summary.has_missing_pixels && request->accepts_ranks;
    return needs_ranks ? BP_F32 : bp_get_memory_sample(bp_gdal_get_file_sample(layout->type));
}

static BpScene *describe_dataset(const BpSource *source, const BpBandLayout *layout, const BpGeoRequest *request,
                                 GError **error)
{
    BpDataset *dataset = source->dataset;
    g_autoptr(BpScene) scene = bp_scene_new(GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset));
    int colour_count = layout->count - (layout->summary.has_alpha && layout->count > 1);
    scene->is_colour = colour_count == 3 && layout->summary.encoding.starts_with_rgb;
    for (int i = 0; i < layout->count; i++) {
        BpBand *band =
            bp_scene_add_computed_band(scene, "", choose_memory_sample(layout, request), nullptr, nullptr, NULL);
        bp_gdal_read_band_metadata(band, GDALGetRasterBand(dataset, layout->numbers[i]));
        band->nodata = i < colour_count ? fit_nodata(band->nodata, band->image.sample) : NAN;
    }
    if (bp_gdal_has_failed()) {
        bp_source_fail(error);
        return nullptr;
    }
    bp_gdal_read_georeference(&scene->georeference, dataset);
    bp_gdal_read_metadata(&scene->metadata, dataset);

    bp_warn_of_pages(scene->warnings, request->name, source->image_count);
    if (layout->measured_alpha)
        g_ptr_array_add(
            scene->warnings,
            g_strdup_printf(_("%s: band %d is tagged as alpha, and is read as the measurements that it holds"),
                            request->name, layout->measured_alpha));
    return g_steal_pointer(&scene);
}

/* Linux grants memory that it does not have, so the sum is checked first. */
static bool allocate_bands(BpScene *scene, GError **error)
{
    size_t size = bp_image_get_bytes(&bp_scene_get_band(scene, 0)->image),
           sum = size * bp_scene_get_band_count(scene);
    size_t limit = bp_backend_open(BP_DEVICE_CPU, NULL)->get_available_memory();
    bool fits = sum <= limit;
    for (int i = 0; fits && i < bp_scene_get_band_count(scene); i++)
        fits = (bp_scene_get_band(scene, i)->image.pixels = bp_pool_alloc(size, NULL)) != nullptr;
    g_autofree char *need = g_format_size(sum), *have = g_format_size(limit);
    if (sum > limit)
        g_set_error(error, BP_ERROR, BP_ERROR_MEMORY, _("its bands need %s of memory, and the limit here is %s"),
                    need, have);
    else if (!fits)
        g_set_error(error, BP_ERROR, BP_ERROR_MEMORY, _("there is not enough memory for its bands, which need %s"),
                    need);
    return fits;
}

static void detect_fill(BpScene *scene, BpEncoding *encoding)
{
    for (int i = 0; i < bp_scene_get_band_count(scene) && isnan(encoding->nodata); i++)
        encoding->nodata = bp_band_detect_fill(bp_scene_get_band(scene, i));
    for (int i = 0; i < bp_scene_get_band_count(scene); i++)
        bp_scene_get_band(scene, i)->nodata = encoding->nodata;
}

static bool replace_with_ranks(BpScene *scene, BpDataset *dataset, BpBandLayout *layout, GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)bp_rank_table_free);
    for (int i = 0; i < layout->count - layout->summary.has_alpha; i++) {
        g_ptr_array_add(tables, bp_gdal_read_ranks(GDALGetRasterBand(dataset, layout->numbers[i]),
                                                   bp_scene_get_band(scene, i), error));
        if (!tables->pdata[i])
            return false;
    }
    layout->summary.encoding.rank_tables = g_steal_pointer(&tables);
    return true;
}

static bool read_samples(BpScene *scene, BpDataset *dataset, BpBandLayout *layout, const BpGeoRequest *request,
                         const BpProgressCallback *progress_callback, GError **error)
{
    bool has_rounded;
    if (!allocate_bands(scene, error) ||
        !bp_gdal_read_rows(dataset, layout->numbers, scene, &has_rounded, progress_callback, error))
        return false;
    BpEncoding *encoding = &layout->summary.encoding;
    if (has_rounded && request->accepts_ranks && encoding->sample == bp_gdal_get_file_sample(layout->type)) {
        if (request->detects_fill && !layout->summary.has_missing_pixels)
            detect_fill(scene, encoding);
        return replace_with_ranks(scene, dataset, layout, error);
    }
    if (has_rounded)
        g_ptr_array_add(scene->warnings, g_strdup_printf(_("%s: its numbers (%s) were rounded to seven digits"),
                                                         request->name, GDALGetDataTypeName(layout->type)));
    return true;
}

/* Replaces the band of indices with three of colours, and one of alpha if the palette has it. */
static bool expand_palette(BpScene *scene, const BpBandLayout *layout, GError **error)
{
    g_autoptr(BpScene) source = bp_scene_new(scene->width, scene->height);
    g_ptr_array_add(source->bands, g_ptr_array_steal_index(scene->bands, 0));
    const BpBand *indices = bp_scene_get_band(source, 0);
    const int channel_count = 3 + (layout->summary.has_alpha && layout->count == 1);
    uint8_t *channels[4];
    for (int c = 0; c < channel_count; c++) {
        BpBand *band = indices->image.pixels ? bp_scene_add_band(scene, "", BP_U8, error)
                                             : bp_scene_add_computed_band(scene, "", BP_U8, nullptr, nullptr, NULL);
        if (!band)
            return false;
        channels[c] = band->image.pixels;
        g_ptr_array_insert(scene->bands, c, g_ptr_array_steal_index(scene->bands, scene->bands->len - 1));
    }
    scene->is_colour = true;
    if (!indices->image.pixels)
        return true;

    g_autoptr(BpImage) mask = bp_image_new(&(BpImage){scene->width, scene->height, 1, false, BP_U8}, error);
    for (size_t i = 0; mask && i < bp_image_get_area(mask); i++) {
        double index = bp_load_double(indices->image.pixels, indices->image.sample, i);
        const GDALColorEntry *entry = GDALGetColorEntry(layout->palette, (int)index) ?: &(GDALColorEntry){};
        for (int c = 0; c < channel_count; c++)
            channels[c][i] = (uint8_t)(short[]){entry->c1, entry->c2, entry->c3, entry->c4}[c];
        ((uint8_t *)mask->pixels)[i] = index != indices->nodata;
    }
    return mask && bp_bands_apply_mask(scene, mask, error);
}

static bool apply_mask(BpScene *scene, GDALRasterBandH band, GError **error)
{
    BpImage shape = {scene->width, scene->height, 1, false,
                     bp_get_memory_sample(bp_gdal_get_file_sample(GDALGetRasterDataType(band)))};
    g_autoptr(BpImage) mask = bp_image_new(&shape, error);
    if (!mask)
        return false;
    if (GDALRasterIO(band, GF_Read, 0, 0, shape.width, shape.height, mask->pixels, shape.width, shape.height,
                     bp_gdal_get_type(shape.sample), 0, 0) != CE_None)
        return bp_source_fail(error);
    return bp_bands_apply_mask(scene, mask, error);
}

BpScene *bp_gdal_read(const BpGeoRequest *request, BpGeoLayout *summary,
                      const BpProgressCallback *progress_callback, GError **error)
{
    g_auto(BpSource) source = {};
    BpBandLayout layout = {};
    if (!bp_source_open(&source, request, error) || !bp_gdal_find_layout(&layout, source.dataset, request, error))
        return nullptr;
    g_autoptr(BpScene) scene = describe_dataset(&source, &layout, request, error);
    bool has_pixels = !request->is_header_only;
    if (!scene ||
        (has_pixels && !read_samples(scene, source.dataset, &layout, request, progress_callback, error)) ||
        (layout.palette && !expand_palette(scene, &layout, error)) ||
        (has_pixels && layout.mask && !apply_mask(scene, layout.mask, error))) {
        g_clear_pointer(&layout.summary.encoding.rank_tables, g_ptr_array_unref);
        return nullptr;
    }
    for (int i = 0; has_pixels && i < bp_scene_get_band_count(scene); i++)
        bp_band_drop_absent_classes(bp_scene_get_band(scene, i));
    bp_bands_set_source_path(scene, request->name);
    *summary = layout.summary;
    return g_steal_pointer(&scene);
}
