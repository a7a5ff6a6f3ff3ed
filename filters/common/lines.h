/* The post-processing stage that all line-drawing filters share, and its parameters. */
#pragma once

#include "filters/launch.h"

#include <glib/gi18n-lib.h>

extern const BpParam bp_param_alpha;

/* Enabled whenever the filter's result is a drawing. A filter lists them all and points `line_params` here. */
extern const BpParam bp_param_style, bp_param_colour, bp_param_width, bp_param_min_length;
extern const BpLineParams bp_line_params;
#define BP_LINE_PARAMS &bp_param_style, &bp_param_colour, &bp_param_width, &bp_param_min_length

/* Returns the `colour` setting as 0xrrggbb, inverted if it equals the background. */
int bp_lines_get_colour(const BpSettings *settings);

BpResultInfo bp_lines_describe_result(const BpSettings *settings, const char *name);

/* Returns `cost` plus that of post-processing. */
BpCost bp_lines_add_cost(const BpSettings *settings, const BpImage *source, BpCost cost);

/* Allocates an uninitialised intensity image with the size and sample type of `source`. */
BpImage bp_lines_allocate_image(BpJob *job, const BpImage *source);

BpImage bp_lines_draw_bits(BpJob *job, BpBitmap mask, const BpImage *source);

/* Sets `intensity` to `fill_value`, in 0..1, wherever `source` is missing. */
void bp_lines_clear_nodata(BpJob *job, const BpSettings *settings, const BpImage *source, BpImage intensity,
                           float fill_value);

/* Converts `intensity` to the result. `source` may be nullptr if it is known to have no missing pixel. */
BpImage bp_lines_postprocess(BpJob *job, const BpSettings *settings, const BpImage *source, BpImage intensity);
