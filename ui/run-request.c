#include "ui/run-request.h"

#include <glib/gi18n-lib.h>

const BpParam bp_param_output = {
    .name = "output",
    .label = N_("O_utput"),
    .help = N_("What the lines become: a new layer, the selection, a layer mask on the source, or a path"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_OUTPUT_LAYER] = {"layer", N_("New layer")},
                                  [BP_OUTPUT_SELECTION] = {"selection", N_("Selection")},
                                  [BP_OUTPUT_MASK] = {"mask", N_("Layer mask")},
                                  [BP_OUTPUT_PATHS] = {"paths", N_("Paths")},
                                  {nullptr}},
};

const BpParam bp_param_tolerance = {
    .name = "tolerance",
    .label = N_("Path tolerance"),
    .help = N_("How far a path may stray from the middle of its line. More gives fewer anchors"),
    .unit = N_("pixels"),
    .type = BP_PARAM_REAL,
    .default_value = 1,
    .maximum = 100,
    .slider_maximum = 10,
};

const BpParam bp_param_file = {
    .name = "file",
    .label = N_("Bands from a file"),
    .help =
        N_("A GeoTIFF, JPEG 2000 or ENVI file of the image's size, whose bands are taken in place of the layers"),
    .type = BP_PARAM_INPUT_FILE,
    .advanced = true,
};

/* Only a layer has colours, and a path has no width. */
static bool is_overridden(BpOutputMode output, const BpLineParams *lines, const BpParam *param)
{
    return lines && output != BP_OUTPUT_LAYER &&
           (param == lines->style || param == lines->colour ||
            (param == lines->width && output == BP_OUTPUT_PATHS));
}

static BpSettings reset_overridden_params(BpOutputMode output, BpSettings settings)
{
    const BpFilter *filter = settings.filter;

    for (int i = 0; filter->params[i]; i++)
        if (is_overridden(output, filter->line_params, filter->params[i]))
            settings.values[i] = filter->params[i]->default_value;
    return settings;
}

static bool is_drawing(const BpSettings *settings)
{
    if (!settings->filter->line_params)
        return false;
    BpSettings path_settings = reset_overridden_params(BP_OUTPUT_PATHS, *settings);
    return path_settings.filter->get_result_info(&path_settings).is_drawing;
}

BpRunRequest bp_make_run_request(const BpSettings *settings, BpOutputMode output, double tolerance)
{
    if (!is_drawing(settings))
        output = bp_get_default_output(settings->filter);
    return (BpRunRequest){reset_overridden_params(output, *settings), output, tolerance,
                          g_intern_static_string("")};
}

bool bp_run_request_uses_param(const BpRunRequest *request, const BpParam *param)
{
    if (param == &bp_param_output)
        return is_drawing(&request->settings);
    if (param == &bp_param_tolerance)
        return request->output == BP_OUTPUT_PATHS;
    return !is_overridden(request->output, request->settings.filter->line_params, param) &&
           (!param->is_enabled || param->is_enabled(&request->settings));
}

bool bp_run_request_equal(const BpRunRequest *a, const BpRunRequest *b)
{
    if (a->settings.filter != b->settings.filter || a->output != b->output || a->tolerance != b->tolerance ||
        a->file != b->file)
        return false;
    for (int i = 0; a->settings.filter->params[i]; i++)
        if (a->settings.values[i] != b->settings.values[i] || a->settings.texts[i] != b->settings.texts[i])
            return false;
    return true;
}
