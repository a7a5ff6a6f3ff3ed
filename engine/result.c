#include "engine/result.h"

#include "engine/run.h"

/* The bands and sample type of a data result follow from those of `source`, so a run on one pixel finds them.
 * Returns nullptr if the filter rejects such a source, as it will again in the real run. */
static BpImage *run_on_one_pixel(BpSettings settings, BpImage source)
{
    source.width = source.height = 1;
    g_autofree void *pixel = g_malloc0(bp_image_get_bytes(&source));
    source.pixels = pixel;
    bp_settings_set(&settings, &bp_param_device, BP_DEVICE_CPU, nullptr);
    return bp_run(&settings, &source, nullptr, &(BpRunStats){0}, nullptr);
}

BpImage bp_result_predict(const BpSettings *settings, const BpImage *shape)
{
    BpResultInfo result = settings->filter->get_result_info(settings);
    BpImage predicted = {shape->width, shape->height, result.adds_colour ? 3 : 1, result.adds_alpha, shape->sample};

    if (result.kind == BP_RESULT_IMAGE) {
        predicted.colours = shape->colours;
        predicted.has_alpha |= shape->has_alpha;
    } else if (result.kind == BP_RESULT_LABELS) {
        predicted.sample = BP_U8;
    } else if (result.kind == BP_RESULT_DATA) {
        g_autoptr(BpImage) probe = run_on_one_pixel(*settings, *shape);
        predicted.colours = probe ? probe->colours : 1;
        predicted.sample = probe ? probe->sample : BP_U8;
    }
    return predicted;
}
