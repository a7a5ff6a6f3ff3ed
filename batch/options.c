#include "batch/options.h"

#include <glib/gi18n-lib.h>

void bp_batch_options_clear(BpBatchOptions *options)
{
    g_strfreev(options->inputs);
    g_free(options->output);
    g_free(options->ground_truth_directory);
    g_strfreev(options->devices);
    g_clear_pointer(&options->warnings, g_ptr_array_unref);
}

static bool is_directory(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

static bool validate_video_options(const BpBatchOptions *options, GError **error)
{
    if (options->inputs[1] || is_directory(options->inputs[0]))
        return bp_set_error(error, BP_ERROR_SETTING,
                            _("with -o -, name one stream of frames: - is standard input"));
    if (options->chain.steps[0].filter->analyse || bp_result_is_raw(bp_chain_get_result_info(&options->chain).kind))
        return bp_set_error(error, BP_ERROR_SETTING,
                            _("frames of video hold pictures and lines, but no labels or data"));
    if (options->format || options->stack || options->compress)
        return bp_set_error(error, BP_ERROR_SETTING, _("--format, --stack and --compress are not for video"));
    if (options->devices && options->devices[1])
        return bp_set_error(error, BP_ERROR_SETTING, _("video takes one device"));
    return true;
}

static bool validate_file_options(BpBatchOptions *options, GError **error)
{
    options->output_is_directory = g_str_has_suffix(options->output, "/") || is_directory(options->output);
    if (options->output_is_directory)
        return true;
    if (!options->stack && (options->inputs[1] || is_directory(options->inputs[0]))) {
        options->output_is_directory = true;
        if (!g_file_test(options->output, G_FILE_TEST_EXISTS) && !bp_format_find_for_path(options->output, nullptr))
            return true;
        return bp_set_error(error, BP_ERROR_SETTING,
                            options->inputs[1] ? _("several inputs need a folder as output, or --stack")
                                               : _("a folder as input needs a folder as output, or --stack"));
    }

    const BpFormat *format = bp_format_find_for_path(options->output, error);
    if (format && options->format && options->format != format)
        return bp_set_error(error, BP_ERROR_SETTING, _("--format and the output's name give different formats"));
    options->format = format;
    return format != nullptr;
}

static bool draws_white_on_black(const BpChain *chain)
{
    const BpSettings *last = &chain->steps[chain->count - 1];
    const BpLineParams *lines = last->filter->line_params;
    return lines && last->filter->get_result_info(last).is_drawing && bp_settings_get(last, lines->style) == 0 &&
           bp_settings_get(last, lines->colour) == lines->colour->default_value;
}

static bool validate_report_options(BpBatchOptions *options, GError **error)
{
    options->report |= options->ground_truth_directory != nullptr;
    if (options->report && !options->output_is_directory)
        return bp_set_error(error, BP_ERROR_SETTING, _("a report needs a folder as output"));
    if (options->ground_truth_directory && !is_directory(options->ground_truth_directory))
        return bp_set_error(error, BP_ERROR_SETTING, _("--truth takes a folder"));
    if (options->ground_truth_directory && !draws_white_on_black(&options->chain))
        return bp_set_error(error, BP_ERROR_SETTING,
                            _("--truth scores white lines on black, and these settings draw none"));
    return true;
}

bool bp_batch_options_validate(BpBatchOptions *options, GError **error)
{
    if (!*options->inputs)
        return bp_set_error(error, BP_ERROR_SETTING, _("name at least one input picture"));
    if (!options->output || !*options->output)
        return bp_set_error(error, BP_ERROR_SETTING, _("say where the result goes, with -o OUTPUT"));
    options->is_video = g_str_equal(options->output, "-");
    if (!(options->is_video ? validate_video_options(options, error) : validate_file_options(options, error)) ||
        !validate_report_options(options, error))
        return false;
    if (options->compress && options->format && options->format != &bp_formats[BP_FORMAT_TIFF])
        g_ptr_array_add(options->warnings, g_strdup(_("--compress has an effect only on TIFF files")));
    return true;
}
