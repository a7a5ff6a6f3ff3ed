#include "filters/common/lines.h"

#include "filters/common/components.h"

/* Pixels below this intensity do not connect components, and are removed with the short lines. */
#define MIN_LINE_INTENSITY 0.1f

#define WHITE 0xffffff

static bool uses_perceptual_values(const BpSettings *settings)
{
    return settings->filter->get_value_kind(settings) == BP_VALUES_PERCEPTUAL;
}

const BpParam bp_param_alpha = {
    .name = "alpha",
    .label = N_("Transparency"),
    .help = N_("Whether a change of opacity is an edge, or fully transparent pixels are simply missing"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_ALPHA_SHAPE] = {"shape", N_("Has an outline")},
                                  [BP_ALPHA_MISSING] = {"missing", N_("Is missing data")},
                                  {nullptr}},
    .advanced = true,
    .is_enabled = uses_perceptual_values,
};

static bool draws_lines(const BpSettings *settings)
{
    return settings->filter->get_result_info(settings).is_drawing;
}

const BpParam bp_param_style = {
    .name = "style",
    .label = N_("Style"),
    .help = N_("What the lines are drawn on"),
    .type = BP_PARAM_CHOICE,
    .choices = (const BpChoice[]){[BP_WHITE_ON_BLACK] = {"white-on-black", N_("On black")},
                                  [BP_BLACK_ON_WHITE] = {"black-on-white", N_("On white")},
                                  [BP_BLACK_ON_TRANSPARENT] = {"transparent", N_("On transparent")},
                                  {nullptr}},
    .is_enabled = draws_lines,
};

const BpParam bp_param_colour = {
    .name = "colour",
    .label = N_("Line colour"),
    .help = N_("The colour of the lines. Black on black is drawn white, and white on white black"),
    .type = BP_PARAM_COLOUR,
    .is_enabled = draws_lines,
};

const BpParam bp_param_width = {
    .name = "width",
    .label = N_("Line width"),
    .help = N_("The width of the round pen that goes over the lines. Above 1, their sides are anti-aliased"),
    .unit = N_("pixels"),
    .type = BP_PARAM_REAL,
    .default_value = 1,
    .minimum = 1,
    .maximum = BP_MAX_LINE_WIDTH,
    .is_enabled = draws_lines,
};

const BpParam bp_param_min_length = {
    .name = "min-length",
    .label = N_("Shortest line"),
    .help = N_("Remove connected lines of fewer pixels than this, and shades below a tenth. 0 removes nothing"),
    .unit = N_("pixels"),
    .type = BP_PARAM_INTEGER,
    .maximum = 1000000,
    .slider_maximum = 200,
    .is_enabled = draws_lines,
};

const BpLineParams bp_line_params = {BP_LINE_PARAMS};

int bp_lines_get_colour(const BpSettings *settings)
{
    int colour = (int)bp_settings_get(settings, &bp_param_colour);
    BpLineStyle style = (BpLineStyle)bp_settings_get(settings, &bp_param_style);
    bool is_invisible = style != BP_BLACK_ON_TRANSPARENT && colour == (style == BP_BLACK_ON_WHITE ? WHITE : 0);
    return is_invisible ? WHITE - colour : colour;
}

BpResultInfo bp_lines_describe_result(const BpSettings *settings, const char *name)
{
    int colour = bp_lines_get_colour(settings);
    return (BpResultInfo){BP_RESULT_LINES, name,
                          .adds_alpha = bp_settings_get(settings, &bp_param_style) == BP_BLACK_ON_TRANSPARENT,
                          .adds_colour = colour >> 8 != (colour & 0xffff), .is_drawing = true};
}

BpCost bp_lines_add_cost(const BpSettings *settings, const BpImage *source, BpCost cost)
{
    double width = bp_settings_get(settings, &bp_param_width);
    bool filters_by_length = bp_settings_get(settings, &bp_param_min_length) > 0;
    cost.core_seconds +=
        (double)bp_image_get_area(source) * (5e-10 + 3e-9 * filters_by_length + 1e-10 * width * width);
    cost.bytes += bp_image_get_area(source) * (6 * bp_get_sample_size(source->sample) + 4 * filters_by_length);
    return cost;
}

