#include "filters/stages/capture.h"

/* Prevents stretching the rounding errors of an inactive channel to full contrast. */
#define MIN_RANGE_SPAN .02f

static int count_channels(const BpLayerOutput *output)
{
    switch (output->stage) {
    case BP_TYPE2_CELLS:
        return BP_CONTRAST;
    case BP_TYPE1_CELLS:
        return 1;
    case BP_SIMPLE_CELLS:
        return 2 * BP_RETINA_PLANE_COUNT;
    default:
        return BP_CHANNEL_COUNT(output->scale);
    }
}

/* With direct convolution the model never stores the responses. */
static BpPlanes get_responses(BpJob *job, const BpInputFeatures *features)
{
    return features->responses.values
               ? features->responses
               : bp_bank_apply(job, features->retina, bp_get_simple_cell_bank(), BP_CONVOLUTION_DIRECT);
}

void bp_capture_add_tile(BpJob *job, BpStageCapture *capture, const BpLayerOutput *output, const BpImage *size,
                         bool pools_channels)
{
    const BpBox window = output->window, valid_box = output->valid_box;
    const BpInputFeatures *features = output->features;
    int cell_size = (window.right - window.left) / (features ? features->retina.width : output->activations.width);
    int channel_count = count_channels(output),
        orientation_count = output->stage < BP_SIMPLE_CELLS ? 1 : BP_CELL_ORIENTATION_COUNT;
    int pool_size = pools_channels && orientation_count > 1 ? channel_count : 1;
    if (!capture->planes.values)
        *capture = (BpStageCapture){output->stage, output->scale, cell_size, orientation_count,
                                    bp_job_allocate_planes(job, bp_div_up(size->width, cell_size),
                                                           bp_div_up(size->height, cell_size),
                                                           channel_count / pool_size * orientation_count)};

    bool is_simple = output->stage == BP_SIMPLE_CELLS;
    BpPlanes feature_planes = !features   ? (BpPlanes){nullptr}
                              : is_simple ? get_responses(job, features)
                                          : features->retina;
    BpGrid grid = {bp_div_up(valid_box.right - valid_box.left, cell_size),
                   bp_div_up(valid_box.bottom - valid_box.top, cell_size), capture->planes.count};
    BP_LAUNCH(job, gather_cells, grid, output->stage, feature_planes, output->activations, channel_count,
              orientation_count, pool_size, capture->planes,
              {(valid_box.left - window.left) / cell_size, (valid_box.top - window.top) / cell_size},
              {valid_box.left / cell_size, valid_box.top / cell_size});
    if (features && is_simple && !features->responses.values)
        bp_job_free(job, feature_planes.values);
}

static BpGreyMapping get_grey_mapping(BpModelStage stage, int channel, BpRange range)
{
    if (stage == BP_STRENGTH || (stage == BP_TYPE2_CELLS && channel == BP_LUMINANCE))
        return (BpGreyMapping){0, 255};
    float low = bp_range_get_low(range), high = bp_range_get_high(range);
    if (stage >= BP_SIMPLE_CELLS)
        return (BpGreyMapping){low, 255 / fmaxf(high - low, MIN_RANGE_SPAN)};
    float max_magnitude = fmaxf(fmaxf(-low, high), MIN_RANGE_SPAN);
    return (BpGreyMapping){-max_magnitude * 128 / 127, 127 / max_magnitude};
}

static void quantise_capture(BpJob *job, const BpStageCapture *capture, uint8_t *intensities)
{
    int channel_count = capture->planes.count / capture->orientation_count;
    BpRange ranges[BP_MAX_CHANNELS], *device_ranges = bp_job_allocate_zeros(job, sizeof ranges);
    BP_LAUNCH(job, measure_cells, bp_make_run_grid(bp_make_volume_grid(capture->planes)), capture->planes,
              capture->orientation_count, device_ranges);
    if (!bp_job_read(job, ranges, device_ranges, sizeof ranges))
        return;

    BpGreyMapping mappings[BP_MAX_CHANNELS];
    for (int channel = 0; channel < channel_count; channel++)
        mappings[channel] = get_grey_mapping(capture->stage, channel, ranges[channel]);
    BP_LAUNCH(job, quantise_cells, bp_make_volume_grid(capture->planes), capture->planes,
              capture->orientation_count, bp_job_import(job, mappings, sizeof *mappings * channel_count),
              intensities);
}

BpImage *bp_capture_export(BpJob *job, const BpStageCapture *capture, bool as_u8)
{
    const BpPlanes planes = capture->planes;
    BpImage stack = {planes.width, planes.height * planes.count, 1, false, BP_F32, planes.values};
    if (as_u8) {
        stack.sample = BP_U8;
        stack = bp_job_allocate_image(job, stack);
        quantise_capture(job, capture, stack.pixels);
        bp_job_free(job, planes.values);
    }
    BpImage *exported = bp_job_export_image(job, &stack);
    bp_job_free(job, stack.pixels);
    return exported;
}
