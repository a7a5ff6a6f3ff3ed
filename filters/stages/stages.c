#include "filters/common/inspection.h"
#include "filters/common/lines.h"
#include "filters/stages/capture-maps.h"
#include "filters/vision/model-input.h"

/* Limits at the working size. GIMP gets 100 layers of that size, or 1,600 with all channels. */
#define MAX_MEGAPIXELS 25
#define MAX_MEGAPIXELS_ALL_CHANNELS 2

enum { MEAN, EACH };
enum { DISPLAY, DATA };

static const BpParam stage = {
    .name = "stage",
    .label = N_("S_tage"),
    .help = N_("The stage to show beside the strength, which is always there"),
    .type = BP_PARAM_CHOICE,
    .choices = bp_stage_choices,
};

static bool has_scales(const BpSettings *settings)
{
    return bp_settings_get(settings, &stage) != 1 + BP_STRENGTH;
}

static const BpParam scale = {
    .name = "scale",
    .label = N_("Scale (0 for all)"),
    .help = N_("From 1, the finest, to 5, whose cells are 16 pixels apart. 0 shows them all"),
    .type = BP_PARAM_INTEGER,
    .maximum = BP_SCALE_COUNT,
    .is_enabled = has_scales,
};

static const BpParam channels = {
    .name = "channels",
    .label = N_("C_hannels"),
    .help = N_("An orientation has 8 to 32 channels. Show their mean, or each of them"),
    .type = BP_PARAM_CHOICE,
    .choices =
        (const BpChoice[]){[MEAN] = {"mean", N_("Their mean")}, [EACH] = {"each", N_("Each one")}, {nullptr}},
    .is_enabled = has_scales,
};

static const BpParam units = {
    .name = "units",
    .label = N_("_Units"),
    .help =
        N_("8-bit greys, with each channel stretched from black to white; or the model's own numbers as floats"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[DISPLAY] = {"display", N_("Display")}, [DATA] = {"data", N_("Data")}, {nullptr}},
};

typedef struct {
    const BpSettings *settings;
    const BpInputs *inputs;
    BpImage size;
    BpStageCapture captures[BP_STRENGTH][BP_SCALE_COUNT];
    BpResults *results;
} CaptureContext;

static bool is_index_selected(const BpSettings *settings, const BpParam *param, int index)
{
    return bp_settings_get(settings, param) == 0 || bp_settings_get(settings, param) == index + 1;
}

static void capture_layer_output(BpJob *job, const BpLayerOutput *output, void *user_data)
{
    CaptureContext *context = user_data;
    const BpSettings *settings = context->settings;
    if (is_index_selected(settings, &stage, output->stage) && is_index_selected(settings, &scale, output->scale))
        bp_capture_add_tile(job, &context->captures[output->stage][output->scale], output, &context->size,
                            bp_settings_get(settings, &channels) == MEAN);
}

static void export_capture(BpJob *job, CaptureContext *context, const BpStageCapture *capture)
{
    if (!capture->planes.values)
        return;
    g_autoptr(BpImage) stack =
        bp_capture_export(job, capture, bp_settings_get(context->settings, &units) == DISPLAY);
    g_autoptr(GError) error = nullptr;
    if (stack && !bp_capture_add_to_results(context->results, capture, stack, context->inputs->source,
                                            &context->size, &error))
        bp_job_fail(job, "%s", error->message);
}

static void capture_stages(BpJob *job, void *user_data)
{
    CaptureContext *context = user_data;
    memset(context->captures, 0, sizeof context->captures);
    g_ptr_array_set_size(context->results->maps, 0);

    BpImage source = bp_job_import_image(job, context->inputs->image);
    source = bp_inspect_floats(job, &source).image;
    BpModelInput input = bp_model_input_prepare(job, context->settings, &source, false);
    input.hook = &(BpLayerHook){capture_layer_output, context};
    export_capture(job, context,
                   &(BpStageCapture){BP_STRENGTH, 0, 1, 1, bp_model_compute_strength(job, input, .8)});
    for (int i = 0; i < BP_STRENGTH * BP_SCALE_COUNT; i++)
        export_capture(job, context, &context->captures[i / BP_SCALE_COUNT][i % BP_SCALE_COUNT]);
    if (context->results->maps->len == 1 && has_scales(context->settings))
        bp_job_fail(job, _("The model has no stage “%s” at this “scale”"),
                    stage.choices[(int)bp_settings_get(context->settings, &stage)].name);
    bp_job_report_progress(job, 1);
}

static bool check_size(const BpSettings *settings, const BpImage *size, GError **error)
{
    bool shows_all_channels = has_scales(settings) && bp_settings_get(settings, &channels) == EACH;
    int max_megapixels = shows_all_channels ? MAX_MEGAPIXELS_ALL_CHANNELS : MAX_MEGAPIXELS;
    if ((double)bp_image_get_area(size) <= max_megapixels * 1e6)
        return true;
    g_set_error(error, BP_ERROR, BP_ERROR_INPUT,
                _("These stages are shown for up to %d megapixels, not for %dx%d: lower “working-size”"),
                max_megapixels, size->width, size->height);
    return false;
}

static bool analyse_stages(BpResults *results, const BpSettings *settings, const BpInputs *inputs,
                           const BpProgressCallback *progress_callback, GError **error)
{
    CaptureContext context = {settings, inputs, bp_model_get_input_shape(settings, inputs->image),
                              .results = results};
    BpWork work = {capture_stages, &context, bp_model_estimate_cost(settings, inputs->image),
                   bp_image_get_bytes(inputs->image)};
    return check_size(settings, &context.size, error) &&
           bp_run_work(settings, &work, progress_callback, &results->stats, error);
}

const BpFilter bp_filter_stages = {
    .name = "stages",
    .title = N_("Model Stages"),
    .summary = N_("Show what each stage of the vision model sees"),
    .help =
        N_("The cells of the model behind Contours and Segment, from opponent colours to the strength of "
           "boundaries, at each scale and orientation: as groups of layers, or a file for each stage and scale."),
    .params = (const BpParam *const[]){&stage, &scale, &channels, &units, &bp_param_working_size, &bp_param_alpha,
                                       &bp_param_convolution, &bp_param_device, nullptr},
    .analyse = analyse_stages,
    .get_value_kind = bp_get_perceptual_value_kind,
};