BpImage bp_lines_allocate_image(BpJob *job, const BpImage *source)
{
    return bp_job_allocate_image(job,
                                 (BpImage){source->width, source->height, .colours = 1, .sample = source->sample});
}

BpImage bp_lines_draw_bits(BpJob *job, BpBitmap mask, const BpImage *source)
{
    BpImage intensity = bp_lines_allocate_image(job, source);
    BP_LAUNCH(job, draw_bits, bp_make_image_grid(&intensity), mask, intensity);
    return intensity;
}

void bp_lines_clear_nodata(BpJob *job, const BpSettings *settings, const BpImage *source, BpImage intensity,
                           float fill_value)
{
    BpAlphaMode alpha = (BpAlphaMode)bp_settings_get(settings, &bp_param_alpha);
    if (source && bp_may_have_missing_pixels(source, alpha))
        BP_LAUNCH(job, clear_nodata, bp_make_image_grid(source), *source, intensity.pixels, alpha,
                  fill_value * bp_get_full_scale(intensity.sample));
}

static void remove_short_lines(BpJob *job, BpImage intensity, int min_length)
{
    BpBitmap mask = bp_bits_new(job, intensity.width, intensity.height);
    BP_LAUNCH(job, threshold_lines, bp_make_image_grid(&intensity), intensity, mask,
              MIN_LINE_INTENSITY * bp_get_full_scale(intensity.sample));
    bp_remove_small_components(job, mask, min_length);
    BP_LAUNCH(job, draw_bits, bp_make_image_grid(&intensity), mask, intensity, .keeps_intensities = true);
    bp_job_free(job, mask.words);
}

static BpImage dilate_with_brush(BpJob *job, BpImage source, double width)
{
    struct bp_dilate_lines_args args = {source, bp_lines_allocate_image(job, &source), (int)ceil((width - 1) / 2)};
    for (int dy = 0; dy <= args.radius; dy++)
        for (int dx = 0; dx <= args.radius; dx++)
            args.coverage[dy][dx] = (float)CLAMP((width + 1) / 2 - hypot(dx, dy), 0, 1);
    bp_job_launch(job, BP_KERNEL_dilate_lines, bp_make_image_grid(&source), &args);
    bp_job_free(job, source.pixels);
    return args.dilated;
}

static BpImage apply_style(BpJob *job, const BpSettings *settings, BpImage intensity)
{
    BpLineStyle style = (BpLineStyle)bp_settings_get(settings, &bp_param_style);
    int colour = bp_lines_get_colour(settings);
    if (style == BP_WHITE_ON_BLACK && colour == WHITE)
        return intensity;

    BpResultInfo result = bp_lines_describe_result(settings, nullptr);
    BpImage shape = {intensity.width, intensity.height, result.adds_colour ? 3 : 1, result.adds_alpha,
                     intensity.sample};
    struct bp_style_lines_args args = {intensity.pixels, bp_job_allocate_image(job, shape)};
    for (int c = 0; c < shape.colours; c++) {
        args.foreground[c] = (float)(colour >> (16 - 8 * c) & 0xff) / 255;
        args.background[c] = shape.has_alpha ? args.foreground[c] : (float)(style == BP_BLACK_ON_WHITE);
    }
    args.foreground[shape.colours] = 1;
    bp_job_launch(job, BP_KERNEL_style_lines, bp_make_image_grid(&shape), &args);
    return args.lines;
}

BpImage bp_lines_postprocess(BpJob *job, const BpSettings *settings, const BpImage *source, BpImage intensity)
{
    int min_length = (int)bp_settings_get(settings, &bp_param_min_length);
    double width = bp_settings_get(settings, &bp_param_width);
    bp_lines_clear_nodata(job, settings, source, intensity, 0);
    if (min_length > 0)
        remove_short_lines(job, intensity, min_length);
    if (width > 1) {
        intensity = dilate_with_brush(job, intensity, width);
        bp_lines_clear_nodata(job, settings, source, intensity, 0);
    }
    return apply_style(job, settings, intensity);
}
