#include "filters/calibrate/conversion.h"

#include "filters/launch.h"

/* Without references a pixel's position is irrelevant, so the image is reshaped to rows of this width, which are
 * always aligned. */
#define RESHAPED_WIDTH 2048
#define CORE_SECONDS_PER_PIXEL 6e-10

float bp_conversion_get_value(const BpConversion *conversion, size_t index)
{
    const BpTransfer *transfer = &conversion->transfer;
    float value = bp_load_sample(conversion->raw.pixels, index, conversion->raw.sample);
    if (!bp_is_valid_dn(transfer, value))
        return NAN;
    if (conversion->dark.values)
        value -= conversion->dark.values[index % bp_planes_get_area(conversion->dark)];
    if (conversion->span.values)
        value /= conversion->span.values[index % bp_planes_get_area(conversion->span)];
    value = bp_apply_gain_and_offset(transfer, value);
    return transfer->k1 > 0 ? bp_compute_brightness_temperature(transfer, value) : value;
}

void bp_conversion_launch(BpJob *job, const BpConversion *conversion, float *result)
{
    const BpImage *raw = &conversion->raw;
    int area = (int)bp_image_get_area(raw);
    int width = conversion->dark.width || conversion->span.width ? raw->width : RESHAPED_WIDTH;
    BpGrid grid = {width, bp_div_up(area, width), 1, raw->sample, 1};
    BP_LAUNCH(job, calibrate, grid, raw->pixels, result, width, area, conversion->transfer, conversion->dark,
              conversion->span);
}

typedef struct {
    BpConversion conversion;
    GPtrArray *buffers;
    BpSettings settings;
    BpRunStats *stats;
    float saturation_level; /* used only by masks */
} ComputedBand;

static void computed_band_free(void *band)
{
    g_ptr_array_unref(((ComputedBand *)band)->buffers);
    g_free(band);
}

static BpPlanes slice_reference(BpPlanes reference, int top, int row_count)
{
    return reference.height > 1 ? (BpPlanes){bp_planes_get_row(reference, 0, top), reference.width, row_count, 1}
                                : reference;
}

static BpConversion slice_conversion(const BpConversion *whole, int top, int row_count)
{
    BpConversion slice = {whole->raw, whole->transfer, slice_reference(whole->dark, top, row_count),
                          slice_reference(whole->span, top, row_count)};
    slice.raw.pixels = (char *)slice.raw.pixels + top * bp_image_get_row_bytes(&slice.raw);
    slice.raw.height = row_count;
    return slice;
}

typedef struct {
    BpConversion conversion;
    float *result;
} ConversionTask;

static BpPlanes import_reference(BpJob *job, BpPlanes reference)
{
    if (reference.values)
        reference.values = bp_job_import(job, reference.values, sizeof(float) * bp_planes_get_area(reference));
    return reference;
}

static void run_conversion(BpJob *job, void *data)
{
    const ConversionTask *task = data;
    const BpConversion *host = &task->conversion;
    if (bp_job_get_backend(job)->is_host) {
        bp_conversion_launch(job, host, task->result);
        return;
    }
    BpConversion imported = {bp_job_import_image(job, &host->raw), host->transfer,
                             import_reference(job, host->dark), import_reference(job, host->span)};
    size_t size = sizeof(float) * bp_image_get_area(&host->raw);
    float *result = bp_job_allocate(job, size);
    bp_conversion_launch(job, &imported, result);
    bp_job_read(job, task->result, result, size);
}

static bool compute_values(void *data, int top, int row_count, void *pixels, GError **error)
{
    const ComputedBand *band = data;
    ConversionTask task = {slice_conversion(&band->conversion, top, row_count), pixels};
    const BpConversion *slice = &task.conversion;
    size_t area = bp_image_get_area(&slice->raw);
    size_t float_count = area + bp_planes_get_area(slice->dark) + bp_planes_get_area(slice->span);
    BpWork work = {run_conversion,
                   &task,
                   {CORE_SECONDS_PER_PIXEL * (double)area},
                   bp_image_get_bytes(&slice->raw) + sizeof(float) * float_count,
                   .is_lightweight = true};
    return bp_run_work(&band->settings, &work, nullptr, band->stats, error);
}

BpBand *bp_add_converted_band(BpScene *scene, const char *name, const BpConversion *conversion, GPtrArray *buffers,
                              const BpSettings *settings, BpRunStats *stats)
{
    ComputedBand band = {*conversion, g_ptr_array_ref(buffers), *settings, stats};
    return bp_scene_add_computed_band(scene, name, BP_F32, compute_values, g_memdup2(&band, sizeof band),
                                      computed_band_free);
}

static bool compute_mask(void *data, int top, int row_count, void *pixels, GError **)
{
    const ComputedBand *band = data;
    const BpConversion slice = slice_conversion(&band->conversion, top, row_count);
    const float saturation_level = band->saturation_level;
    uint8_t *restrict mask = pixels;
    for (size_t i = 0; i < bp_image_get_area(&slice.raw); i++)
        mask[i] = 255 * bp_is_saturated(&slice.transfer, bp_load_sample(slice.raw.pixels, i, slice.raw.sample),
                                        saturation_level);
    return true;
}

BpBand *bp_add_saturation_mask(BpScene *scene, const char *name, const BpConversion *conversion, GPtrArray *buffers,
                               float saturation_level)
{
    ComputedBand band = {*conversion, g_ptr_array_ref(buffers), .saturation_level = saturation_level};
    return bp_scene_add_computed_band(scene, name, BP_U8, compute_mask, g_memdup2(&band, sizeof band),
                                      computed_band_free);
}
