#include "filters/common/inspection.h"

#include "filters/common/nodata.h"

/* A float image as one plane, with the channels of a row side by side. */
static BpPlanes get_sample_plane(const BpImage *image)
{
    return (BpPlanes){image->pixels, image->width * bp_image_get_channel_count(image), image->height, 1};
}

static BpInspection inspect_view(BpJob *job, BpImageView view, bool has_alpha)
{
    BpInspection inspection = {0}, *on_device = bp_job_allocate_zeros(job, sizeof inspection);
    BP_LAUNCH(job, inspect_samples, ((BpGrid){view.width, view.height, 1, view.sample, view.channels}), view,
              has_alpha, on_device);
    bp_job_read(job, &inspection, on_device, sizeof inspection);
    return inspection;
}

static float detect_fill(BpJob *job, const BpImage *source)
{
    BpPlanes samples = get_sample_plane(source);
    void *on_host = bp_job_fetch(job, samples.values, bp_image_get_bytes(source));
    BpBand band = {.image = {samples.width, samples.height, 1, false, BP_F32, on_host}};
    return on_host ? (float)bp_band_detect_fill(&band) : NAN;
}

BpInspectedSource bp_inspect_floats(BpJob *job, const BpImage *source)
{
    BpInspectedSource inspected = {*source, NAN, {.has_translucent = source->has_alpha}};
    if (source->sample != BP_F32)
        return inspected;

    BpPlanes samples = get_sample_plane(source);
    const int channel_count = bp_image_get_channel_count(source);
    if (source->has_alpha && channel_count <= 4) {
        inspected.inspection = inspect_view(
            job, (BpImageView){source->pixels, source->width, source->height, channel_count, BP_F32}, true);
    } else {
        inspected.inspection =
            inspect_view(job, (BpImageView){samples.values, samples.width, samples.height, 1, BP_F32}, false);
        inspected.inspection.has_translucent = source->has_alpha;
    }

    if (inspected.inspection.may_have_fill)
        inspected.fill = detect_fill(job, source);
    if (!isnan(inspected.fill)) {
        inspected.image = bp_job_allocate_image(job, *source);
        inspected.inspection.has_unusable = true;
        BP_LAUNCH(job, replace_fill, bp_make_plane_grid(samples), samples, samples.values, inspected.image.pixels,
                  inspected.fill, NAN);
    }
    return inspected;
}

BpInspectedSource bp_inspect_source(BpJob *job, const BpImage *source)
{
    BpInspectedSource inspected = bp_inspect_floats(job, source);
    BpImageView view = {source->pixels, source->width, source->height, bp_image_get_channel_count(source),
                        source->sample};
    if (source->has_alpha && bp_get_sample_size(source->sample) <= 2 && view.channels <= 4)
        inspected.inspection = inspect_view(job, view, true);
    return inspected;
}

void bp_restore_fill(BpJob *job, const BpImage *source, float fill, const BpImage *result)
{
    BpPlanes samples = get_sample_plane(source);
    if (!isnan(fill))
        BP_LAUNCH(job, replace_fill, bp_make_plane_grid(samples), samples, result->pixels, result->pixels, fill,
                  fill);
}
